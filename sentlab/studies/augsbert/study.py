"""All that lessons 03 and 04 use of their study."""

from collections.abc import Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import pandas as pd

from lib.engine.training import Recipe
from lib.errors import InputError
from sentlab.core.kinds import one_of
from sentlab.core.profiles import REFERENCE
from sentlab.data.models import BERT, MS_MARCO
from sentlab.lesson.form import LessonRun
from sentlab.studies.augsbert import (
    adaptation,
    claims,
    diagrams,
    domain_plots,
    earlier_attempt,
    sampling,
    side_studies,
    splits,
    tables,
)
from sentlab.studies.augsbert.learners import Learner
from sentlab.studies.augsbert.outlines import LESSONS, SAMPLERS
from sentlab.studies.augsbert.tasks import Domains, InDomain
from sentlab.studies.augsbert.typed import typed_matches, typed_questions
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial

__all__ = [
    "adaptation",
    "diagrams",
    "domain_plots",
    "earlier_attempt",
    "sampling",
    "side_studies",
    "tables",
    "typed_matches",
    "typed_questions",
]

Arms = Mapping[str, Mapping[str, Any]]
Tasks = dict[str, InDomain]  # by their titles
JUDGES = sampling.JUDGES | side_studies.JUDGES | adaptation.JUDGES
SEEDS_SEEN = 7  # the samplers were judged before with the seeds below this


def start(lesson: str, variables: Mapping[str, Any]) -> LessonRun:
    backbone, cut = variables.get("backbone"), BERT if variables.get("teacher_layers") else None
    instead = {
        "teacher_model": variables.get("teacher_model") or backbone or cut,
        "whole_backbone": variables.get("whole_backbone") or backbone,
    }
    run = LessonRun(lesson, variables, LESSONS[lesson], JUDGES, **instead)
    if not _is_laptop(run):  # whose earlier attempt it was
        run.leave_out("earlier")
    run.say_what_was_found(claims.FOUND[lesson])
    return run


def _is_laptop(run: LessonRun) -> bool:
    return run.profile in ("laptop", REFERENCE) and not run.uses_stand_ins


def comment(run: LessonRun, heading: str) -> None:
    """A passage on Build it, which holds for the usual teacher."""
    run.discuss(heading, when=run.real_models and run.size.teacher_model == MS_MARCO)


def learners(size: SimpleNamespace, teacher_epochs: float, student_epochs: float) -> tuple[Learner, Learner]:
    """The teacher and the student. Each keeps its last weights."""
    recipe = Recipe(batch_size=size.batch_size, dropout=size.dropout, keep_best=False)
    teaching = replace(recipe, epochs=teacher_epochs, learning_rate=size.teacher_rate)
    learning = replace(recipe, epochs=student_epochs, learning_rate=size.student_rate, evaluations=4)
    return (
        Learner(size.teacher_model, teaching, size.teacher_layers or None),
        Learner(size.backbone, learning, size.student_layers, size.student_layers - size.trained_layers),
    )


def _on(run: LessonRun, design: InDomain, names: tuple[str, ...]) -> Tasks:
    at_hand = [name for name in names if not name.startswith("bws") or run.has("bws", "train")]
    return {splits.TITLES[name]: design.on(name) for name in at_hand}


def tasks(run: LessonRun) -> Tasks:
    """Lesson 03's. Their sizes were chosen on dev pairs."""
    size, groups = run.size, {"main": splits.MAIN, "all": splits.MAIN + splits.OTHERS}
    teacher, student = learners(size, size.teacher_epochs, size.student_epochs)
    design = InDomain(
        "", teacher, student, size.gold_pairs, size.gold_copies, size.k, size.dev_pairs, size.test_pairs
    )
    chosen = one_of(size.task, [*groups, *splits.TITLES], "task")
    if not (found := _on(run, design, groups.get(chosen, (chosen,)))):
        raise InputError(run.notes[-1])
    return found


def earlier_tasks(run: LessonRun) -> Tasks:
    return _on(run, earlier_attempt.DESIGN, earlier_attempt.TASKS if "earlier" in run.sections else ("stsb",))


def trained_whole(run: LessonRun, tasks: Tasks) -> Tasks:
    """For A1: one backbone and one recipe for both kinds, with nothing frozen. Its main tasks are its own."""
    size = run.size
    if size.task == "main":
        tasks = _on(run, next(iter(tasks.values())), ("captions", "questions"))
    recipe = Recipe(3, learning_rate=size.whole_rate, dropout=size.dropout, keep_best=False)
    whole = Learner(size.whole_backbone, recipe)
    changes = {"teacher": whole, "student": whole, "gold_pairs": size.whole_pairs, "gold_copies": 1}
    return {title: replace(task, **changes).on(task.name) for title, task in tasks.items()}


def for_seeds(run: LessonRun) -> InDomain:
    """For A8 and A9: only the seed varies. Under laptop, this is still the earlier attempt's design."""
    size, design = run.size, earlier_attempt.DESIGN
    _, student = learners(size, 1, size.student_epochs)
    if _is_laptop(run):
        student = replace(student, recipe=design.student.recipe)
    recipe = replace(student.recipe, evaluations=5, head_factor=size.head_factor)
    return replace(
        design,
        student=replace(student, recipe=recipe),
        teacher=replace(student, recipe=replace(recipe, learning_rate=size.cross_rate)),
        gold_pairs=size.seed_pairs,
        dev_pairs=size.dev_pairs,
        test_pairs=size.study_pairs,
    )


def _count(run: LessonRun) -> int:
    return int(max(run.size.seeds, run.size.baseline_seeds))


def fresh_seeds(run: LessonRun) -> range:
    return range(SEEDS_SEEN, SEEDS_SEEN + _count(run))


def whole_seeds(run: LessonRun) -> range:
    """A1's trials are slow, so it takes three unless the reader has changed their number."""
    is_usual = _count(run) == LESSONS["03_augsbert_sampling"].sizes["seeds"].laptop
    return range(earlier_attempt.SEEDS, earlier_attempt.SEEDS + (3 if is_usual else _count(run)))


def chosen(run: LessonRun, samplers: Arms) -> Arms:
    """Without those that the parameter `experiments` leaves out. The section growth needs BM25."""
    wanted = run.sections | ({"bm25"} if "growth" in run.sections else set())
    unwanted = {arm for section, arm in SAMPLERS.items() if section not in wanted}
    return {arm: settings for arm, settings in samplers.items() if arm not in unwanted}


def count_words(trial: Trial, task: InDomain) -> None:
    task.score(trial)


def baselines(run: LessonRun, name: str, tasks: Tasks) -> Results:
    return run.trials(name, count_words, {"TF-IDF": {}}, over=tasks)


def log_silver(trial: Trial, scored: pd.DataFrame, kept: pd.DataFrame) -> None:
    trial.log("scored", scored.label)
    trial.log("kept", kept.index)


def with_other_gold(tasks: Tasks) -> Tasks:
    """The first task, with half its gold and with twice as much."""
    task = next(iter(tasks.values()))
    amounts = (max(8, task.gold_pairs // 2), 2 * task.gold_pairs)
    return {f"{amount} gold pairs": replace(task, gold_pairs=amount) for amount in amounts}


def domains(size: SimpleNamespace) -> Domains:
    return Domains(size.train_pairs, size.dev_pairs, size.test_pairs)


def routes(run: LessonRun) -> SimpleNamespace:
    """Lesson 04's arms: `each` route, and the targets of `every` domain and of the `sources` among them."""
    names = [name for name, where in splits.DOMAINS.items() if name == "Quora" or run.has(*where)]
    if len(names) < 2:
        raise InputError("Domain adaptation needs a second domain beside Quora. " + run.notes[-1])
    targets = {x: [y for y in names if y != x and (run.size.all_routes or "Quora" in (x, y))] for x in names}
    every = {name: {"source": name, "targets": targets[name]} for name in names}
    sources = [x for x in names if ("from_quora" if x == "Quora" else "from_others") in run.sections]
    return SimpleNamespace(
        each={f"{x} → {y}": {"source": x, "target": y} for x in sources for y in targets[x]},
        every=every,
        sources={name: every[name] for name in sources},
    )
