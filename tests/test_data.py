import json

import pandas as pd
import pytest

from lib.errors import InputError
from sentlab.data import sample
from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data
from sentlab.data.splits import cross_topic, sentences, without
from sentlab.studies.sbert.sections import read_articles, section_triplets

STS = pd.DataFrame(
    {"sentence1": ["NA", "null", "tea"], "sentence2": ["None", "007", "sea"], "score": [0, 2.5, 5]}
)


def put(root, file, table):
    (root / file).parent.mkdir(parents=True, exist_ok=True)
    table.to_parquet(root / file)
    return str(root)


def test_a_folder_is_scaled_and_recorded_without_its_path(tmp_path):
    root = tmp_path / "data [2]"
    data = Data(put(root, "sts12/default/test.parquet", STS.rename(columns=str.title)))
    (root / "sts12/source.json").write_text(json.dumps({"complete": False, "note": "Three rows."}))
    assert data.pairs("sts12", "test").to_numpy().tolist() == [
        ["NA", "None", 0],
        ["null", "007", 0.5],
        ["tea", "sea", 1],
    ]
    assert len(data.pairs("sts12", "test", limit=2)) == 2
    whole, part = data.used.values()
    assert (part["rows"], part["of"], part["note"]) == (2, 3, "Three rows.")
    assert whole["fingerprint"] != part["fingerprint"] and str(tmp_path) not in json.dumps(data.used)


def test_a_missing_set_says_where_to_get_it_and_where_to_put_it(tmp_path):
    with pytest.raises(MissingData, match=r"tudatalib.*bws/default/train\.parquet"):
        Data("hub").table("bws", "train")
    with pytest.raises(MissingData, match=r"sts13/default/test\.parquet.*mteb/sts13-sts"):
        Data(put(tmp_path, "sts12/default/test.parquet", STS)).table("sts13", "test")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (STS.assign(score=[0, 7, 5]), "row 2: score is 7"),
        (STS.assign(sentence2=["a", "b", None]), "row 3: sentence2"),
        (STS.drop(columns="score"), "no column 'score'"),
        (STS.iloc[:0], "no rows"),
    ],
)
def test_bad_rows_are_named(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        Data(put(tmp_path, "sts12/default/test.parquet", table)).table("sts12", "test")


def test_a_damaged_or_newer_folder_is_refused(tmp_path):
    data = Data(put(tmp_path, "sts12/default/test.parquet", STS))
    (tmp_path / "sts12/default/test.parquet").write_text("a,b,c")
    with pytest.raises(InputError, match="can't be read as Parquet"):
        data.table("sts12", "test")
    (tmp_path / "sts12/source.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer sentlab"):
        data.table("sts12", "test")


@pytest.mark.parametrize("name", ["stsb", "all_nli", "glue_pairs"])
def test_the_samples_splits_share_no_sentence(name):
    data = Data("sample")
    parts = [set(sentences(data.pairs(name, split))) for split in ("train", "validation", "test")]
    assert len(set.union(*parts)) == sum(map(len, parts))
    assert all(use["note"] == sample.NOTE for use in data.used.values())


def test_held_out_sentences_match_despite_tokenisation():
    pairs = pd.DataFrame({"text_a": ["A kite is n't red .", "tea"], "text_b": ["x", "y"]})
    assert without(pairs, ["a kite isn't red."]).text_a.tolist() == ["tea"]


def test_cross_topic_keeps_the_test_topic_and_its_sentences_out():
    pairs = pd.DataFrame(
        [("a", "b", "X"), ("c", "d", "Y"), ("a", "e", "Y")], columns=["text_a", "text_b", "topic"]
    )
    folds = {
        topic: (train.text_a.tolist(), test.text_a.tolist()) for topic, train, test in cross_topic(pairs)
    }
    assert folds == {"X": (["c"], ["a"]), "Y": ([], ["c", "a"])}


def test_section_triplets_stay_within_an_article():
    lines = []
    for article in "AB":
        lines += [f" = {article} = ", " The lead is left out . The lead is left out too . "]
        for section in "xy":
            lines += [
                f" = = {section} = = ",
                f" {article} {section} has a well @-@ made start . ",
                " = = = More = = = ",
            ]
            lines += [f" {article} {section} has an <unk> end . "]
    articles = read_articles(lines)
    assert articles[0][1] == ["A y has a well-made start .", "A y has an end ."]
    for anchor, positive, negative, _ in section_triplets(articles, 30).itertuples(index=False):
        assert anchor != positive and anchor[:3] == positive[:3]
        assert negative[0] == anchor[0] and negative[2] != anchor[2]
