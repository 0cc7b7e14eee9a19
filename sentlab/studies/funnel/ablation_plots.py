"""The figures of lesson 08's pretrained models, drawn from their evidence."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sentlab.evaluation.intervals import Estimate
from sentlab.lesson.plots import BLUE, GREY, PAPER, legend_below, palette, score_rows, whiskers
from sentlab.trials.evidence import CURVE, LOSS


def gaps(
    accuracy: Mapping[str, Estimate], loss: Mapping[str, Estimate], paper: Mapping[str, float]
) -> Figure:
    """A row for each arm: how far it lies from the baseline, after fine-tuning and before."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 1.9 + 0.42 * len(accuracy)), sharey=True)
    legend = score_rows(left, accuracy, "difference in accuracy (points)", paper, list(accuracy))
    hundredths = {arm: Estimate(100 * x.value, 100 * x.low, 100 * x.high) for arm, x in loss.items()}
    score_rows(right, hundredths, "difference in held-out loss (hundredths of a nat)", {}, list(accuracy))
    left.set_title("After fine-tuning: left of the line is worse")
    right.set_title("After pretraining: right of the line is worse")
    figure.suptitle("Each change against the baseline, which is the line at zero")
    legend.append(Line2D([], [], label="the paper (GLUE)", **PAPER))
    figure.legend(handles=legend, loc="outside lower center", ncols=2)
    return figure


def against_flops(
    ours: Mapping[str, tuple[float, Estimate]],
    papers: Mapping[str, tuple[float, float]],
    aided: tuple[float, Estimate],
) -> Figure:
    """Each layout's cost and score, in the paper and here. A flat one's name begins with L."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 4))
    exact = {name: (flops, Estimate(score, score, score)) for name, (flops, score) in papers.items()}
    for axes, points in ((left, exact), (right, ours)):
        for letter, label, paint, drop in (("B", "Funnel", BLUE, 7), ("L", "flat", GREY, -13)):
            family = dict(sorted((x for x in points.items() if x[0][0] == letter), key=lambda x: x[1][0]))
            costs, scores = [flops for flops, _ in family.values()], [score for _, score in family.values()]
            whiskers(axes, costs, scores, fmt="o-", color=paint, capsize=3, label=label)
            for name, (flops, score) in family.items():
                rise = -8 if flops == costs[0] else drop  # the two cheapest Funnels lie close together
                side = {"ha": "right", "xytext": (-5, rise)} if letter == "B" else {"xytext": (5, drop)}
                axes.annotate(
                    name, (flops, score.value), textcoords="offset points", size=8, color=paint, **side
                )
        axes.margins(x=0.28, y=0.12)
        axes.grid()
    label = "Funnel with skip dropout (not the paper's)"
    whiskers(right, [aided[0]], [aided[1]], fmt="o", color=BLUE, mfc="white", capsize=3, label=label)
    left.set(title="The paper", xlabel="FLOPs, in full-length layers of width 768", ylabel="GLUE's average")
    right.set(title="Ours, with 95% intervals", xlabel="FLOPs, in full-length layers", ylabel="accuracy (%)")
    legend_below(figure, right, ncols=3)
    return figure


def _smoothed(curves: pd.DataFrame, parts: int) -> pd.DataFrame:
    """The losses, each as the mean of the last of so many parts of its run."""
    losses = curves[curves["kind"] == LOSS]
    window = max(1, int(losses["update"].max()) // parts)
    runs = losses.groupby(["arm", "seed"])["value"]
    return losses.assign(value=runs.transform(lambda run: run.rolling(window).mean()))


def collapse(curves: pd.DataFrame, arms: Sequence[str]) -> Figure:
    """The last block's varying share, beside the loss that gives no sign of it."""
    curves = curves[curves["arm"].isin(arms) & (curves["name"] == "pretraining")]
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), sharex=True)
    lines = {
        "x": "update",
        "y": "value",
        "hue": "arm",
        "units": "seed",
        "estimator": None,
        "alpha": 0.8,
        "hue_order": arms,
        "palette": palette(arms),
    }
    sns.lineplot(curves[curves["kind"] == CURVE], ax=left, **lines)
    sns.lineplot(_smoothed(curves, 20), ax=right, legend=False, **lines)
    left.set(ylabel="share of its energy that varies", ylim=(0, 1), title="The last block")
    right.set(ylabel="nats", title="Training loss")
    legend_below(figure, left, ncols=len(arms))
    return figure
