"""The figures of lesson 08's pretrained models, drawn from their evidence."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sentlab.evaluation.intervals import Arm, Estimate
from sentlab.lesson.plots import BLUE, PAPER, facets, legend_below, palette, score_rows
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


def tasks(arms: Mapping[str, Mapping[str, Arm]]) -> Figure:
    """A panel for each task (the outer keys), and a row for each arm."""
    names = list(next(iter(arms.values())))
    figure, panels = plt.subplots(1, len(arms), figsize=(9, 1.7 + 0.45 * len(names)), sharey=True)
    for axes, (task, some) in zip(panels, arms.items(), strict=True):
        legend = score_rows(
            axes, {name: arm.estimate() for name, arm in some.items()}, "accuracy (%)", {}, names
        )
        axes.set_title(task)
    figure.suptitle("What pretraining adds")
    figure.legend(handles=legend, loc="outside lower center", ncols=2)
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


def each_seed(curves: pd.DataFrame, loss: str) -> Figure:
    """A panel for each arm, and a line for each seed's loss."""
    lines = {"x": "update", "y": "value", "units": "seed", "estimator": None, "color": BLUE, "alpha": 0.7}
    grid = facets(_smoothed(curves, 40), (9.5, 2.9), kind="line", col="arm", **lines)
    return grid.set_axis_labels("update", loss).figure
