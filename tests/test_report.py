import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest

from sentlab.cli.main import main
from sentlab.report import cells
from sentlab.report.headlines import headlines
from sentlab.report.runs import find
from sentlab.report.scoreboard import pooled, results
from sentlab.studies.registry import CLAIMS, PUBLISHED

ROOT = Path(__file__).parents[1]


def hand_in(folder, effect, seed=0, source="x = 1", outputs=(), **parameters):
    """A run of a notebook that judges S4, with an interval of ± 2, most of it due to the seed."""
    outcome = {"effect": effect, "interval": [effect - 2, effect + 2], "above": 0, "seed_error": 1}
    claim = {"id": "S4", "verdict": "", "scale": "<b>tiny</b>", "conditions": [{"name": "gain", **outcome}]}
    record = {
        "format": 1,
        "notebook": "mine",
        "profile": "laptop",
        "parameters": {"seed": seed, **parameters},
    }
    record |= {"data": {}, "hardware": {}, "seconds": 60, "metrics": {}, "claims": [claim | outcome]}
    (run := folder / "papermill_runs/laptop").mkdir(parents=True)
    (run / "mine.json").write_text(json.dumps(record))
    cell = nbformat.v4.new_code_cell(source, outputs=list(outputs))
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), run / "mine.ipynb")
    return folder


def test_pooling_shrinks_only_the_seeds_share_of_the_interval():
    def runs(effects, seed_error):
        return [{"effect": e, "interval": [e - 2.45, e + 2.45], "seed_error": seed_error} for e in effects]

    # 2.45 is 1.96 × 1.25, of 0.75 from the test items and 1 from the seed.
    assert pooled(runs([1, 1, 1, 1], 1)).high - 1 == pytest.approx(1.96 * (0.75**2 + 1 / 4) ** 0.5)
    assert pooled(runs([1, 1, 1, 1], 0)).high - 1 == pytest.approx(2.45)
    scattered = pooled(runs([-2, 4], 1))  # their variance is 18
    assert (scattered.value, scattered.high - 1) == pytest.approx((1, 1.96 * (0.75**2 + 18 / 2) ** 0.5))


def test_a_class_pools_its_seeds_but_not_a_repeat_or_another_design(tmp_path):
    for name, effect, seed in (("a", 1.4, 1), ("b", 1.6, 2), ("c", 1.5, 3), ("d", 1.4, 1)):
        hand_in(tmp_path / name, effect, seed)
    hand_in(tmp_path / "e", 1.5, 4, layers=4)
    together, alone = results(find([tmp_path]))["S4"]
    assert (together.verdict, len(together.runs), together.repeats[0].label) == ("reproduced", 3, "d/laptop")
    assert alone.verdict == "inconclusive"


def test_a_changed_notebook_is_marked(tmp_path):
    hand_in(tmp_path, 1)
    notebook = nbformat.read(tmp_path / "papermill_runs/laptop/mine.ipynb", 4)
    for change, cell in (("", None), ("text", "markdown"), ("code", "code")):
        notebook.cells += [getattr(nbformat.v4, f"new_{cell}_cell")("y")] if cell else []
        nbformat.write(notebook, tmp_path / "mine.ipynb")
        assert find([tmp_path])[0].changed == change


def test_what_a_run_holds_stays_text(tmp_path):
    markup = "<script>a</script><img src=x onerror=b><meta http-equiv=refresh><td onclick=c>kept"
    data = {"text/html": markup}, {"text/markdown": f"{markup} [x](javascript:d) $\\text{{{markup}}}$"}
    hand_in(
        tmp_path, 1, source=f"'{markup}'", outputs=[nbformat.v4.new_output("display_data", d) for d in data]
    )
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "site")]) == 0
    (page,) = (path.read_text(encoding="utf-8") for path in tmp_path.glob("site/mine-*.html"))
    assert "kept" in page and not re.search(
        r"<script|<img|<meta[^>]*refresh|<[^>]* on\w+=|href=.javascript", page
    )
    assert "&lt;b&gt;tiny" in (tmp_path / "site/index.html").read_text(encoding="utf-8")


def test_bad_folders_are_refused_and_nothing_else_is_replaced(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 2 and "no finished runs" in capsys.readouterr().err
    command = ["report", str(hand_in(tmp_path, 1)), "--out"]
    assert main([*command, str(tmp_path / "papermill_runs")]) == 2
    assert main([*command, str(tmp_path / "site")]) == main([*command, str(tmp_path / "site")]) == 0
    path = tmp_path / "papermill_runs/laptop/mine.json"
    path.write_text(path.read_text().replace('"effect": 1', '"effect": "one"'))
    assert main([*command, str(tmp_path / "site")]) == 2 and "mine.json" in capsys.readouterr().err
    assert (tmp_path / "site/index.html").exists()


def test_every_equation_of_the_lessons_becomes_mathml():
    for path in ROOT.glob("notebooks/*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            if cell.cell_type == "markdown":
                page = cells.markdown(cell.source)
                assert "$" not in page and "\\" not in page, cell.source
                assert page.count('display="block"') == cell.source.count("$$") // 2


def test_the_committed_runs_make_a_whole_site_and_the_readmes_table(tmp_path):
    shutil.copytree(
        ROOT / "papermill_runs", tmp_path / "papermill_runs", ignore=shutil.ignore_patterns("quick*")
    )
    assert main(["report", str(tmp_path), "--out", str(site := tmp_path / "site")]) == 0
    for page in site.glob("*.html"):
        text = page.read_text(encoding="utf-8")
        local = re.findall(r'src="([^"]+)"', text) + re.findall(r'href="([^":#]+)["#]', text)
        assert all((site / address).is_file() for address in local) and "<script" not in text
    board = results(find([tmp_path]))
    assert list(board) == list(PUBLISHED) == list(CLAIMS) and len(CLAIMS) == 40 and all(board.values())
    for run in find([tmp_path]):
        for claim in run.record["claims"]:
            (result,) = (result for result in board[claim["id"]] if run in result.runs)
            assert result.verdict == claim["verdict"]
    assert headlines(tmp_path) in (ROOT / "README.md").read_text(encoding="utf-8")
