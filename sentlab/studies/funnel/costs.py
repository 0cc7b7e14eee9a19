"""The figures and verdicts of lesson 07's costs."""

from collections.abc import Callable
from statistics import geometric_mean

import pandas as pd

from lib.funnel import Layout
from sentlab.evaluation.intervals import Estimate, ratio
from sentlab.lesson.form import LessonRun
from sentlab.studies.funnel import claims, plots, tables
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

LOGGED = {
    "FLOPs, the paper's rule": "rule",
    "FLOPs, counted": "counted",
    "activations, measured": "activations",
}


def as_published(run: LessonRun, measures: dict[str, Callable[[Layout], float]]) -> None:
    """F1: each layout of the paper's Table 1, as a share of the flat model beside it."""
    rows = {}
    for name, (flat, flops, weights) in claims.FUNNEL_TABLE_1.items():
        rows[name] = {"against": flat, "the paper's FLOPs": flops, "the paper's parameters": weights}
        rows[name] |= {
            kind: of(Layout.named(name)) / of(Layout.named(str(flat))) for kind, of in measures.items()
        }
    table, conditions = pd.DataFrame(rows).T, []
    tables.costs(run, table)
    for kind in ("FLOPs", "parameters"):
        run.log(kind, table[kind].to_dict())
        gap = (table[kind] - table[f"the paper's {kind}"]).abs().max()  # arithmetic: nothing to resample
        conditions.append(
            Condition(f"{kind}: minus the largest gap", Estimate(-gap, -gap, -gap), above=-0.03)
        )
    run.judge("F1", "the six layouts of the paper's Table 1", *conditions)


def lengths(run: LessonRun) -> dict[str, dict[str, int]]:
    """The arms of the timing."""
    return {f"{n} tokens": {"length": n} for n in ((32, 64) if run.profile == "quick" else (128, 256, 512))}


def _on_the_clock(run: LessonRun, timed: Results) -> None:
    size, seconds, rows = run.size, {int(arm.split()[0]): timed.seconds(arm) for arm in timed}, {}
    for length, taken in seconds.items():
        for name in taken:
            logged = {kind: timed.logged(f"{length} tokens", f"{name}: {x}")[0] for kind, x in LOGGED.items()}
            rows[name, length] = logged | {"time, measured": taken[name].median()}
    table = pd.DataFrame(rows).T
    table = table.div(table.loc["L12"], level=1)
    for (name, length), row in table.iterrows():
        run.log(f"against L12/{name}/{length}", row.to_dict())
    caption = f"Width {size.width}. A time is the median of {size.rounds} rounds, and its trend may be noise."
    run.figure("costs", plots.costs(table), caption)
    tables.times(run, seconds, size.width)
    total = pd.concat(seconds).groupby(level=1).sum()
    run.log("seconds", {name: geometric_mean(total[name]) for name in total})
    run.judge(
        "F2",
        f"width {size.width}, lengths {min(seconds)} to {max(seconds)}, {size.tokens:,} tokens a batch",
        Condition("time: L12 ÷ B4-4-4", ratio(total["L12"], total["B4-4-4"]), above=1),
        Condition("time: L12 ÷ B6-6-6", ratio(total["L12"], total["B6-6-6"]), above=0.95),
        timing=True,
    )


JUDGES = {"F2": _on_the_clock}
