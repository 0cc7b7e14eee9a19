"""Arms × seeds → evidence: what is run, what is reused, and what a replay refuses to answer."""

import json
import linecache
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy import stats

from lib import InputError
from lib.engine.training import Recipe
from lib.errors import JobFailed
from lib.sbert import objectives, pooling
from sentlab.core.request import Request
from sentlab.data import sample, source
from sentlab.lesson import plots
from sentlab.lesson.ending import seconds_of
from sentlab.lesson.run import Run
from sentlab.trials import evidence
from sentlab.trials.results import NoEvidence
from sentlab.trials.setup import Bench, Setup
from sentlab.trials.task import Task
from sentlab.trials.traces import COMPUTED, difference

CELL = """
import lib
from types import SimpleNamespace
from lib import sbert
from lib.engine.training import Recipe
from sentlab.data.source import rows

size = SimpleNamespace(rate=1e-3, unused=1)

def examples(data):
    return rows(data.pairs("stsb", "train"))

def tune(trial, pool):
    encoder = lib.load(trial.model(MODEL), pooling=pool)
    trial.train(sbert.Regression(encoder), examples(trial.data), Recipe(steps=4, learning_rate=size.rate))
    test = trial.data.pairs("stsb", "test")
    trial.score("STSb", encoder.score(test.text_a, test.text_b), test.label)
"""
ARMS = {"mean": {"pool": "mean"}, "max": {"pool": "max"}}


def cell(text, model="unused"):
    """Run it as IPython would, which keeps the source."""
    name, space = f"<cell {hash(text)}>", {"__name__": "__main__", "MODEL": model}
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    exec(compile(text, name, "exec"), space)
    return space


@pytest.fixture(scope="module")
def recorded(tiny, tmp_path_factory):
    """A data folder, and a laptop run on it of two arms with three seeds."""
    root = tmp_path_factory.mktemp("recorded")
    (root / "data/stsb/default").mkdir(parents=True)
    for split in ("train", "test"):
        sample.table("stsb", "default", split, 80).to_parquet(root / f"data/stsb/default/{split}.parquet")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"CACHE": root / "cache", "OUT": root, "DEVICE": "cpu"}.items():
            patch.setenv(f"SENTLAB_{name}", str(value))
        run = Run("lesson", "laptop", str(root / "data"), False)
        results = run.trials("pooling", cell(CELL, tiny())["tune"], ARMS, seeds=3)
        run.finish()
    return root, results


@pytest.fixture
def lab(recorded, tiny, tmp_path, monkeypatch):
    """Another machine, with a copy of the evidence as its reference and no cache. `lab.ran` lists trials."""
    shutil.copytree(recorded[0] / "papermill_runs", tmp_path / "committed/papermill_runs")
    shutil.copytree(recorded[0] / "data", tmp_path / "data")
    monkeypatch.setenv("SENTLAB_REFERENCE", str(tmp_path / "committed/papermill_runs/laptop"))
    monkeypatch.chdir(tmp_path)

    def start(profile, text=CELL, arms=ARMS, seeds=3, **options):
        start.run = Run("lesson", profile, "data" if profile == "laptop" or options else None, False)
        return start.run.trials("pooling", cell(text, tiny())["tune"], arms, seeds, **options)

    perform, start.ran = Task.perform, []
    monkeypatch.setattr(Task, "perform", lambda task, *a: start.ran.append(str(task)) or perform(task, *a))
    start.files = sorted(tmp_path.glob("committed/papermill_runs/laptop/evidence/*/*/*.parquet"))
    return start


def test_evidence_is_numbers_with_their_origin(recorded):
    root, results = recorded
    files = sorted(root.glob("papermill_runs/laptop/evidence/lesson/pooling/*.parquet"))
    table, facts = pd.read_parquet(files[0]), evidence.read(files[0]).facts
    assert len(files) == 6 and set(table["name"]) == {"STSb", "training"}
    assert {"settings", "seed", "data", "design", "commit", "hardware", "seconds"} <= set(facts)
    assert str(root) not in json.dumps(facts) and facts["settings"] == {"pool": "max"}
    items = table[table["kind"] == "item"]
    assert results["max"].scores[0] == pytest.approx(100 * stats.spearmanr(items.value, items.gold).statistic)
    assert len(set(results["max"].scores)) == 3 and (results["mean"] - results["max"]).seeds == 3
    assert results.curves.groupby(["arm", "seed"]).size().tolist() == [4] * 6


def test_a_training_that_trials_share_costs_the_run_only_once(recorded):
    side_by_side, alone = {"jobs": 2, "threads": 1}, {"jobs": 1, "threads": 1}
    sharing = [
        {"seconds": 70, "trainings": {"teacher": 60, own: 5}, "hardware": side_by_side} for own in "ab"
    ]
    assert seconds_of(sharing) == (70 + 10) / 2
    assert seconds_of([{"seconds": 5, "hardware": alone}, *sharing]) == 5 + 70 + 10
    kept = [evidence.read(path).facts for path in recorded[0].glob("**/evidence/*/*/*.parquet")]
    assert len({key for facts in kept for key in facts["trainings"]}) == len(kept) == 6


def test_a_moved_run_trains_only_what_is_missing(lab, recorded, monkeypatch):
    lab.files[1].unlink()
    monkeypatch.setenv("SENTLAB_OUT", "committed")
    monkeypatch.delenv("SENTLAB_REFERENCE")
    results = lab("laptop", CELL.replace("examples", "gold_rows"))
    assert lab.ran == ["max, seed 1"]
    assert results["max"].runs == pytest.approx(recorded[1]["max"].runs, abs=1e-5)


def test_a_reproduction_trains_and_leaves_the_reference_alone(lab, monkeypatch):
    before = {path: path.read_bytes() for path in Path("committed").rglob("*.*")}
    monkeypatch.setenv("SENTLAB_OUT", "committed")
    lab("reference", seeds=1)  # which leaves a copy of the evidence
    for _ in range(2):
        lab("laptop", seeds=1)
        lab.run.finish()
        assert lab.ran == ["mean, seed 0", "max, seed 0"]
    assert Path("committed/papermill_runs/laptop_mine/lesson.json").exists()
    assert {path: path.read_bytes() for path in before} == before
    assert len(list(Path("committed/papermill_runs/laptop").rglob("*.*"))) == len(before)


def shorten(path="data/stsb/default/train.parquet"):
    pd.read_parquet(path).head(70).to_parquet(path)
    return CELL


@pytest.mark.parametrize(
    "changed", [shorten, lambda: CELL.replace('"train"))', '"train"))[:70]')], ids=["the file", "the code"]
)
def test_other_rows_are_not_answered_from_evidence(lab, monkeypatch, changed):
    monkeypatch.setenv("SENTLAB_OUT", "committed")
    monkeypatch.delenv("SENTLAB_REFERENCE")
    lab("laptop", changed(), seeds=1)
    assert lab.ran == ["mean, seed 0", "max, seed 0"]


def test_a_model_saved_again_under_its_name_is_not_answered_from_evidence(lab, tiny):
    def trials(text):
        return Run("other", "laptop", "data", False).trials("e", cell(text, "model")["tune"], ARMS, seeds=1)

    shutil.copytree(tiny(), "model")
    trials(CELL)
    shutil.copytree(tiny("roberta"), "model", dirs_exist_ok=True)
    trials(CELL + "# so that the code is not simply the same\nunused = 0")
    assert len(lab.ran) == 4


def test_a_replay_needs_no_data_cache_or_training_and_says_so(lab, recorded, tmp_path):
    shutil.rmtree("data")
    results = lab("reference")
    assert not lab.ran and not (tmp_path / "cache").exists() and "replay" in lab.run.notes[0]
    assert results["mean"] - results["max"] == recorded[1]["mean"] - recorded[1]["max"]
    with pytest.raises(NoEvidence, match="reads no data"):
        lab.run.data.pairs("stsb", "test")


def test_a_replay_leaves_out_the_sections_that_were_not_recorded(lab):
    path = Path("committed/papermill_runs/laptop/lesson.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"parameters": {"experiments": ["cheap"]}}))
    run = Run("lesson", "reference", None, False)
    assert run.experiments(["all"], ["cheap"], ["dear"]) == {"cheap"} and run.notes[1].endswith(": dear.")
    assert run.experiments(["dear"], ["cheap"], ["dear"]) == {"dear"}


def test_a_lesson_with_no_evidence_says_so(lab):
    assert Run("lesson", None, None, False).replay
    other = Run("other", None, None, False)
    assert other.profile == "quick" and "no evidence" in other.notes[0]


@pytest.mark.parametrize(
    "edit",
    [
        ("steps=4", "steps=5", "steps in the recipe of training: 5, recorded as 4"),
        ("rate=1e-3", "rate=2e-3", "learning_rate in the recipe"),
        ('"train"))', '"train"))[:70]', "it now uses the number 70"),
        ("test.text_a, test.text_b", "test.text_a, test.text_a", "the outcomes on STSb"),
        ("sbert.Regression", "sbert.Classification", "the losses of training"),
        ("trial.train(", "1 / 0, trial.train(", "no longer runs .ZeroDivisionError"),
    ],
)
def test_a_changed_function_is_never_answered(lab, edit):
    with pytest.raises(NoEvidence, match=f"{edit[2]}.*3 trials.*train=True"):
        lab("reference", CELL.replace(*edit[:2]), {"mean": ARMS["mean"]})


@pytest.mark.parametrize(
    "edit",
    [
        ("encoder", "model"),
        ("examples", "gold_rows"),
        ("size", "settings"),
        ("unused=1", "unused=2"),
        ("pool):\n", 'pool):\n    """Words."""\n\n    # more words\n'),
        ("import rows\n", "import rows as as_tuples\nrows = as_tuples\n"),
    ],
)
def test_a_rename_or_a_comment_changes_nothing(lab, edit):
    assert len(lab("reference", CELL.replace(*edit)).scores) == 6 and len(lab.run.notes) == 1


def flip_the_labels(monkeypatch):
    checked = source.checked
    monkeypatch.setattr(source, "checked", lambda *a: checked(*a).assign(score=lambda t: 1 - t["score"]))


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.setattr(pooling.mean_pool, "__code__", pooling.cls_pool.__code__),
        flip_the_labels,
        lambda patch: patch.setattr(objectives, "labels_of", lambda *a, f=objectives.labels_of: 1 - f(*a)),
        lambda patch: patch.setattr(Recipe, "rate_at", lambda *a, f=Recipe.rate_at: 2 * f(*a)),
    ],
    ids=["swapped pooling", "flipped on reading", "flipped in the loss", "doubled rate"],
)
def test_a_library_that_computes_something_else_is_noticed(lab, monkeypatch, change):
    change(monkeypatch)
    with pytest.raises(NoEvidence, match="at a tiny size|the schedule of"):
        lab("reference", arms={"mean": ARMS["mean"]})


def test_a_library_rewritten_to_the_same_effect_is_not(lab, monkeypatch):
    def plain_mean(states, lengths):
        return pooling.torch.stack([part.mean(0) for part in states.split(lengths.tolist())])

    monkeypatch.setitem(pooling.POOLINGS, "mean", plain_mean)
    assert len(lab("reference").scores) == 6


def probe_of(function, settings):
    return Bench("sample").probe(Setup("lesson", "e", "arm", function, settings, (False, False)), []).trace


@pytest.mark.slow
def test_the_probe_is_the_same_with_another_processors_kernels():
    script = (
        "import json, test_trials as t; print(json.dumps(t.probe_of(t.cell(t.CELL)['tune'], t.ARMS['mean'])))"
    )
    plain = {"ATEN_CPU_CAPABILITY": "default", "MKL_CBWR": "COMPATIBLE", "OMP_NUM_THREADS": "2"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | plain, cwd=Path(__file__).parent, capture_output=True
    )
    ours = probe_of(cell(CELL)["tune"], ARMS["mean"])
    assert len(ours) > 5 and difference(ours, json.loads(done.stdout), COMPUTED) == ""


def test_an_arm_of_ones_own_joins_the_references(lab, recorded):
    arms = ARMS | {"mine": {"pool": lambda states, lengths: states[lengths.cumsum(0) - 1]}}
    results = lab("reference", arms=arms)
    assert list(results) == list(ARMS) and "mine (it has not been run)" in lab.run.notes[1]
    with pytest.raises(NoEvidence, match="'mine'"):
        results["mine"]
    results = lab("reference", arms=arms, train=True)
    assert lab.ran == [f"mine, seed {seed}" for seed in range(3)]
    assert (results["mine"] - results["mean"]).value == results["mine"].score - recorded[1]["mean"].score
    assert "mine" in lab("reference", arms=arms)
    edited = ARMS | {"mine": {"pool": lambda states, lengths: states[lengths.cumsum(0) - 2]}}
    assert "mine" not in lab("reference", arms=edited)


def test_an_arm_on_other_rows_is_marked_and_more_seeds_on_them_are_refused(lab, capsys):
    sample.table("stsb", "default", "train", 40).to_parquet("data/stsb/default/train.parquet")
    results = lab("reference", arms=ARMS | {"mine": {"pool": "cls"}}, train=True)
    assert capsys.readouterr().out.count("Running 3 trials, about 1 min") == 1
    assert list(results) == [*ARMS, "mine (other data)"] and results["mine"].trained
    assert "mine read other rows of stsb/default/train" in lab.run.notes[-1]
    figure = plots.ablation(results, "mean", "", "", {"mean": 0}, "")
    assert [len(axes.containers) for axes in figure.axes] == [3, 1]  # only max gets a paired difference
    with pytest.raises(InputError, match="More seeds can't join those of mean, since the rows of stsb"):
        lab("reference", seeds=4, train=True)


def test_fresh_seeds_are_those_of_a_range(lab, recorded):
    results = lab("reference", seeds=range(2, 4), train=True)
    assert lab.ran == ["mean, seed 3", "max, seed 3"]
    assert results["max"].scores[0] == recorded[1]["max"].scores[2]


OWN = """
import dataclasses
from lib import augsbert
from lib import sbert
@dataclasses.dataclass
class Next(augsbert.Sampler):
    step: int = 1
    def propose(self, sentences):
        return ((i, (i + self.step) % len(sentences)) for i in range(len(sentences)))
class Doubled(sbert.Regression):
    def forward(self, batch):
        return 2 * super().forward(batch)
def tune(trial, sampler, objective):
    gold = trial.data.pairs("stsb", "train")
    pairs = rows(sampler.pairs(gold).assign(label=0.5))
    trial.train(objective(lib.load(trial.model("bert"))), pairs, Recipe())
    trial.log("pairs", len(pairs))
"""


@pytest.mark.parametrize(
    ("edit", "same"),
    [
        (("2 * super", "3 * super"), False),
        (("i + self", "2 * i + self"), False),
        (("= 1\n", "= 2\n"), False),
        (("batch", "pairs"), True),
    ],
)
def test_a_sampler_or_an_objective_of_ones_own_is_part_of_the_design(edit, same):
    def design(text):
        space = cell(CELL + text)
        return probe_of(space["tune"], {"sampler": space["Next"](), "objective": space["Doubled"]})

    assert (difference(design(OWN), design(OWN.replace(*edit)), COMPUTED) == "") == same


def rewritten(path, **about):
    table = pq.read_table(path)
    held = json.loads(table.schema.metadata[b"sentlab"])
    pq.write_table(table.replace_schema_metadata({"sentlab": json.dumps(held | about)}), path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "missing or damaged"),
        (lambda path: path.write_bytes(b""), "missing or damaged"),
        (lambda path: pd.read_parquet(path).to_parquet(path), "missing or damaged"),
        (lambda path: pq.write_table(pq.read_table(path).slice(1), path), "changed or damaged"),
        (lambda path: rewritten(path, format=99), "newer sentlab"),
        (lambda path: next(path.parent.glob("max*.json")).write_text("{"), "is damaged"),
    ],
)
def test_bad_evidence_gets_one_message(lab, damage, message):
    damage(lab.files[0])
    with pytest.raises(InputError, match=f"{lab.files[0].name[:14]}.*{message}"):
        lab("reference")


def test_misuse_is_explained(lab):
    run = Run("lesson", "quick", None, True)
    for function, message in (
        (lambda trial: run.data.pairs("stsb", "test"), "not from `run`"),
        (lambda trial: None, "recorded nothing"),
        (lambda trial: trial.log("texts", ["tea"]), "only numbers"),
        (lambda trial: trial.score("set", [np.nan], [1]), "missing or infinite"),
        (lambda trial, needed: None, "does not fit"),
    ):
        with pytest.raises(InputError, match=message):
            run.trials("mine", function, {"arm": {}})
    with pytest.raises(InputError, match="number of seeds"):
        lab("laptop", seeds=None)


@pytest.mark.slow
def test_side_by_side_gives_the_same_results_and_a_killed_worker_loses_none(
    recorded, tiny, tmp_path, monkeypatch, capsys
):
    def trials(text):
        run = Run("lesson", "laptop", str(recorded[0] / "data"), False)
        return run.trials("pooling", cell(text, tiny())["tune"], ARMS, seeds=3)

    monkeypatch.setenv(*Request(out=str(tmp_path), jobs=2).environment().popitem())
    fuse = str(tmp_path / "fuse")
    text = CELL + f"    if trial.seed == 2 and os.path.exists({fuse!r}): os._exit(9)\n"
    text += "    warnings.warn('a remark')\nimport os, warnings\n"
    Path(fuse).touch()
    with pytest.raises(JobFailed, match="worker was killed"):
        trials(text)
    kept = {
        path: path.stat().st_mtime_ns for path in tmp_path.glob("papermill_runs/*/evidence/*/*/*.parquet")
    }
    Path(fuse).unlink()
    results = trials(text)
    assert set(re.findall(".*a remark", capsys.readouterr().err)) == {"UserWarning: a remark"}  # and no path
    assert len(kept) >= 3 and all(path.stat().st_mtime_ns == stamp for path, stamp in kept.items())
    for arm in ARMS:
        assert results[arm].runs == pytest.approx(recorded[1][arm].runs, abs=1e-5)
        assert {trial.facts["hardware"]["jobs"] for trial in results.trials[arm]} == {2}


def test_a_dev_curve_starts_with_the_untrained_model(lab, encoder, pairs):
    trial = Run("lesson", "laptop", "data", False).trial()

    def dev_score():
        return float(encoder.score(["red kite"], ["tea"])[0])

    def tune(trial):
        trial.train(objectives.Regression(encoder), pairs, Recipe(steps=2, learning_rate=0.01), dev_score)

    untrained = dev_score()
    curve = trial.perform(tune, {}).query("kind == 'curve'")
    assert curve.position.tolist() == [0, 2] and curve.value.tolist() == [untrained, dev_score()]
    assert untrained != dev_score()


def test_evidence_from_a_set_that_this_source_lacks_is_not_used(lab, monkeypatch):
    optional = CELL.replace("def examples(data):", "def examples(data):\n  with suppress(MissingData):")
    optional = optional.replace('"train"))', '"train"))\n  return [("tea", "sea", 0.5)]')
    optional += "from contextlib import suppress\nfrom sentlab.data.catalogue import MissingData"
    lab("laptop", optional, seeds=1)
    Path("data/stsb/default/train.parquet").unlink()
    assert lab("laptop", optional, seeds=1).used("stsb") and len(lab.ran) == 4
