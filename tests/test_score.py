"""`sentlab score`."""

import pandas as pd
import pytest
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForSequenceClassification

from sentlab.cli.main import main
from sentlab.workbench import score

TABLE = pd.DataFrame(
    {
        "id": ["007", "008", "009", "010", "011"],
        "passage": ["a bird", "paper, signed", "a tree", "a bird", "two\nlines"],
        "query": ["red kite", "tax form", "old oak", "red kite", "tea"],
        "remark": ["NA", "", "fine", "again", "?"],
    }
)


def scored(model, table, tmp_path, *flags, name="pairs.csv"):
    path, out = tmp_path / name, tmp_path / "out.csv"
    if name.endswith(".xlsx"):
        table.to_excel(path, index=False)
    else:
        table.to_csv(path, index=False)
    assert main(["score", model, str(path), "-o", str(out), *flags]) == 0
    return pd.read_csv(out, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("name", ["pairs.csv", "pairs.xlsx"])
def test_a_bi_encoder_adds_a_column_to_the_files_own(tiny, tmp_path, monkeypatch, name):
    monkeypatch.setattr(score, "BLOCK", 2)
    found = scored(tiny(), TABLE, tmp_path, "--query-prompt", "ask ", name=name)
    oracle = SentenceTransformer(tiny())
    vectors = oracle.encode(TABLE["query"].tolist(), prompt="ask "), oracle.encode(TABLE["passage"].tolist())
    assert found.drop(columns="score").equals(TABLE)
    assert found.score.astype(float).tolist() == pytest.approx(oracle.similarity_pairwise(*vectors), abs=1e-4)


def test_a_cross_encoder_reads_the_query_first_and_the_files_scores_stay(tiny, tmp_path):
    model, table = tiny("bert", AutoModelForSequenceClassification), TABLE.rename(columns={"remark": "Score"})
    found = scored(model, table, tmp_path)
    expected = CrossEncoder(model).predict(TABLE[["query", "passage"]].values.tolist())
    assert found.drop(columns="model_score").equals(table)
    assert found.model_score.astype(float).tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("cross", [False, True])
def test_a_row_that_cannot_be_scored_keeps_its_place(tiny, tmp_path, monkeypatch, capsys, cross):
    monkeypatch.setattr(score, "BLOCK", 1)
    model = tiny("bert", AutoModelForSequenceClassification) if cross else tiny()
    table = TABLE.assign(query=["", "แมวกินปลา", "old oak " * 40, "red kite", "tea"])
    found, said = scored(model, table, tmp_path), capsys.readouterr().err
    assert (found.score == "").tolist() == [True, True, False, False, False]
    assert "a blank text: row 2." in said and "can't read a text: row 3." in said
    assert "1 of the model's inputs had to be truncated" in said


def test_no_file_is_lost(tiny, tmp_path, capsys):
    scored(tiny(), TABLE, tmp_path)
    command = ["score", tiny(), str(tmp_path / "pairs.csv"), "-o"]
    assert main([*command, str(tmp_path / "out.csv")]) == 2 and "--overwrite" in capsys.readouterr().err
    assert main([*command, str(tmp_path / "pairs.csv"), "--overwrite"]) == 2
