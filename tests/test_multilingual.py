"""Parallel text, and the evaluations across languages."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import lib
from lib.engine.sentences import sentence_key
from lib.engine.training import Recipe
from sentlab.data import languages, parallel
from sentlab.data.source import Data
from sentlab.evaluation.bitext import MiningArm
from sentlab.evaluation.retrieval import retrieval_hits
from sentlab.evaluation.transfer import (
    Documents,
    cross_validated_hits,
    features,
    transfer_hits,
    whole_premises,
)
from sentlab.studies.laser import benchmarks, lab, mining, space
from sentlab.studies.laser import study as lessons
from sentlab.studies.laser.translator import Text, Translator
from sentlab.trials.trial import Trial


def table(*pairs):
    return pd.DataFrame(pairs, columns=["english", "non_english"])


def lookup(vectors):
    return SimpleNamespace(encode=lambda texts, **_: np.array([vectors[t] for t in texts], np.float32))


def test_evaluation_sentences_go_in_any_spelling_and_on_either_side():
    german = table(
        ("It's cold!", "Kalt."), ("Hot.", "HEISS"), ("Rain.", "Regen."), ("rain", "regen"), ("Tom", "Tom")
    )
    corpus = parallel.prepare({"de": german}, ["it’s  cold", "heiß."])
    assert corpus.train["de"].english.tolist() == ["Rain."]
    assert corpus.counts.loc["de"].tolist() == [5, 2, 2, 0, 1]
    assert sentence_key("दिन") != sentence_key("दान")  # they differ only in a vowel sign


def test_training_shares_no_sentence_with_held_out_text_or_benchmarks():
    data = Data("sample")
    sets = benchmarks.load(data, lambda note: None)
    tables = {x: parallel.published(data, x) for x in ("es", "de", "zh")}
    tables["de"] = pd.concat([tables["de"], tables["de"].assign(english=tables["de"].english + " Indeed.")])
    corpus = parallel.prepare(tables, sets.sentences())
    train, dev, test = (
        {sentence_key(text) for t in part.values() for text in (*t.english, *t.non_english)}
        for part in (corpus.train, corpus.dev, corpus.test)
    )
    assert dev and test and not (train & dev or train & test or dev & test)
    assert not train & set(map(sentence_key, sets.sentences()))
    assert (corpus.counts["with an evaluation sentence"] >= 100).all()
    assert (corpus.counts.iloc[:, 1:].sum(axis=1) == corpus.counts["pairs"]).all()


def test_a_plain_sentence_is_short_and_has_only_the_first_tables_common_words():
    german = table(("I see it.", "a"), ("I see, I see it!", "b"), ("I see Tom.", "c"))
    french = table(("See it?", "d"), ("Tom, Tom, Tom.", "e"))
    kept = parallel.plain({"de": german, "fr": french}, words=3, longest=4)
    assert {x: some.non_english.tolist() for x, some in kept.items()} == {"de": ["a"], "fr": ["d"]}


def test_a_packed_corpus_comes_back_whole():
    corpus = parallel.prepare({x: parallel.published(Data("sample"), x) for x in ("es", "zh")}, [])
    again = parallel.Corpus.unpacked(corpus.packed())
    pd.testing.assert_frame_equal(again.counts, corpus.counts)
    for side in parallel.SIDES:
        for language, pairs in getattr(corpus, side).items():
            assert getattr(again, side)[language].to_dict("list") == pairs.to_dict("list")


def test_a_small_languages_exposure_equals_a_count_of_the_batches():
    design = replace(lab.MAIN["quick"], languages=["es", "de", "it"], layers=1, hidden=8)
    study = Translator(Trial(0, Data("sample")), design, Text(design.languages, pairs={"it": 20}))
    ids = study.encoder.reader([study.pairs["it"].non_english.iloc[0]])[0][0].ids
    batches = study.batches
    rows = [row for i in range(len(batches)) if batches.languages[i] == "en" for row in batches.rows(i)[:, 0]]
    met = sum(np.array_equal(batches.sentences.padded(np.array([row])).ravel(), ids) for row in rows)
    assert met > 1 and study.readings("it") * len(batches) == pytest.approx(met, abs=1)


def test_pairs_are_joined_through_english():
    tables = {
        "de": table(("Rain.", "Regen."), ("Fog.", "Nebel.")),
        "es": table(("Sun", "Sol"), ("rain", "Lluvia")),
    }
    train = parallel.prepare(tables, []).train
    assert parallel.translations(train, "de", "es").to_numpy().tolist() == [["Regen.", "Lluvia"]]
    assert parallel.translations(train, "es", "en").iloc[-1].tolist() == ["Lluvia", "rain"]
    assert parallel.translations(train, "en", "es").iloc[-1].tolist() == ["rain", "Lluvia"]
    assert parallel.aligned(train, ["de", "es"]).to_numpy().tolist() == [["Regen.", "Lluvia", "Rain."]]


def test_a_folder_of_aligned_files(tmp_path):
    (tmp_path / "News.de-en.DE").write_bytes("Grüße\r\n\r\nRegen\r\n\r\n".encode("utf-16"))
    (tmp_path / "News.de-en.en").write_text("Greetings\nFog\nRain")
    found = parallel.from_folder(tmp_path, "de").to_numpy().tolist()
    assert found == [["Greetings", "Grüße"], ["Fog", ""], ["Rain", "Regen"]]
    with pytest.raises(lib.InputError, match="NAME.fr"):
        parallel.from_folder(tmp_path, "fr")
    (tmp_path / "News.de-en.en").write_text("Greetings\nRain")
    with pytest.raises(lib.InputError, match="not aligned"):
        parallel.from_folder(tmp_path, "de")


@pytest.mark.parametrize(
    ("endings", "chosen", "first", "second"),
    [
        ("KO xml", None, ["ko"], ["ko"]),
        ("ko es", None, ["es", "ko"], ["es", "ko"]),
        ("ko de", ["ko"], ["ko"], ["ko"]),
        ("es de fr it ru zh ko", None, ["es", "de", "fr"], ["es", "de", "fr", "it", "ru", "zh"]),
    ],
)
def test_a_corpus_needs_no_spanish(tmp_path, endings, chosen, first, second):
    for name in ("README", "lonely.pt", *(f"mine.{ending}" for ending in ["en", *endings.split()])):
        (tmp_path / name).touch()
    given = {"profile": "quick", "data": "", "offline": True, "experiments": ["all"], "languages": chosen}
    designs = lessons.Designs(lessons.start("05_laser_training", given | {"corpus": str(tmp_path)}))
    assert [designs.main.languages, designs.second.languages] == [first, second]
    assert {("en", first[0]), (first[0], "en")} <= set(lab.routes_of(designs.main))


def test_nearest_neighbours_by_language_and_by_meaning():
    points = np.array([0.0, 1, 10, 30, 20, 11])  # three sentences, then their translations
    assert space.neighbours(-np.abs(points[:, None] - points)) == pytest.approx((400 / 6, 200 / 6))


def test_the_share_of_searches_that_end_at_hubs():
    times_chosen = np.array([[30, 10] + [1] * 60 + [0] * 138])
    assert mining.hub_share(times_chosen) == 40


def test_a_corpus_with_no_english_side_is_explained(tmp_path):
    (tmp_path / "mine.ko").touch()
    with pytest.raises(lib.InputError, match="NAME.ko and NAME.en"):
        parallel.languages_in(tmp_path)


def test_the_language_tables_agree():
    assert len(set(languages.TATOEBA)) == 112 and set(languages.XNLI) <= set(languages.CODES)
    assert {long for long, _ in languages.CODES.values()} - set(languages.TATOEBA) == {"eng"}


def test_retrieval_has_a_direction_and_centring_removes_a_shift():
    pairs = pd.DataFrame({"de": ["a", "b"], "en": ["x", "y"]})
    encoder = lookup({"a": [11, 0], "b": [10, 1], "x": [1, 0], "y": [0, 1]})
    assert retrieval_hits(encoder, pairs).tolist() == [[True, False], [True, True]]
    assert retrieval_hits(encoder, pairs, centred=True).all()
    assert retrieval_hits(None, pd.DataFrame({"de": ["Garten", "Bruder"], "en": ["garden", "brother"]})).all()


def test_pair_features_by_hand():
    pair = pd.DataFrame({"p": ["a"], "h": ["b"], "label": [0]})
    found = features(lookup({"a": [3, 4], "b": [2, 0]}), pair)[0].tolist()
    assert found == pytest.approx([0.6, 0.8, 1, 0, 0.6, 0, 0.4, 0.8])


def test_a_classifier_transfers_only_where_the_vectors_are_aligned():
    encoder = lookup(
        {"cat": [1, 0], "tax": [0, 1], "gato": [9, 1], "renta": [1, 9], "x": [0, 1], "y": [1, 0]}
    )
    english, *tests = (
        pd.DataFrame({"text": texts * 8, "category": ["pets", "money"] * 8})
        for texts in (["cat", "tax"], ["gato", "renta"], ["x", "y"])
    )
    hits = transfer_hits(
        encoder, english, english, tests, (10,), Recipe(steps=40, learning_rate=0.05), seeds=2
    )
    assert hits.tolist() == [[True] * 16 + [False] * 16] * 2


def test_cross_validation_judges_each_item_by_a_classifier_that_has_not_met_it():
    texts, recipe = list(map(str, range(60))), Recipe(steps=60, learning_rate=0.05)
    english = pd.DataFrame({"text": texts, "category": [0, 1] * 30})
    tables = {"en": english, "de": english.assign(category=1 - english.category)}
    telling = lookup({text: np.eye(2)[int(text) % 2] for text in texts})
    assert cross_validated_hits(telling, tables, (10,), recipe).mean(axis=2).tolist() == [[1, 0]]
    only_by_heart = lookup(dict(zip(texts, np.eye(60), strict=True)))
    assert cross_validated_hits(only_by_heart, tables, (10,), recipe)[0, 0].mean() < 0.7


def test_a_part_of_xnli_keeps_each_premise_with_its_three_hypotheses():
    pairs = pd.DataFrame({"premise": np.arange(30) // 3})
    assert whole_premises(pairs, 10).premise.value_counts().tolist() == [3] * 4
    assert whole_premises(pairs, 0).equals(pairs)


def test_mining_f1_is_a_mean_over_the_seeds():
    perfect, half = [[1, 1], [1, 1], [1, 1]], [[1, 1], [1, 0], [1, 1]]  # accepted, right and gold pairs
    assert MiningArm(np.array([perfect, half]), trained=True).score == pytest.approx(75)


def test_mldoc_files_and_their_documents(tmp_path):
    for name in ("english.train.1000", "english.dev", "chinese.test"):
        (tmp_path / name).write_text("ccat\tUp 1.5 points. Down。Flat\n\n", encoding="utf-8")
    (test,) = benchmarks.mldoc(tmp_path).test.values()
    encoder = Documents(lookup({"Up 1.5 points.": [3], "Down。": [0], "Flat": [9]}))
    assert test.category.tolist() == ["CCAT"] and encoder.encode(test.text).tolist() == [[4]]
    (tmp_path / "english.dev").write_text("no category")
    with pytest.raises(lib.InputError, match="line 1"):
        benchmarks.mldoc(tmp_path)
