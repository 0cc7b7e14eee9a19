"""The figures of the lesson on sampling. Most have a panel for each task."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from sentlab.evaluation.intervals import Estimate
from sentlab.lesson.plots import GREY, INK, colour, facets, legend_below, score_rows, whiskers

Scores = Sequence[np.ndarray]  # an array for each seed
FEWEST_TO_DRAW = 10  # a handful of pairs would make bars as tall as a thousand do
BESIDE: dict[str, Any] = {"ha": "right", "va": "center", "bbox": {"color": "white", "pad": 1}}  # hides lines


def _with_seeds(
    axes: Axes,
    name: str,
    estimates: Mapping[Any, Estimate],
    beside: Callable[[float], float],
    label: str = "",
) -> None:
    whiskers(axes, estimates, estimates.values(), fmt="o-", color=colour(name), capsize=3, label=label)
    seeds = [(beside(place), score) for place, found in estimates.items() for score in found.per_seed]
    axes.plot(*np.reshape(seeds, (-1, 2)).T, ".", color=colour(name), alpha=0.6)


def _histogram(axes: Axes, name: str, silver: Scores, gold: Scores) -> None:
    shares = {"bins": 10, "binrange": (0, 1), "stat": "percent", "ax": axes}
    if len(scores := np.concatenate(silver)) >= FEWEST_TO_DRAW:
        sns.histplot(x=scores, color=colour(name), alpha=1, linewidth=0.5, **shares)
    sns.histplot(x=np.concatenate(gold), element="step", fill=False, color=INK, linewidth=1.2, **shares)
    axes.set(xticks=(0, 0.5, 1), xticklabels=("0", "0.5", "1"), xlabel="score", ylabel="", ylim=(0, 100))
    axes.set_title(f"{name}\n{len(scores) / len(silver):,.0f} pairs", size=10)


def pairs_and_gains(
    labels: Mapping[str, Mapping[str, Scores]], gains: Mapping[str, Mapping[str, Estimate]]
) -> Figure:
    """For each task, a column for each sampler: its scores under gold's outline, and below what it gains.

    The gains of arms with no silver pairs, such as the teacher, are drawn as lines across.
    """
    figure = plt.figure(figsize=(9, 4.3 * len(labels)))
    for part, task in zip(figure.subfigures(len(labels), squeeze=False).flat, labels, strict=True):
        samplers = [name for name in labels[task] if name != "gold"]
        grid = part.add_gridspec(2, max(1, len(samplers)), height_ratios=(1, 1.3))
        below = part.add_subplot(grid[1, :])
        for place, name in enumerate(samplers):
            _histogram(
                above := part.add_subplot(grid[0, place]), name, labels[task][name], labels[task]["gold"]
            )
            above.set_ylabel("" if place else "% of pairs")
            above.tick_params(labelleft=not place)
            if gain := gains[task].get(name):
                _with_seeds(below, name, {place: gain}, beside=lambda x: x + 0.1)
                text = f"{gain.value:+.1f}".replace("-", "−")
                below.annotate(text, (place, gain.value), (-8, 0), textcoords="offset points", **BESIDE)
        for name in (name for name in gains[task] if name not in samplers):
            below.axhline(
                gains[task][name].value, color=colour(name), linestyle="--", linewidth=1, label=name
            )
        below.axhline(0, color=INK, linewidth=0.8)
        below.set(xticks=range(len(samplers)), xticklabels=samplers, xlim=(-0.5, max(1, len(samplers)) - 0.5))
        below.set_ylabel("gain over gold only\n(points)")
        part.suptitle(task, weight="bold")
    lines = [line for line in below.lines if not str(line.get_label()).startswith("_")]
    marks = [Patch(color=GREY, label="silver pairs"), Line2D([], [], color=INK, label="gold pairs")]
    figure.legend(handles=[*marks, *lines], loc="outside lower center", ncols=4)
    return figure


def by_task(ours: Mapping[str, Mapping[str, Estimate]], unit: str) -> Figure:
    """A panel for each task, and in it a row for each arm."""
    arms, columns = list(next(iter(ours.values()))), min(3, len(ours))
    rows = math.ceil(len(ours) / columns)
    size = max(7, 1.5 + 2.9 * columns), 0.9 + rows * (0.9 + 0.38 * len(arms))
    figure, grid = plt.subplots(rows, columns, figsize=size, sharey=True, squeeze=False)
    for spare in grid.flat[len(ours) :]:
        spare.remove()
    for axes, (task, estimates) in zip(grid.flat, ours.items(), strict=False):
        legend = score_rows(axes, estimates, unit, {}, arms)
        axes.set_title(task, weight="bold")
    figure.legend(handles=legend, loc="outside lower center", ncols=3)
    return figure


def doses(
    by_dose: Mapping[float, Estimate], by_amount: Mapping[str, Mapping[int, Estimate]], amount: int
) -> Figure:
    """BM25's gain and the teacher's, with more silver for `amount` gold pairs, and with more gold."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.7), sharey=True)
    _with_seeds(left, "BM25", dict(sorted(by_dose.items())), beside=lambda x: 1.08 * x)
    left.axhline(by_amount["teacher"][amount].value, color=colour("teacher"), linestyle="--")
    for name, estimates in by_amount.items():
        _with_seeds(right, name, dict(sorted(estimates.items())), beside=lambda x: 1.05 * x, label=name)
    for axes, places, style in ((left, list(by_dose), ".1f"), (right, list(by_amount["BM25"]), ",")):
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set_xscale("log")
        axes.set_xticks(places, [format(place, style) for place in places])
        axes.minorticks_off()
    left.set(xlabel="silver pairs for each gold one", ylabel="gain over gold only (points)")
    left.set_title(f"More silver, with {amount:,} gold pairs")
    right.set(xlabel="gold pairs", title="More gold")
    legend_below(figure, right, ncols=2)
    return figure


def early_against_final(runs: Mapping[str, tuple[Sequence[float], Sequence[float]]], unit: str) -> Figure:
    """For each kind of encoder, (dev scores at 20%, final test scores) of its seeds."""
    rows = [(name, *seed) for name, scores in runs.items() for seed in zip(*scores, strict=True)]
    grid = facets(
        pd.DataFrame(rows, columns=["encoder", "early", "final"]),
        (8.5, 3.9),
        x="early",
        y="final",
        col="encoder",
        hue="encoder",
        palette={name: colour(name) for name in runs},
        s=45,
        legend=False,
        facet_kws={"sharex": False},
    )
    for axes, (name, (early, final)) in zip(grid.axes.flat, runs.items(), strict=True):
        best = int(np.argmax(early))
        axes.scatter(early[best], final[best], s=160, facecolors="none", edgecolors="black", label="chosen")
        axes.axhline(float(np.mean(final)), color=colour(name), linestyle=":", label="mean of the seeds")
        axes.margins(0.08)
    grid.set_axis_labels(f"dev at 20% of training, {unit}", f"test at the end, {unit}")
    legend_below(grid.figure, grid.axes[0, 0], ncols=2)
    grid.figure.suptitle("Does a good start predict a good end?")
    return grid.figure
