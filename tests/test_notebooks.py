import re
import runpy
from pathlib import Path

import comparisons
import nbformat
import numpy as np
import pytest
import torch

from sentlab.cli.main import main
from sentlab.core import record
from sentlab.core.claims import CLAIMS
from sentlab.core.notebooks import lessons
from sentlab.lesson.exercises import checks, feedback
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
    scores = {"Quora/Sprint": (adapted + 1, 5), "Sprint/Quora": (adapted - 1, 5)}
    metrics = {
        f"average_precision/{route}/{arm}": score
        for route, pair in scores.items()
        for arm, score in zip(("adapted", "source only"), pair, strict=True)
    }
    effects = {"A10": {"adapted − source only": effect}, "A11": {"gain out of Quora − gain into it": 2}}
    found = comparisons.faults({"notebook": "04", "parameters": {}, "metrics": metrics, "effects": effects})
    assert [fault in line for line in found] == ([True] if fault else [])


def test_every_check_belongs_to_an_exercise():
    sources = "".join(lesson.read_text(encoding="utf-8") for lesson in LESSONS)
    assert sorted(re.findall(r'"check\((\w+)\)', sources)) == sorted(checks())


@each_lesson
def test_every_exercise_has_a_solution_that_passes(lesson):
    cells = [cell for cell in nbformat.read(lesson, 4).cells if "exercise" in cell.metadata.get("tags", [])]
    solutions = runpy.run_path(str(lesson.parent / "solutions" / f"{lesson.stem}.py"))
    assert len(cells) >= 3
    for cell in cells:
        assert feedback(solutions[re.search(r"^def (\w+)", cell.source, re.MULTILINE)[1]]) == "Correct."


def cosines(u, v):
    return torch.cosine_similarity(u[:, None], v[None], dim=2)


def argmax(matrix):
    return divmod(int(matrix.argmax()), len(matrix))


@pytest.mark.parametrize(
    ("name", "answer", "advice"),
    [
        ("masked_max", lambda s, m: s.amax(1), "changes when I add padding"),
        ("masked_max", lambda s, m: s.mean(0), "shape"),
        ("masked_max", lambda s, m: None, "returns nothing"),
        ("masked_max", lambda s, m: s.average(), "raised AttributeError"),
        ("masked_max", lambda s, m: (s * m[..., None]).amax(1), "zero beats"),
        ("closest_pair", lambda x: argmax(x @ x.T), "with itself"),
        ("closest_pair", lambda x: argmax((x @ x.T).fill_diagonal_(-9)), "Normalise"),
        ("closest_pair", lambda x: 7, "two indices"),
        ("padding_share", lambda n, size: 1 - sum(n) / (max(n) * len(n)), "its own longest"),
        ("triplet_accuracy", lambda a, p, n: ((a - p).norm(dim=1) < (a - n).norm(dim=1)).sum(), "share"),
        ("hardest_negatives", lambda u, v: cosines(u, v).argmax(1), "right partners"),
        ("hardest_negatives", lambda u, v: (u @ v.T).fill_diagonal_(-99).argmax(1), "Normalise"),
        ("hardest_negatives", lambda u, v: cosines(u, v).fill_diagonal_(9).argmin(1), "easiest"),
        ("hardest_negatives", lambda u, v: cosines(u, v).fill_diagonal_(0).argmax(1), "a zero"),
        ("in_batch_loss", lambda u, v, s: -cosines(u, v).log_softmax(1).diag().mean(), "scale"),
        ("in_batch_loss", lambda u, v, s: -(s * cosines(u, v)).log_softmax(0).diag().mean(), "columns"),
        ("in_batch_loss", lambda u, v, s: -(s * u @ v.T).log_softmax(1).diag().mean(), "dot products"),
        ("negatives_to_keep", lambda gold, silver: 3 * (silver >= 0.5).sum(), "only five"),
        ("best_of", lambda early, final, size: final[early.argmax()], "within each set"),
        ("leaking_pairs", lambda train, test: [i for i, p in enumerate(test) if p in train], "whole pairs"),
        ("remove_means", lambda x, languages: x - x.mean(0), "Each has its own"),
        ("agreed_pairs", lambda scores: list(enumerate(scores.argmax(1))), "prefers source 0"),
        ("constant_loss", lambda share: -share * np.log(share), "original tokens too"),
        ("mean_span", lambda longest: (1 + longest) / 2, "short spans"),
    ],
)
def test_wrong_answers_are_told_what_is_wrong(name, answer, advice):
    answer.__name__ = name
    assert advice in feedback(answer)
