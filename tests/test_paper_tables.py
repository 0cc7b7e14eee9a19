"""The papers' tables: their formats, and what the reference has filled."""

import csv
import io
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

from sentlab.cli.main import main
from sentlab.core import record, reference
from sentlab.core.claims import STUDIES
from sentlab.evaluation.intervals import Estimate
from sentlab.tables import formats
from sentlab.tables.published import entries, published
from sentlab.tables.recorded import for_record, in_records
from sentlab.tables.table import CHECKPOINT, PUBLISHED

NAMES = ["a_b%&#", r"\input{x} $1 ~^ {", "<script>1", "=1+1", "[a](b) | *c*", "模型 --x"]


@pytest.fixture
def table():
    table = published("sbert", "2")
    for name in NAMES:
        table.add(name, {"STSb, base": Estimate(80.126, 78.04, 82.0)}, note=name)
    return table


@pytest.fixture(scope="module")
def filled():
    return in_records(map(record.read, sorted(reference.folder().glob("*.json"))))


def test_names_stay_text_in_html_and_in_a_spreadsheet(table):
    page = BeautifulSoup(formats.as_html(table), "html.parser")
    labels = [cell.contents[0] for cell in page.select("tbody th")]
    assert labels == [f"{name} (ours)" for name in NAMES] and not page.script
    rows = list(csv.DictReader(io.StringIO(formats.as_csv(table))))[-len(NAMES) :]
    assert [row["model"] for row in rows] == [name.replace("=", "'=") for name in NAMES]
    assert [rows[0][f"STSb, base{end}"] for end in ("", " low", " high")] == ["80.126", "78.04", "82.0"]


def test_a_table_comes_back_from_a_record_as_it_was(table):
    assert in_records([{"notebook": "02", "tables": for_record([table])}]) == {"sbert-2": table}


def test_every_table_of_the_papers_is_filled_or_says_why_not(filled):
    for study in STUDIES:
        for number, entry in entries(study).items():
            found = filled.get(f"{study}-{number}", published(study, number))
            own = [row for row in found.rows if row.source != PUBLISHED]
            assert own or entry["missing"], found.key
            cells = [found.cell(row, column) for row in own for column in found.columns]
            assert all(cell.value is not None or cell.note for cell in cells), found.key


def test_the_recorded_checkpoint_agrees_with_the_paper(filled):
    (row,) = (row for row in filled["sbert-1"].rows if row.source == CHECKPOINT)
    ours = [row.cells[name].value for name in ("STSb", "STS13", "STS16")]
    assert ours == pytest.approx([77.03, 76.53, 74.30], abs=0.1)


def test_export_writes_each_table_in_three_formats(filled, tmp_path):
    assert main(["export", str(reference.folder()), "-o", str(tmp_path / "out")]) == 0
    written = {path.name for path in (tmp_path / "out" / "tables").iterdir()}
    assert written == {f"{key}.{kind}" for key in filled for kind in ("csv", "tex", "md")}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_the_latex_compiles_and_fits_the_page(table, filled, tmp_path):
    body = "\n".join(map(formats.as_latex, [table, *filled.values()]))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{body}\n\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull \\hbox" not in done.stdout, done.stdout
