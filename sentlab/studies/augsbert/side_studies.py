"""Lesson 03's claims on the two kinds of encoder: which learns more, and what a seed is worth."""

from pathlib import Path

from sentlab.evaluation.intervals import Paired, spread_ratio
from sentlab.lesson.form import LessonRun
from sentlab.studies.augsbert import sampling_plots
from sentlab.studies.augsbert.sampling import POINTS, depth, scores_by_task
from sentlab.studies.augsbert.selection import Gain
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

KINDS = BI, CROSS = "bi-encoder", "cross-encoder"


def cross_is_ahead(run: LessonRun, found: Results) -> None:
    scores = scores_by_task(found)
    model = Path(run.size.whole_backbone).name
    scale = f"{', '.join(scores)}; {run.size.whole_pairs:,} gold pairs; all of {model} trained"
    estimates = {task: {name: arm.estimate() for name, arm in arms.items()} for task, arms in scores.items()}
    run.figure("kinds", sampling_plots.by_task(estimates, POINTS), f"{scale}. Each panel has its own scale.")
    for task, arms in scores.items():
        run.log(f"kinds/{task}", {name: arm.score for name, arm in arms.items()})
    leads = {task: Paired(arms[CROSS], arms[BI]).estimate() for task, arms in scores.items()}
    run.judge("A1", scale, *(Condition(f"{task}: {CROSS} − {BI}", lead) for task, lead in leads.items()))


def _choices(found: Results) -> tuple[dict[str, list[float]], dict[str, Gain]]:
    """Each kind's dev scores at 20% of training, and what choosing by them gains."""
    first = found.curves.query("kind == 'curve' and update > 0").groupby(["arm", "seed"])["value"].first()
    early = {kind: first[kind].tolist() for kind in KINDS}
    return early, {kind: Gain(found[kind], early[kind]) for kind in KINDS}


def _scale(run: LessonRun) -> str:
    return f"STSb; {run.size.seed_pairs:,} gold pairs; {depth(run)}"


def choosing_pays(run: LessonRun, found: Results) -> None:
    early, gains = _choices(found)
    figure = sampling_plots.early_against_final(
        {x: (early[x], found[x].scores.tolist()) for x in KINDS}, "points"
    )
    run.figure("seeds", figure, f"{_scale(run)}. A dot is a seed, and the ring marks the best start of all.")
    for kind in KINDS:
        arm = found[kind]
        run.log(
            f"seeds/{kind}",
            {"chosen": arm.score + gains[kind].score, "mean": arm.score, "spread": arm.spread or 0},
        )
    run.judge("A8", _scale(run), *(Condition(f"{x}: chosen − mean", gains[x].estimate()) for x in KINDS))


def bi_encoders_vary_more(run: LessonRun, found: Results) -> None:
    _, gains = _choices(found)
    run.judge(
        "A9",
        _scale(run),
        Condition(f"spread: {BI} ÷ {CROSS}", spread_ratio(found[BI], found[CROSS]), above=1),
        Condition(f"gain from choosing: {BI} − {CROSS}", gains[BI] - gains[CROSS]),
    )


JUDGES = {"A1": cross_is_ahead, "A8": choosing_pays, "A9": bi_encoders_vary_more}
