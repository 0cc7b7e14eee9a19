"""The `Run` object that every notebook uses."""

import json

import pandas as pd
import pytest

from lib import InputError
from sentlab.core import record
from sentlab.evaluation.intervals import Estimate
from sentlab.lesson.run import Run
from sentlab.trials.experiment import Experiments
from sentlab.trials.verdicts import Condition


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/stsb/default").mkdir(parents=True)
    pd.DataFrame({"sentence1": ["a"], "sentence2": ["b"], "score": [1]}).to_parquet(
        "data/stsb/default/test.parquet"
    )
    return str(tmp_path / "data")


@pytest.mark.parametrize(
    ("profile", "real", "offline", "layers", "name", "judged"),
    [
        ("laptop", True, False, None, "laptop", True),
        ("laptop", True, "false", "2", "laptop", True),  # as plain papermill passes them
        ("laptop", True, False, 4, "laptop_layers-4", True),
        ("laptop", False, False, None, "laptop_data-sample", False),
        ("laptop", True, True, None, "laptop_offline-true", False),
        ("quick", True, False, None, "quick_data-real", True),
        ("quick", False, False, None, "quick", False),
    ],
)
def test_the_folder_the_record_and_who_earns_verdicts(
    folder, tmp_path, profile, real, offline, layers, name, judged
):
    run = Run("lesson", profile, folder if real else "sample", offline)
    run.settings(layers=(layers, 1, 2, 12))
    run.data.pairs("stsb", "test")
    run.judge("S1", "a test", Condition("clear", Estimate(5, 4, 6)), Condition("not", Estimate(1, -1, 3)))
    run.finish()
    result = record.read(tmp_path / "papermill_runs" / name / "lesson.json")
    claims = [(c["id"], c["verdict"], c["effect"], c["interval"]) for c in result["claims"]]
    assert claims == ([("S1", "inconclusive", 1, [-1, 3])] if judged else [])
    fields = "format notebook profile parameters data versions hardware seconds peak_memory_mb metrics claims"
    assert set(result) > set(fields.split()) and str(tmp_path) not in json.dumps(result)


def test_sections_and_sizes_are_checked(folder):
    run = Run("lesson", "quick", None, False)
    assert run.experiments("main,c", ["a"], ["b", "c"]) == {"a", "c"}
    with pytest.raises(InputError, match="Did you mean 'pooling'"):
        run.experiments(["poling"], ["pooling"], [])
    with pytest.raises(InputError, match="seeds must be at least 1"):
        run.settings(seeds=(0, 1, 1, 10))


def test_a_missing_optional_set_is_noted(folder):
    run = Run("lesson", "laptop", folder, False)
    assert run.has("stsb", "test") and not run.has("bws", "train")
    assert len(run.notes) == 1 and "bws/default/train.parquet" in run.notes[0] and not run.data.used


def test_a_replay_has_the_sets_of_its_reference(folder):
    run = Run("04_augsbert_domains", "reference", None, True)
    assert run.replay and run.has("askubuntu", "train") and not run.has("superuser", "train")


@pytest.mark.parametrize(("low", "verdict"), [(1, "reproduced"), (-1, "inconclusive"), (-9, "inconclusive")])
def test_an_unfair_test_decides_nothing(folder, low, verdict):
    run = Run("lesson", "laptop", folder, False)
    fair = Condition("the rival works", Estimate(low + 1, low, low + 2))
    run.judge("S5", "a test", Condition("ahead", Estimate(5, 4, 6)), provided=fair)
    assert run.claims["S5"]["verdict"] == verdict


def test_a_note_on_missing_trials_goes_once_they_are_run(folder, monkeypatch):
    monkeypatch.setattr(Experiments, "run", lambda self, name, *_, train, **__: train or self.note(name))
    run = Run("lesson", "quick", None, False)
    for name, train in (("a", False), ("b", False), ("b", False), ("a", True)):
        run.trials(name, print, {}, train=train)
    assert run.notes == ["b"]


def test_gpu_takes_its_own_size_or_else_laptops_and_says_if_it_has_none(folder):
    run = Run("lesson", "gpu", folder, False)
    size = run.settings(seeds=(None, 1, 3, 10, 5), layers=(None, 2, 6, 12))
    assert (size.seeds, size.layers, run.notes) == (5, 6, [])
    assert run.settings(layers=(None, 2, 6, 12)).layers == 6 and "takes laptop's" in run.notes[0]
