"""All that lessons 07 and 08 use of their study."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from sentlab.lesson.form import LessonRun
from sentlab.studies.funnel import ablations, claims, collapse, conversion, costs, diagrams, heads, plots
from sentlab.studies.funnel.budget import Budget
from sentlab.studies.funnel.layouts import Layouts
from sentlab.studies.funnel.news import News, word_vocabulary
from sentlab.studies.funnel.outlines import LESSONS
from sentlab.studies.funnel.typed import typed_gaps, typed_layouts

__all__ = [
    "ablations",
    "collapse",
    "conversion",
    "costs",
    "diagrams",
    "heads",
    "plots",
    "typed_gaps",
    "typed_layouts",
    "word_vocabulary",
]

JUDGES = costs.JUDGES | ablations.JUDGES
SEEDS_SEEN = 13  # lesson 08's claims were judged before with the seeds below this, and its pilots used them


def start(lesson: str, variables: Mapping[str, Any]) -> LessonRun:
    run = LessonRun(lesson, variables, LESSONS[lesson], JUDGES)
    run.say_what_was_found(claims.FOUND[lesson])
    return run


def design(run: LessonRun) -> tuple[News, Budget, Layouts]:
    """Lesson 08's text, its scale of training, and its layouts."""
    size, as_published = run.size, run.profile == "paper"
    counts = size.texts, size.task_examples, size.tuning_seeds, size.test_examples
    news = News(*counts, size.length, size.vocabulary, as_published)
    return news, Budget.of(size, as_published), Layouts(size.depth)


def seeds(run: LessonRun) -> SimpleNamespace:
    """Fresh ones: the `usual` number, at least as many for the `baseline`, and a `few` for side studies."""
    size = run.size
    counts = {
        "usual": size.seeds,
        "baseline": max(size.seeds, size.baseline_seeds),
        "few": min(size.seeds, size.side_seeds),
    }
    return SimpleNamespace(**{name: range(SEEDS_SEEN, SEEDS_SEEN + n) for name, n in counts.items()})
