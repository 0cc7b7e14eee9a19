import json
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from handing_in import hand_in, hand_in_new
from markupsafe import Markup
from scipy import stats

from sentlab.cli.main import main
from sentlab.core.claims import CLAIMS, PUBLISHED, paper_effects
from sentlab.core.provenance import commit
from sentlab.report.blocks import outdated, replace_marked
from sentlab.report.headlines import tables
from sentlab.report.pooling import pooled
from sentlab.report.runs import gather
from sentlab.report.scoreboard import results, tally

ROOT = Path(__file__).parents[1]


def find(folders):
    return gather(folders).runs


def front_page(folder):
    """What it says of S4, with the tags taken out."""
    assert main(["report", str(folder), "--out", str(folder / "site")]) == 0
    page = (folder / "site/index.html").read_text(encoding="utf-8")
    return Markup(re.search(r'<section class="claim" id="S4">.*?</section>', page, re.DOTALL)[0]).striptags()


def test_pooling_shrinks_only_the_seeds_share_of_the_interval():
    def runs(effects, seed_error):
        return [{"effect": e, "interval": [e - 2.45, e + 2.45], "seed_error": seed_error} for e in effects]

    # 2.45 is 1.96 × 1.25, of 0.75 from the test items and 1 from the seed.
    assert pooled(runs([1, 1, 1, 1], 1)).high - 1 == pytest.approx(np.hypot(1.47, stats.t.ppf(0.975, 8) / 2))
    assert pooled(runs([1, 1, 1, 1], 0)).high - 1 == pytest.approx(2.45)
    scattered = pooled(runs([-2, 4], 1))  # their variance is 18
    assert (scattered.value, scattered.high - 1) == pytest.approx(
        (1, np.hypot(1.47, stats.t.ppf(0.975, 1) * 3))
    )


@pytest.mark.parametrize("counts", [(1, 1, 1), (3, 3), (1, 2, 5)])
def test_pooled_runs_give_the_interval_of_one_run_with_all_their_seeds(counts):
    scores = np.random.default_rng(0).normal(2, 1, sum(counts))
    runs = [
        {
            "effect": part.mean(),
            "interval": [-99, 99],
            "item_interval": [part.mean() - 0.3, part.mean() + 0.4],
            "seeds": len(part),
            "seed_error": stats.sem(part) if len(part) > 1 else 0,
        }
        for part in np.split(scores, np.cumsum(counts)[:-1])
    ]
    mean, reach = scores.mean(), stats.t.ppf(0.975, len(scores) - 1) * stats.sem(scores)
    together = pooled(runs)
    expected = mean, mean - np.hypot(0.3, reach), mean + np.hypot(0.4, reach), len(scores)
    assert (together.value, together.low, together.high, together.seeds) == pytest.approx(expected)


def test_three_runs_of_one_seed_earn_a_verdict(tmp_path):
    hand_in_new(tmp_path / "a", 5, seed=1, seeds=1)
    said = front_page(tmp_path)
    assert "no verdict: 1 seed" in said and "could detect" not in said and "excludes" not in said
    assert tally(results(find([tmp_path])), "S") == {"no verdict": 1, "not judged": 8}
    hand_in_new(tmp_path / "b", 5.2, seed=2, seeds=1)
    assert "no verdict: 2 seeds" in front_page(tmp_path)
    hand_in_new(tmp_path / "c", 5.4, seed=3, seeds=1)
    said = front_page(tmp_path)
    for words in ("S4 reproduced", "3 seeds", "not blind", "could detect", "9.50 our interval excludes it"):
        assert words in said
    assert "earlier" not in said


def test_other_code_and_other_formats_are_not_pooled(tmp_path):
    hand_in_new(tmp_path / "a", 5, seed=1)
    hand_in_new(tmp_path / "b", 5, seed=2, code="b")
    hand_in(tmp_path / "c", 5, seed=3)
    assert len(results(find([tmp_path]))["S4"]) == 3
    said = front_page(tmp_path)
    assert said.count("earlier, narrower intervals") == 1 and "20.08" in said


@pytest.mark.parametrize("hand", [hand_in, hand_in_new])
@pytest.mark.parametrize("other", [{"seed": 0}, {"seed": 1}, {"layers": 4}])
def test_runs_that_disagree_are_shown_so(tmp_path, hand, other):
    hand(tmp_path / "a", 5)
    hand(tmp_path / "b", -6, **other)
    assert tally(results(find([tmp_path])), "S") == {"runs disagree": 1, "not judged": 8}
    said = front_page(tmp_path)
    assert all(words in said for words in ("S4 runs disagree", "reproduced", "5.00", "contradicted", "−6.00"))
    assert ("Pooled" in said) == (other == {"seed": 1})


def test_a_replay_is_labelled_and_counts_only_where_its_run_is_absent(tmp_path):
    for name in "ab":
        hand_in_new(tmp_path / name, 5, profile="reference", offline=name == "a")
    (result,) = results(find([tmp_path]))["S4"]
    assert (result.verdict, len(result.runs)) == ("reproduced", 1) and "replay" in front_page(tmp_path)
    hand_in(tmp_path / "c", 1)
    (result,) = results(find([tmp_path]))["S4"]
    assert (result.verdict, len(result.each), len(result.replays)) == ("inconclusive", 1, 2)
    assert "which reads “reproduced”" in front_page(tmp_path)


def test_evidence_is_not_taken_for_a_record(tmp_path):
    run = hand_in_new(tmp_path, 5)
    (run / "evidence").mkdir()
    (run / "evidence/01_sbert_embeddings.json").write_text("{}")
    assert [len(find([folder])) for folder in (tmp_path, run.parent, run)] == [1, 1, 1]


def test_a_claim_of_ones_own_notebook_links_to_what_the_record_gives(tmp_path):
    bundles = {"text/html": "<table><tr><td>1</table>"}, {"text/markdown": "**S4: reproduced.**"}
    hand_in(tmp_path, 5, outputs=[nbformat.v4.new_output("display_data", bundle) for bundle in bundles])
    front_page(tmp_path)
    index, page = ((tmp_path / "site" / name).read_text("utf-8") for name in ("index.html", "mine.html"))
    anchors = re.findall(r'mine.html#([\w-]+)">(?:figure|table|code)<', index)
    assert anchors == ["S4-figure", "S4-table", "cell-0"] and all(f'id="{x}"' in page for x in anchors)


def test_every_file_of_a_class_is_pooled_shown_apart_or_skipped(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    room = tmp_path / "class"
    for seed, place in enumerate(["ann", "week 1/bo/out", "cy"], 1):
        hand_in_new(room / place, 5, seed=seed, layers=12)
    hand_in_new(room / "deep", 5, seed=4, layers=6)
    hand_in_new(room / "twin", 5, seed=1, layers=12)
    (hand_in_new(room / "cut", 5, seed=5) / "mine.json").write_text('{"format": 2, "note')
    (room / "cy/papermill_runs/laptop/mine.ipynb").write_text(
        '{"cells": [{"cell_type": "code", "source": 3}]}'
    )
    (room / "ann/papermill_runs/laptop/._mine.json").write_bytes(b"\0\5\26\7")
    (room / "late.zip").touch()
    (tmp_path / "report").mkdir()
    assert main(["report", "class"]) == 0 and not any((tmp_path / "report").iterdir())
    assert capsys.readouterr().out.count("Skipped") == 3
    page = BeautifulSoup((tmp_path / "class-report/files.html").read_text("utf-8"), "html.parser")
    fates = {
        some["id"]: {item.contents[0].text.split("/")[1]: item.text for item in some("li")}
        for some in page("ul")
    }
    assert {name: sorted(some) for name, some in fates.items()} == {
        "pooled": ["ann", "cy", "week 1"],
        "shown-apart": ["deep", "twin"],
        "skipped": ["ann", "cut", "late.zip"],
    }
    assert (
        "layers is 6, not 12" in fates["shown-apart"]["deep"] and "its seed" in fates["shown-apart"]["twin"]
    )
    assert "Mac" in fates["skipped"]["ann"] and "Its notebook" in fates["pooled"]["cy"]


@pytest.mark.parametrize(
    "output",
    [{"data": {"text/html": 3}}, {"data": {"image/png": "x"}, "metadata": []}, {"text": None}, "text"],
)
def test_a_damaged_notebook_costs_only_its_own_page(tmp_path, output):
    path = hand_in_new(tmp_path / "a", 5) / "mine.ipynb"
    path.write_text(json.dumps({"cells": [{"cell_type": "code", "source": "x", "outputs": [output]}]}))
    assert "S4 reproduced" in front_page(tmp_path)
    assert "Its notebook is damaged" in (tmp_path / "site/mine.html").read_text("utf-8")


def test_a_table_downloads_as_it_is_shown(tmp_path):
    rows = pd.MultiIndex.from_tuples([("a_b", "=1+1"), ("a_b", "50%")])
    shown = nbformat.v4.new_output("display_data", {"text/html": pd.DataFrame({"x": [1, 2]}, rows).to_html()})
    hand_in(tmp_path, 5, outputs=[shown])
    front_page(tmp_path)
    (csv,), (tex,) = (tmp_path.glob(f"site/files/*.{kind}") for kind in ("csv", "tex"))
    assert csv.read_text("utf-8-sig").splitlines() == ['"","","x"', '"a_b","\'=1+1","1"', '"a_b","50%","2"']
    assert r"{}a\_b & 50\% & 2 \\" in tex.read_text()


def test_outdated_names_the_blocks_that_differ_or_are_missing(tmp_path):
    page, blocks = tmp_path / "page.md", {"a": "1", "b": "2", "c": "3"}
    assert outdated(page, blocks) == ["a", "b", "c"]
    page.write_text("<!-- a -->\n1\n<!-- end -->\n<!-- b -->\nold\n<!-- end -->\n")
    assert outdated(page, blocks) == ["b", "c"]
    replace_marked(page, blocks)
    assert outdated(page, blocks) == ["c"]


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


def test_answers_and_play_change_neither_the_run_nor_the_commit(tmp_path, monkeypatch):
    executed, lesson = (
        hand_in(tmp_path, 1) / "papermill_runs/laptop/mine.ipynb",
        tmp_path / "notebooks/mine.ipynb",
    )
    notebook = nbformat.read(executed, 4)
    notebook.cells += [
        nbformat.v4.new_code_cell("pass", metadata={"tags": [x]}) for x in ("exercise", "play")
    ]
    lesson.parent.mkdir()
    for path in (executed, lesson):
        nbformat.write(notebook, path)
    for command in (
        "init",
        "add notebooks",
        "-c user.name=a -c user.email=a@b -c commit.gpgsign=no commit -m a",
    ):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setattr("sentlab.core.provenance.ROOT", tmp_path)
    notebook.cells.append(nbformat.v4.new_code_cell(""))  # as Shift-Enter adds after the last one
    for at, change in ((1, ""), (2, ""), (0, "code")):
        notebook.cells[at].source = "mine = 1"
        nbformat.write(notebook, lesson)
        assert find([tmp_path])[0].changed == change and commit().endswith("+") == bool(change)


def test_what_a_run_holds_stays_text(tmp_path):
    markup = "<script>a</script><img src=x onerror=b><meta http-equiv=refresh><td onclick=c>kept"
    data = {"text/html": markup}, {"text/markdown": f"{markup} [x](javascript:d) $\\text{{{markup}}}$"}
    hand_in(
        tmp_path, 1, source=f"'{markup}'", outputs=[nbformat.v4.new_output("display_data", d) for d in data]
    )
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "site")]) == 0
    (page,) = (path.read_text(encoding="utf-8") for path in tmp_path.glob("site/mine.html"))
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


def test_the_committed_runs_give_every_verdict_and_the_docs_tables(tmp_path):
    shutil.copytree(ROOT / "papermill_runs/laptop", tmp_path / "papermill_runs/laptop")
    board = results(find([tmp_path]))
    assert list(board) == list(PUBLISHED) == list(CLAIMS) and len(CLAIMS) == 40 and all(board.values())
    for run in find([tmp_path]):
        for claim in run.record["claims"]:
            alone = (found for result in board[claim["id"]] for found in result.each + result.replays)
            assert [found.verdict for found in alone if found.runs == [run]] == [claim["verdict"]]
    assert not any(outdated(page, blocks) for page, blocks in tables(ROOT).items())


def test_a_run_on_one_task_is_set_against_the_papers_figure_for_that_task():
    gains = [75.08 - 72.07, 61.48 - 60.54, 68.63 - 63.77, 79.01 - 74.66, 85.46 - 84.39]
    assert paper_effects("A3", {"task": "mrpc"}) == (pytest.approx(gains[-1]), None)
    assert paper_effects("A3", {"task": "all"}) == (pytest.approx(np.mean(gains)), None)


def test_a_gpu_run_is_a_second_scale_and_no_disagreement(tmp_path):
    hand_in_new(tmp_path / "small", 1)
    hand_in_new(tmp_path / "large", 9, profile="gpu")
    assert re.search(r"inconclusive\s+gpu:\s+reproduced", front_page(tmp_path))
    assert "runs disagree" not in front_page(tmp_path)
