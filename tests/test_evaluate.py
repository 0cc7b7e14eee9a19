"""`sentlab evaluate`, against sentence-transformers' evaluators."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import evaluation
from transformers import AutoModelForSequenceClassification

from lib.engine.model import TextModel
from sentlab.cache import vectors
from sentlab.cli.main import main
from sentlab.data.source import Data

STS = ["sts12", "sts13", "sts14", "sts15", "sts16", "stsb", "sickr"]
WORDS = ["red kite", "tax form", "old oak", "tea", "wet road", "ferry", "blue door", "green gate", "salt"]


@pytest.fixture
def evaluate(capsys):
    def run(*words, data="sample"):
        assert main(["evaluate", *map(str, words), "--data", str(data), "--json"]) == 0
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    return run


@pytest.fixture
def data(tmp_path):
    """A data folder with 30 pairs in each STS set."""
    for number, name in enumerate(STS):
        table = Data("sample").table("stsb", "train")[30 * number : 30 * number + 30]
        (path := tmp_path / "data" / name / "default" / "test.parquet").parent.mkdir(parents=True)
        table.assign(score=table["score"] if name == "stsb" else 1 + 4 * table["score"]).to_parquet(path)
    return tmp_path / "data"


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """Gives every text that was computed. They go to a file, since a list would join the cache's key."""
    (log := tmp_path / "encoded.txt").touch()
    infer, name = TextModel.infer, str(log)

    def counted(model, texts, *options):
        with Path(name).open("a", encoding="utf-8") as file:
            print(*texts, sep="\n", file=file)
        return infer(model, texts, *options)

    monkeypatch.setattr(TextModel, "infer", counted)
    return lambda: log.read_text(encoding="utf-8").splitlines()


def by_set(found):
    return {one["set"]: one["score"] for one in found["scores"]}


def own_file(tmp_path, label):
    rows = [(a, b, label(i * 3 + j)) for i, a in enumerate(WORDS) for j, b in enumerate(WORDS[:i])]
    table = pd.DataFrame(rows, columns=["first", "second", "label"])
    table.to_csv(tmp_path / "pairs.csv", index=False)
    return tmp_path / "pairs.csv", [table[column].tolist() for column in table]


def test_sts_scores_are_those_of_the_standard_evaluator(tiny, data, evaluate):
    found, said = evaluate(tiny(), data=data)
    for name in STS:
        pairs = Data(str(data)).pairs(name, "test")
        oracle = evaluation.EmbeddingSimilarityEvaluator(*(pairs[column].tolist() for column in pairs))
        expected = 100 * oracle(SentenceTransformer(tiny()))["spearman_cosine"]
        assert by_set(found)[name] == pytest.approx(expected, abs=0.01)
    first = found["scores"][0]
    assert list(first) == ["model", "task", "set", "metric", "score", "interval", "n"] and first["n"] == 30
    assert first["interval"][0] < first["score"] < first["interval"][1]
    assert "SBERT-NLI-base (published)" in said and "77.03" in said
    assert "may not be the official set" in said


def test_tatoeba_is_searched_in_both_directions(tiny, evaluate):
    found, _ = evaluate(tiny(), "--languages", "DE")
    pairs = Data("sample").table("tatoeba", "test", "deu-eng")
    oracle = evaluation.TranslationEvaluator(pairs.sentence1.tolist(), pairs.sentence2.tolist())
    expected = oracle(SentenceTransformer(tiny()))
    ways = {"deu-eng": "src2trg_accuracy", "eng-deu": "trg2src_accuracy"}
    assert by_set(found) == pytest.approx({way: 100 * expected[key] for way, key in ways.items()}, abs=0.01)


def test_yes_no_pairs_get_average_precision(tiny, tmp_path, evaluate):
    path, columns = own_file(tmp_path, lambda n: int(n % 5 < 2))
    found, said = evaluate(tiny(), "--pairs", path)
    expected = evaluation.BinaryClassificationEvaluator(*columns)(SentenceTransformer(tiny()))["cosine_ap"]
    assert by_set(found) == {"pairs.csv": pytest.approx(100 * expected, abs=0.01)} and "TF-IDF" in said


def test_questions_and_answers_get_the_mean_reciprocal_rank(tiny, tmp_path, evaluate):
    questions = {f"{a} {b}": f"{b} by the {a}" for a in WORDS[:5] for b in WORDS[4:]}
    pd.DataFrame(questions.items(), columns=["question", "answer"]).to_csv(tmp_path / "faq.csv", index=False)
    found, _ = evaluate(tiny(), "--pairs", tmp_path / "faq.csv")
    texts = ({str(i): text for i, text in enumerate(side)} for side in (questions, questions.values()))
    relevant = {str(i): {str(i)} for i in range(25)}
    oracle = evaluation.InformationRetrievalEvaluator(*texts, relevant, mrr_at_k=[25])
    expected = 100 * oracle(SentenceTransformer(tiny()))["cosine_mrr@25"]
    assert by_set(found) == {"faq.csv": pytest.approx(expected, abs=0.01)}


@pytest.mark.parametrize(("task", "sets"), [("senteval", {"sst2", "mrpc", "trec"}), ("xnli", {"de"})])
def test_the_tasks_that_train_a_classifier(tiny, evaluate, task, sets):
    found, said = evaluate(tiny(), "--tasks", task, *(["--languages", "de"] if task == "xnli" else []))
    assert sets <= set(by_set(found)) and "(published)" in said


def test_two_models_get_their_difference_and_their_files(tiny, data, tmp_path, evaluate):
    other = shutil.copytree(tiny("roberta"), tmp_path / "a_b%&#")
    found, _ = evaluate(tiny(), other, "-o", tmp_path / "out", data=data)
    first, second = found["scores"][:7], found["scores"][7:]
    gaps = [b["score"] - a["score"] for a, b in zip(first, second, strict=True)]
    assert [one["score"] for one in found["differences"]] == pytest.approx(gaps, abs=1e-3)
    table = pd.read_csv(tmp_path / "out" / "sbert-1.csv").set_index("model")
    assert table.loc["a_b%&#", "STS12"] == second[0]["score"]
    assert r"a\_b\%\&\#" in (tmp_path / "out" / "sbert-1.tex").read_text()
    assert len(pd.read_csv(tmp_path / "out" / "distributions.csv")) == 2 * 7 * 30


def test_each_text_is_encoded_once_even_across_an_interruption(tiny, data, evaluate, encoded, monkeypatch):
    monkeypatch.setattr(vectors, "BLOCK", 20)
    add = vectors.Store.add

    def interrupt(store, records):
        add(store, records)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(vectors.Store, "add", interrupt)
        assert main(["evaluate", tiny(), "--data", str(data)]) == 130
    assert len(encoded()) == 20
    resumed, again = evaluate(tiny(), data=data)[0], evaluate(tiny(), data=data)[0]
    pairs = pd.concat(Data(str(data)).pairs(name, "test") for name in STS)
    assert sorted(encoded()) == sorted({*pairs.text_a, *pairs.text_b}) and resumed == again


def test_a_missing_set_is_named_before_any_work(tiny, data, encoded, capsys):
    assert main(["evaluate", tiny(), "--tasks", "sts,tatoeba", "--data", str(data)]) == 2
    said = capsys.readouterr().err
    assert "has no tatoeba/" in said and "Get it from https://" in said and not encoded()


def test_a_set_that_the_model_has_seen_is_marked(tiny, data, tmp_path, evaluate):
    model = shutil.copytree(tiny(), tmp_path / "mine")
    assert "trained on STSb" not in evaluate(model, data=data)[1]
    (model / "README.md").write_text("---\ndatasets:\n- sentence-transformers/stsb\n---\n")
    evaluate(model, "-o", tmp_path / "out", data=data)
    notes = pd.read_csv(tmp_path / "out" / "sbert-1.csv")["notes"].iloc[-1]
    assert "STS12, STS13, STS14, STS15, STS16, STSb: It has no source" in notes and "trained on STSb" in notes


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--tasks", "glue"], "task"),
        (["--languages", "elvish"], "language"),
        (["--tasks", "sts", "--languages", "de"], "--languages goes with"),
        (["--tasks", "xnli", "--languages", "ko"], "none of these languages"),
    ],
)
def test_bad_options(tiny, capsys, words, cause):
    assert main(["evaluate", tiny(), "--data", "sample", *words]) == 2
    assert cause in capsys.readouterr().err


def test_a_cross_encoder_is_refused(tiny, capsys):
    assert main(["evaluate", tiny("bert", AutoModelForSequenceClassification), "--data", "sample"]) == 2
    assert "sentlab score" in capsys.readouterr().err
