"""All that lesson 09 uses of its study."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lib.errors import InputError
from sentlab.core.profiles import REFERENCE
from sentlab.evaluation.intervals import Estimate
from sentlab.evaluation.pool import recall
from sentlab.lesson import plots, show
from sentlab.lesson.form import LessonRun
from sentlab.studies.your_pairs import diagrams
from sentlab.studies.your_pairs.outlines import LESSONS
from sentlab.studies.your_pairs.own_file import audit, improve
from sentlab.studies.your_pairs.tasks import Exam, Medical, hard_negatives, student
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial
from sentlab.trials.verdicts import FEWEST_SEEDS
from sentlab.workbench import STUDENT, TEACHER

__all__ = ["Exam", "Medical", "audit", "diagrams", "hard_negatives", "improve", "student"]

FOUND = (
    "On two public files of 2,000 pairs, a minute of training takes a ready-made encoder from "
    "{answers/untuned/MRR:.1f} to {answers/in-batch/MRR:.1f} at finding answers, and from "
    "{gold/untuned:.1f} to {gold/ranking loss:.1f} at telling duplicates from look-alikes."
)


def start(lesson: str, variables: Mapping[str, Any]) -> LessonRun:
    """A reader's file gets real models and a live run, and takes the place of the experiments."""
    instead = {}
    if variables.get("pairs"):
        usual = TEACHER if "silver" in str(variables.get("experiments")) else ""
        instead = {"model": variables.get("model") or STUDENT, "teacher": variables.get("teacher") or usual}
        if variables.get("profile") == REFERENCE:
            instead["profile"] = "laptop"
        instead["data"] = "sample"  # which is never read
    run = LessonRun(lesson, variables, LESSONS[lesson], {}, **instead)
    if run.size.pairs:
        run.leave_out(*run.sections)
    elif run.size.save_to and run.replay:
        raise InputError("save_to needs a model to save. Set pairs to your file too.")
    run.say_what_was_found(FOUND)
    return run


def score_untuned(trial: Trial, task: Exam | Medical, model: str | None) -> None:
    task.score(trial, student(trial, model) if model else None)


def baselines(run: LessonRun, name: str, task: Exam | Medical) -> Results:
    """The task's count of shared words, and the model before any training."""
    cheap = "BM25" if isinstance(task, Exam) else "TF-IDF"
    arms = {cheap: {"task": task, "model": None}, "untuned": {"task": task, "model": run.size.model}}
    return run.trials(f"{name}-baselines", score_untuned, arms)


def _tell(run: LessonRun, name: str, gain: Estimate, unit: str) -> None:
    run.log(f"gain/{name}", {"value": gain.value, "low": gain.low, "high": gain.high})
    if run.uses_stand_ins or (gain.seeds or 0) < FEWEST_SEEDS:
        verdict = "no verdict, which needs real data, a real model and three seeds"
    elif gain.low > 0:
        verdict = "a gain"
    elif gain.high < 0:
        verdict = "a loss"
    else:
        verdict = "no measurable gain"
    show.say(f"**{name}: {gain}** points of {unit}, so **{verdict}**.")


def _estimates(found: Results) -> dict[str, Estimate]:
    return {arm: found[arm].estimate() for arm in found}


def found_answers(run: LessonRun, untuned: Results, tuned: Results) -> None:
    found, table = untuned | tuned, {}
    asked, answers = found["untuned"].runs.shape[1], found.logged("untuned", "answers")[0]
    caption = f"{asked:,} held-out questions, each of which searches {answers:,.0f} answers."
    run.figure("answers", plots.scores(_estimates(found), "Finding the answer", "MRR × 100"), caption)
    for arm in found:
        ranks, decoys = found.logged(arm, "ranks").transpose(1, 0, 2)
        table[arm] = {"MRR": found[arm].score, **{f"recall@{k}": recall(ranks, k) for k in (1, 10)}}
        table[arm]["MRR of a decoy"] = 100 * (1 / decoys).mean()
        run.log(f"answers/{arm}", table[arm])
    show.table(pd.DataFrame(table).T)
    _tell(run, "in-batch − untuned", found["in-batch"] - found["untuned"], "MRR")


def with_hard_negatives(run: LessonRun, untuned: Results, tuned: Results, hard: Results) -> None:
    found = untuned | tuned | hard
    share = found.logged("hard negatives", "share with a negative").mean()
    figure = plots.scores(_estimates(found), "With and without hard negatives", "MRR × 100")
    caption = f"The same questions and answers. The teacher passed a negative for {share:.0%} of the pairs."
    run.figure("negatives", figure, caption)
    _tell(run, "hard negatives − in-batch", found["hard negatives"] - found["in-batch"], "MRR")


def ordered_pairs(run: LessonRun, untuned: Results, tuned: Results) -> None:
    found, unit = untuned | tuned, "average precision"
    run.log("gold", {arm: found[arm].score for arm in found})
    figure = plots.scores(_estimates(found), "Telling the same question from a look-alike", f"{unit} × 100")
    caption = (
        f"{len(found['untuned'].groups):,} held-out pairs. The verdict comes from the paired difference."
    )
    run.figure("labels", figure, caption)
    _tell(run, "ranking loss − untuned", found["ranking loss"] - found["untuned"], unit)
