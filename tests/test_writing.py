"""The tables that commands write, opened by other programs' readers."""

import csv

import openpyxl
import pandas as pd
import pytest

import lib
from sentlab.readers.texts import read_texts
from sentlab.workbench.output import write_table

NAMES = ["text", "other", "score"]
TEXTS = ["-5 degrees outside", "Hello,=1+1", 'a "b"\tc', "one\ntwo", "a\rb", "007", "NA", "żółw 密码"]
ROWS = [[text, f"An owl {i} hoots.", i / 8] for i, text in enumerate(TEXTS)]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-5 a|b!c", "-1+cmd|' /C calc'!A0", "- a"]
OPENERS = {
    "t.csv": lambda path: pd.read_csv(path, keep_default_na=False),
    "T.CSV.GZ": lambda path: pd.read_csv(path, keep_default_na=False, compression="gzip"),
    "t.tsv": lambda path: pd.read_csv(path, keep_default_na=False, sep="\t"),
    "t.txt": lambda path: pd.read_csv(path, keep_default_na=False, sep="\t"),
    "t.jsonl": lambda path: pd.read_json(path, lines=True, precise_float=True),
    "t.json": lambda path: pd.read_json(path, precise_float=True),
    "t.parquet": pd.read_parquet,
}


@pytest.mark.parametrize("name", OPENERS)
def test_a_file_has_the_format_that_its_name_says(name, tmp_path):
    write_table(tmp_path / name, NAMES, iter(ROWS))
    table = OPENERS[name](tmp_path / name)
    assert list(table.columns) == NAMES and table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.xlsx", "t.jsonl", "t.json", "t.parquet"])
def test_what_we_write_reads_back_as_the_same_texts(name, tmp_path):
    texts = [text for text in TEXTS if "\r" not in text] + FORMULAS + ["'=1", "'tis", "", "_x000D_"]
    write_table(tmp_path / name, ["id", "text"], enumerate(texts))
    assert read_texts(tmp_path / name).texts == texts


@pytest.mark.parametrize("texts", [["'=' means equal", "a b"], ["'=1", "=1"]])
def test_a_users_own_apostrophes_stay(texts, tmp_path):
    (path := tmp_path / "t.csv").write_text("\n".join(["text", *texts]))
    assert read_texts(path).texts == texts


def test_no_text_is_a_formula_in_a_spreadsheet(tmp_path):
    write_table(tmp_path / "t.csv", ["=name"], [[text] for text in FORMULAS])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["'" + text] for text in ["=name", *FORMULAS]]
    write_table(tmp_path / "t.csv", ["text"], [["a;=1+1"]], header=False)
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == '"a;=1+1"\n'
    write_table(tmp_path / "t.xlsx", NAMES, [["=1+1", "007", 0.5]], header=False)
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active[1]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("007", "s"), (0.5, "n")]


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("t.xlsx", [["a" * 40_000]], "Row 2 does not fit"),
        ("t.parquet", [[1], ["a"]], "one type in each column"),
        ("t.ods", [], "can't be written"),
    ],
)
def test_a_failure_leaves_the_earlier_file(name, rows, message, tmp_path):
    (path := tmp_path / name).write_text("earlier")
    with pytest.raises(lib.InputError, match=message):
        write_table(path, ["text"], rows)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"
