"""The commands around evidence, on a lab's own notebook and reference."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sentlab.cache.stages import Stages
from sentlab.cli.main import main
from sentlab.core.profiles import folder_name
from sentlab.data import sample
from sentlab.runner import stored
from sentlab.trials import drift
from sentlab.trials.evidence import Evidence

PARAMETERS = "profile = None\ndata = None\noffline = False\nrate: float | None = None"
LESSON = """
import lib
from lib import sbert
from lib.engine.training import Recipe
from sentlab.data.source import rows
from sentlab.lesson import plots
from sentlab.lesson.run import Run
from sentlab.trials.verdicts import Condition

run = Run("mine", profile, data, offline)
size = run.settings(rate=(rate, 1e-3, 1e-3, 1e-3))

def tune(trial, pool):
    encoder = lib.load(trial.model(MODEL), pooling=pool)
    examples = rows(trial.data.pairs("stsb", "train"))
    trial.train(sbert.Regression(encoder), examples, Recipe(steps=2, learning_rate=size.rate))
    for name, split in (("validation", "dev"), ("test", "test")):
        pairs = trial.data.pairs("stsb", name)
        trial.score(split, encoder.score(pairs.text_a, pairs.text_b), pairs.label, split=split)

found = run.trials("pooling", tune, {"mean": {"pool": "mean"}, "=max": {"pool": "max"}}, seeds=3)
run.log("test", {arm: found[arm].score for arm in found})
run.figure("scores", plots.scores({arm: found[arm].estimate() for arm in found}, "", ""), "Scores.")
run.judge("S6", "a test", Condition("mean − max", found["mean"] - found["=max"]))
run.finish()
"""


@pytest.fixture(scope="module")
def published(tiny, tmp_path_factory):
    root = tmp_path_factory.mktemp("lab")
    (root / "data/stsb/default").mkdir(parents=True)
    for split in ("train", "validation", "test"):
        sample.table("stsb", "default", split, 80).to_parquet(root / f"data/stsb/default/{split}.parquet")
    cells = [nbformat.v4.new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})]
    cells += [nbformat.v4.new_code_cell(f"MODEL = {tiny()!r}{LESSON}")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), root / "mine.ipynb")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("SENTLAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        command = "run mine.ipynb --profile laptop --data data --jobs 1 --figures png,svg,pdf"
        assert main(command.split()) == 0
    return root


@pytest.fixture
def command(published, tmp_path, monkeypatch, capsys):
    """In a copy of the lab's folder: the exit status, and all that was printed."""
    monkeypatch.chdir(shutil.copytree(published, tmp_path / "lab"))
    monkeypatch.setenv("SENTLAB_REFERENCE", str(tmp_path / "lab/papermill_runs/laptop"))
    return lambda line: (main(line.split()), "".join(capsys.readouterr()))


def git(*words):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *who, *words], check=True, capture_output=True, text=True).stdout.strip()


def edit(path, old, new):
    assert old in (text := Path(path).read_text(encoding="utf-8"))
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def test_a_run_leaves_its_figures_and_a_record_with_its_origin(published):
    starts = {path.suffix: path.read_bytes()[:4] for path in published.glob("figures/laptop/mine-scores.*")}
    assert starts == {".png": b"\x89PNG", ".svg": b"<?xm", ".pdf": b"%PDF"}
    result = stored.records(published / "papermill_runs/laptop")["mine"]
    (claim,) = result["claims"]
    assert (claim["seeds"], claim["blind"], len(result["trials"]), len(result["code"])) == (3, True, 6, 16)
    assert set(result["data"]["sets"]) == {f"stsb/default/{x}" for x in ("train", "validation", "test")}


@pytest.mark.slow
def test_rows_are_verified_with_data_and_only_an_edit_that_changes_nothing_is_accepted(command, tmp_path):
    edit("mine.ipynb", '\\"train\\"))', '\\"train\\"))[:500]')  # of 80 rows
    status, text = command("check mine")
    assert status == 1 and '| mine | pooling | **STALE** | "mean", "=max": it now uses the number 500' in text
    assert not (tmp_path / "cache").exists()
    status, text = command("check --accept tidied --data data")
    assert status == 0 and "the first 2 losses of training differ by 0.00%" in text
    assert all("tidied" in path.read_text() for path in Path().rglob("evidence/mine/pooling/*.json"))

    edit("mine.ipynb", "[:500]", "[:len(trial.data.used) * 500 // 10]")  # which only the real rows show
    status, text = command("check")
    assert status == 0 and "not seen without --data" in text
    status, text = command("check --accept again --data data")
    assert status == 1 and "refused, since the examples of training: 100 texts" in text


@pytest.mark.slow
def test_recording_needs_a_clean_tree_replaces_the_reference_and_counts_the_attempts(command):
    def recorded():
        git("add", "-A")
        git("commit", "--allow-empty", "-m", "design")
        assert command("run mine.ipynb --record --data data --jobs 1")[0] == 0
        return stored.records(Path("papermill_runs/laptop"))["mine"]

    git("init")
    first = recorded()
    assert first["reused"] == 6 and (first["claims"][0]["attempt"], first["claims"][0]["blind"]) == (1, True)
    edit("mine.ipynb", "rate, 1e-3, 1e-3", "rate, 1e-3, 5e-2")
    status, text = command("run mine.ipynb --record --data data")
    assert status == 2 and "clean tree" in text and "mine.ipynb" in text
    second = recorded()
    assert second["reused"] == 0 and (second["claims"][0]["attempt"], second["claims"][0]["blind"]) == (
        2,
        False,
    )
    trials = stored.trials(Path("papermill_runs/laptop"))
    assert {trial.facts["trees"]["."] for trial in trials} == {git("rev-parse", "HEAD^{tree}")}
    assert len(list(Path("papermill_runs").rglob("*.parquet"))) == 6
    assert "This is attempt 2" in Path("papermill_runs/laptop/mine.ipynb").read_text(encoding="utf-8")


def test_a_replay_that_differs_from_its_record_is_named(published):
    old = stored.records(published / "papermill_runs/laptop")["mine"]
    assert not list(drift.replayed(old, old))
    for change, message in (
        (lambda new: new["metrics"].update({"test/mean": 1.0}), "test/mean is 1.0"),
        (lambda new: new["claims"][0].update(verdict="other"), "S6 is other"),
        (lambda new: new["claims"][0]["conditions"][0].update(effect=99), "S6, mean − max: 99.00"),
        (lambda new: new["claims"].clear(), "S6 is not judged"),
    ):
        change(new := json.loads(json.dumps(old)))
        (found,) = drift.replayed(new, old)
        assert message in found


@pytest.mark.slow
def test_retraining_shows_which_evidence_is_real(command):
    run = Path("papermill_runs/laptop")
    forged = next(trial for trial in stored.trials(run) if trial.facts["arm"] == "mean")
    forged.rows["value"] = forged.rows["gold"].fillna(0)
    forged.write(run / "evidence")
    status, text = command("check --retrain 6 --data data")
    assert status == 1 and text.count("| ok |") == 5 and f"mean, seed {forged.facts['seed']} | **DIFF" in text


def test_a_fresh_run_is_held_against_the_reference(command):
    shutil.copytree("papermill_runs/laptop", "fresh")
    assert command("check fresh")[0] == 0
    for trial in (trial for trial in stored.trials(Path("fresh")) if trial.facts["arm"] == "mean"):
        trial.rows["value"] = -trial.rows["gold"].fillna(0)
        trial.write(Path("fresh/evidence"))
    status, text = command("check fresh --against papermill_runs/laptop")
    assert status == 1 and "| mine | pooling | **DIFFERS** | 2 of 4 scores moved; most: mean on" in text
    next(Path("fresh").rglob("*.parquet")).unlink()
    for line, message in (
        ("check fresh", "missing or damaged"),
        ("check no/where", "no folder"),
        ("check 77", "no notebook"),
        ("check --accept why", "needs --data"),
        ("run mine.ipynb --record -p rate 1", "no parameter"),
        ("check .", "such as papermill_runs/laptop"),
        ("check --against fresh", "goes with a RUN"),
    ):
        status, text = command(line)
        assert status == 2 and message in text and len(text.splitlines()) == 1


def trials_scoring(scores, first_seed):
    def trial(seed, score):
        facts = {
            "notebook": "n",
            "experiment": "e",
            "arm": "a",
            "seed": seed,
            "hardware": {"precision": "fp32"},
        }
        rows = {"kind": "item", "name": "set", "value": [score / 100], "gold": np.nan, "group": np.nan}
        return Evidence(
            facts | {"sets": {"set": {"metric": "accuracy", "split": "test"}}}, pd.DataFrame(rows)
        )

    return [trial(seed, score) for seed, score in enumerate(scores, first_seed)]


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ([70, 73, 67, 71, 69], [72, 75, 70, 74, 69], "ok"),
        ([70, 70.3, 69.7, 70.1, 69.9], [72, 72.3, 71.8, 72.2, 71.7], "DIFFERS"),  # the same gap, calm seeds
        ([70, 73, 67, 71, 69], [60, 63, 57, 61, 59], "DIFFERS"),
    ],
)
def test_scores_may_move_by_what_seeds_explain(old, new, result):
    (found,) = drift.scores(trials_scoring(new, 100), trials_scoring(old, 0))
    assert found.result == result


@pytest.mark.parametrize(("timing", "result"), [(True, "note"), (False, "DIFFERS")])
def test_a_timing_that_moves_is_no_failure(timing, result):
    def record(effect):
        condition = {"name": "gain", "effect": effect, "interval": [effect - 0.1, effect + 0.1]}
        claim = {"id": "S3", "verdict": "reproduced", "timing": timing, "conditions": [condition]}
        return {"notebook": "n", "claims": [claim]}

    assert [found.result for found in drift.claims(record(1.4), record(1.9))] == [result]


def test_export_gives_scores_that_follow_from_its_items(command):
    assert command("export papermill_runs/laptop -o out")[0] == 0 and not Path("out/items.csv").exists()
    assert command("export papermill_runs/laptop -o out --items")[0] == 0
    scores, items = (pd.read_csv(f"out/{name}.csv") for name in ("scores", "items"))
    assert " ".join(scores.columns) == "notebook experiment arm seed set metric score"
    assert len(scores) == 12 and set(scores["arm"]) == {"mean", "'=max"}
    for key, rows in items.groupby(["arm", "seed", "set"]):
        score = scores.set_index(["arm", "seed", "set"])["score"][key]
        assert score == pytest.approx(100 * stats.spearmanr(rows["value"], rows["gold"]).statistic)
    assert command("export papermill_runs/laptop -o data")[0] == 2


@pytest.mark.slow
def test_a_dry_run_counts_what_is_done_and_writes_nothing(command):
    mine = shutil.copytree("papermill_runs/laptop", Path("papermill_runs/laptop_mine"))
    next(mine.rglob("*.parquet")).unlink()
    before = sorted(Path().rglob("*"))
    status, text = command("run mine.ipynb --profile laptop --data data --dry-run")
    assert (
        status == 0 and "| 5 of 6 trials | under a minute |" in text and sorted(Path().rglob("*")) == before
    )


@pytest.mark.slow
def test_a_sweep_compares_on_dev_and_reuses_evidence(command):
    status, text = command("sweep mine.ipynb --over rate 0.001,0.05 --profile laptop --data data --jobs 1")
    table = pd.read_csv("sweeps/mine-laptop-rate.csv")
    assert (
        status == 0
        and "| rate = 0.001 | rate = 0.05 |" in text
        and Path("sweeps/mine-laptop-rate.png").exists()
    )
    assert (
        set(table["series"]) == {"pooling: mean, dev", "pooling: =max, dev"} and table["score"].nunique() > 6
    )
    assert Path("papermill_runs/laptop_rate-0.05/mine.json").exists()
    assert (
        command("sweep mine.ipynb --over rate 1,x")[0] == command("sweep mine.ipynb --over rat 1,2")[0] == 2
    )


def test_the_cache_is_listed_and_pruned_oldest_first(tmp_path, capsys):
    stages, long_ago = Stages(), time.time() - 40 * 86_400
    stages.array(np.ones, 250_000)
    for old in (first := list(stages.folder.iterdir())):
        os.utime(old, (long_ago, long_ago))
    stages.array(np.zeros, 125_000)
    (mine := stages.folder / "notes.txt").write_text("not sentlab's")
    assert main(["cache"]) == 0 and "| scores and vectors | 2 | 3.0 | 40 days |" in capsys.readouterr().out
    assert main(["cache", "--prune", "soon"]) == 2
    for rule, left in (("50d", "3.0"), ("2MB", "1.0"), ("30d", "1.0"), ("all", "0.0")):
        assert main(["cache", "--prune", rule]) == 0 and f"holds {left} MB" in capsys.readouterr().out
    assert mine.exists() and not any(path.exists() for path in first)


def test_a_folders_name_keeps_its_values():
    name = folder_name("laptop", {"backbone": "FacebookAI/roberta-base", "layers": 4})
    assert name.startswith("laptop_backbone-roberta-base_layers-4-")
