"""In words, the scale at which lesson 02's results were reached."""

from sentlab.lesson.form import LessonRun
from sentlab.trials.results import Results


def depth(run: LessonRun) -> str:
    return f"{run.size.layers} layers, the top {min(run.size.layers, run.size.trained_layers)} trained"


def nli_scale(run: LessonRun, found: Results, arm: str) -> str:
    return f"{found.logged(arm, 'NLI pairs')[0]:,.0f} NLI pairs, {depth(run)}"


def stsb_scale(run: LessonRun, found: Results) -> str:
    return f"STSb test, {found.logged('bi-encoder', 'pairs')[0]:,.0f} training pairs, {depth(run)}"


def seeds(found: Results, arm: str) -> str:
    count = len(found[arm].scores)
    return "one seed" if count == 1 else f"the mean of {count} seeds"
