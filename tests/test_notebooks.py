from pathlib import Path

import comparisons
import nbformat
import pytest

from sentlab.cli.main import main
from sentlab.core import record
from sentlab.core.claims import CLAIMS
from sentlab.core.notebooks import lessons
from sentlab.lesson.show import DIFFERS
from sentlab.runner.parameters import declared

ROOT = Path(__file__).parents[1]
LESSONS = list(lessons().values())
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


@each_lesson
def test_sources_have_no_outputs_and_literal_parameters(lesson):
    assert not any(cell.get("outputs") for cell in nbformat.read(lesson, 4).cells)
    assert {"profile", "data", "offline", "experiments"} <= set(declared(lesson))


@pytest.mark.slow
@each_lesson
def test_runs_offline_with_the_exercises_unsolved(lesson, tmp_path):
    number = lesson.stem[:2]
    assert (
        main(
            [
                "run",
                number,
                "--profile",
                "quick",
                "--offline",
                "--out",
                str(tmp_path),
                *comparisons.FLAGS.get(number, []),
            ]
        )
        == 0
    )
    (path,) = tmp_path.glob("papermill_runs/*/*.json")
    result, executed = record.read(path), path.with_suffix(".ipynb").read_text(encoding="utf-8")
    assert result["metrics"] and result["claims"] == [] and list(tmp_path.glob("figures/*/*.png"))
    assert executed.count("Not attempted yet.") >= 3
    assert "The same as the library's" in executed and DIFFERS not in executed
    assert str(tmp_path) not in executed and str(ROOT) not in executed
    assert comparisons.faults(result) == []
    assert set(result["effects"]) == set(comparisons.JUDGED[number])


def test_every_claim_belongs_to_one_lesson():
    assert sorted(claim for lesson in LESSONS for claim in comparisons.JUDGED[lesson.stem[:2]]) == sorted(
        CLAIMS
    )


@pytest.mark.parametrize(
    ("adapted", "effect", "fault"),
    [(7, 2, None), (7, -2, "but the scores give 2.0000"), (5, 0, "the arms tie")],
)
def test_a_swapped_or_tied_comparison_is_a_fault(adapted, effect, fault):
    scores = {"Quora/Sprint": (adapted + 1, 5, 1), "Sprint/Quora": (adapted - 1, 5, 1)}
    metrics = {
        f"average_precision/{route}/{arm}": score
        for route, pair in scores.items()
        for arm, score in zip(("adapted", "source only", "source silver"), pair, strict=True)
    }
    effects = {"A10": {"adapted − source only": effect, "adapted − source silver": adapted - 1}}
    effects["A11"] = {"Sprint: gain out of Quora − gain into it": 2}
    found = comparisons.faults({"notebook": "04", "parameters": {}, "metrics": metrics, "effects": effects})
    assert [fault in line for line in found] == ([True] if fault else [])
