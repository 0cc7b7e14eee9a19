"""The figures and verdicts of lesson 08's pretrained models."""

from functools import partial

import pandas as pd

from lib.funnel import Layout, cost
from sentlab.evaluation.intervals import Arm, Estimate, Paired
from sentlab.lesson import plots, show
from sentlab.lesson.form import Judge, LessonRun
from sentlab.studies.funnel import ablation_plots, claims, tables
from sentlab.studies.funnel.layouts import Layouts
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

BASELINE, SCRATCH, NO_SKIP = "baseline", "no pretraining", "no skip connection"
PLAIN = "no skip dropout"  # the paper's own Funnel, and so the one that meets a flat model
LOSS = "held-out loss"
BARS = {  # the arms that the baseline must beat. With −1, it need only be no worse.
    "F4": {"max pooling": -1, "top-attention": 0},
    "F5": {"no separate [CLS]": 0},
    "F6": {"no pool-query-only": 0},
    "F7": {"absolute positions": 0},
    "F8": {"two blocks": -1, "four blocks": 0},
    "F9": {"shared layers": 0},
}


def _scale(run: LessonRun) -> str:
    size = run.size
    labels = f"{size.task_examples:,}" if size.task_examples else "all the"
    model = f"{Layouts(size.depth).baseline}H{size.width}"
    return f"AG News's topics from {labels} labels; {model}, pretrained for {size.updates:,} updates"


def _loss(found: Results, arm: str) -> Arm:
    return Arm(found.logged(arm, LOSS) / 100)  # an Arm multiplies by 100


def _log(run: LessonRun, found: Results) -> pd.DataFrame:
    rows = {}
    for arm in found:
        rows[arm] = {"accuracy": found[arm].score, "seeds": len(found[arm].scores)}
        if LOSS in found.logs(arm):
            rows[arm][LOSS] = _loss(found, arm).score
        run.log(arm, rows[arm])
    return pd.DataFrame(rows).T.astype({"seeds": int})


def _lead(arm: Arm, rival: Arm) -> Estimate:
    """Seed by seed, unless a reader has given one of them more seeds."""
    return Paired(arm, rival).estimate() if len(arm.scores) == len(rival.scores) else arm - rival


def _helps(found: Results, arm: str = BASELINE) -> Condition:
    return Condition(f"{arm} − {SCRATCH}", found[arm] - found[SCRATCH])


def what_pretraining_adds(run: LessonRun, found: Results) -> None:
    _log(run, found)
    figure = plots.scores(found.estimates(), "What pretraining adds", "accuracy (%)")
    run.figure("pretraining", figure, f"{_scale(run)}.")
    show.say(f"Pretraining changes the accuracy by **{_helps(found).effect}** points.")
    run.discuss("pretraining")


def against_flops(run: LessonRun, found: Results) -> None:
    """Other budgets are named by their layouts."""
    layouts = Layouts(run.size.depth)
    names = {PLAIN: layouts.baseline, "flat": layouts.flat} | {x: x for x in layouts.budgets}
    _log(run, found)
    ours = {
        name: (cost.linear_flops(Layout.named(f"{name}H{run.size.width}")), found[arm].estimate())
        for arm, name in names.items()
        if arm in found
    }
    papers = {}
    for name, score in claims.GLUE.items():
        layout = Layout.named(name)
        papers[name] = cost.linear_flops(layout) * (layout.width / 768) ** 2, score
    aided = (
        cost.linear_flops(Layout.named(f"{layouts.baseline}H{run.size.width}")),
        found[BASELINE].estimate(),
    )
    caption = f"Ours: {_scale(run)}, and the other layouts likewise. The decoder is not counted."
    run.figure("flops", ablation_plots.against_flops(ours, papers, aided), caption)


def _beats_flat(run: LessonRun, found: Results) -> None:
    lead = Condition("Funnel − flat", _lead(found[PLAIN], found["flat"]))
    run.judge("F3", f"{_scale(run)}, with no skip dropout", lead, provided=_helps(found, PLAIN))


def one_change(run: LessonRun, baseline: Results, changed: Results) -> None:
    found = baseline | changed
    figure = ablation_plots.gaps(
        {arm: _lead(found[arm], found[BASELINE]) for arm in changed},
        {arm: _lead(_loss(found, arm), _loss(found, BASELINE)) for arm in changed},
        claims.FUNNEL_GAPS,
    )
    run.figure("ablations", figure, f"{_scale(run)}.")
    show.folded(_log(run, found), "Each arm's scores")
    tables.table_6(run, found, _scale(run))
    run.discuss("ablations")


def in_table_1(run: LessonRun, found: Results) -> None:
    tables.table_1(run, found, _scale(run))


def _beats(claim: str, run: LessonRun, found: Results) -> None:
    bars = BARS[claim]
    if all(arm in found for arm in bars):
        gaps = (Condition(f"{BASELINE} − {x}", _lead(found[BASELINE], found[x]), bars[x]) for x in bars)
        run.judge(claim, _scale(run), *gaps, provided=_helps(found))


def _needs_the_skip(run: LessonRun, found: Results) -> None:
    watched = [arm for arm in found if arm != SCRATCH]
    figure = ablation_plots.collapse(found.curves, watched)
    run.figure("collapse", figure, "A line for each seed. The loss is a moving mean.")
    show.table(_log(run, found))
    run.judge(
        "F10",
        f"held-out loss of {_scale(run).partition('; ')[2]}",
        Condition("nats: without the skip − with it", _loss(found, NO_SKIP) - _loss(found, BASELINE)),
        provided=Condition("nats: no pretraining − baseline", _loss(found, SCRATCH) - _loss(found, BASELINE)),
    )


def _under_electra(run: LessonRun, found: Results) -> None:
    funnel, flat = "Funnel, ELECTRA", "flat, ELECTRA"
    _log(run, found)
    figure = plots.scores(found.estimates(), "Pretraining by ELECTRA", "accuracy (%)")
    run.figure("electra", figure, f"{_scale(run)}. The baseline is pretrained by MLM.")
    tables.table_2(run, found, _scale(run))
    gap = Condition("Funnel − flat", _lead(found[funnel], found[flat]))
    run.judge("F11", _scale(run), gap, provided=_helps(found, funnel))


JUDGES: dict[str, Judge] = {claim: partial(_beats, claim) for claim in BARS}
JUDGES |= {"F3": _beats_flat, "F10": _needs_the_skip, "F11": _under_electra}
