"""The figures of the lesson on sampling. Most have a panel for each task."""

import math
from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from lib.augsbert.density import divergence, keep_by_density
from sentlab.evaluation.intervals import Estimate
from sentlab.lesson.plots import GREY, INK, PAPER, colour, facets, legend_below, score_rows, whiskers

Scores = Sequence[np.ndarray]  # an array for each seed
FEWEST_TO_DRAW = 10  # a handful of pairs would make bars as tall as a thousand do


def distributions(gold: Mapping[str, np.ndarray], silver: Mapping[str, Mapping[str, Scores]]) -> Figure:
    """A row for each task and a column for each sampler, with gold's outline over the bars."""
    samplers = list(next(iter(silver.values())))
    size = max(5.5, 0.9 + 1.9 * len(samplers)), 1.5 + 1.45 * len(gold)
    figure, grid = plt.subplots(
        len(gold), len(samplers), figsize=size, sharex=True, sharey="row", squeeze=False
    )
    shares = {"bins": 10, "binrange": (0, 1), "stat": "percent"}
    for row, task in zip(grid, gold, strict=True):
        for axes, name in zip(row, samplers, strict=True):
            scores = np.concatenate(silver[task][name])
            if len(scores) >= FEWEST_TO_DRAW:
                sns.histplot(x=scores, color=colour(name), alpha=1, linewidth=0.5, ax=axes, **shares)
                count = (
                    f"{len(scores) / len(silver[task][name]):,.0f} pairs, {np.mean(scores > 0.5):.0%} > 0.5"
                )
            else:
                count = "almost no pair is kept"
            sns.histplot(
                x=gold[task], element="step", fill=False, color=INK, linewidth=1.2, ax=axes, **shares
            )
            axes.text(0.52, 0.97, count, ha="center", va="top", size=8.5, transform=axes.transAxes)
            axes.set(xticks=(0, 0.5, 1), xticklabels=("0", "0.5", "1"), ylabel="")
        row[0].set_ylim(0, 1.2 * max(axes.dataLim.y1 for axes in row))  # room for the count
        row[0].set_ylabel(f"{task}\n% of pairs")
    for axes, name in zip(grid[0], samplers, strict=True):
        axes.set_title(name, weight="bold")
    for axes in grid[-1]:
        axes.set_xlabel("score")
    legend = [
        Patch(color=GREY, label="bars: silver pairs, scored by the teacher"),
        Line2D([], [], color=INK, label="line: gold pairs, scored by people"),
    ]
    figure.legend(handles=legend, loc="outside upper center", ncols=2 if len(samplers) > 2 else 1)
    return figure


def thinning(
    gold: Mapping[str, np.ndarray],
    pools: Mapping[str, Scores],
    kept: Mapping[str, Scores],
    bm25: Mapping[str, Scores],
) -> Figure:
    """For each task, the divergence from gold as the sequential rule works through each seed's pool.

    `kept` holds positions in the pool. Beside it are the whole pool, the rule in one step, and BM25.
    """
    figure, grid = plt.subplots(1, len(gold), figsize=(max(6, 3.1 * len(gold)), 3.7), squeeze=False)
    marks = {"all random pairs": ("random", "s"), "KDE in one step": ("KDE", "^"), "BM25": ("BM25", "o")}
    for axes, task in zip(grid[0], gold, strict=True):
        path, points = [], []
        for seed, (pool, places) in enumerate(zip(pools[task], kept[task], strict=True)):
            at = places.astype(int)
            for count in np.unique(np.geomspace(1, len(at), 14).round().astype(int)):
                path.append((seed, at[count - 1] + 1, divergence(gold[task], pool[at[:count]])))
            once = pool[keep_by_density(gold[task], pool, np.random.default_rng(seed))]
            points += [("all random pairs", len(pool), pool), ("KDE in one step", len(pool), once)]
        points += [("BM25", len(scores), scores) for scores in bm25.get(task, ())]
        table = pd.DataFrame(path, columns=["seed", "calls", "KL"])
        sns.lineplot(table, x="calls", y="KL", units="seed", estimator=None, color=colour("KDE"), ax=axes)
        for name, calls, scores in (point for point in points if len(point[2])):
            arm, shape = marks[name]
            axes.plot(calls, divergence(gold[task], scores), shape, color=colour(arm), mec=INK, mew=0.5)
        axes.set(
            xscale="log", xlabel="pairs that the teacher has scored", ylabel="", title=task, ylim=(0, None)
        )
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
    grid[0, 0].set_ylabel("KL divergence from gold (nats)")
    legend = [Line2D([], [], color=colour("KDE"), label="KDE, the pairs kept so far")] + [
        Line2D([], [], color=colour(arm), marker=shape, linestyle="none", label=name)
        for name, (arm, shape) in marks.items()
        if bm25 or name != "BM25"
    ]
    figure.legend(handles=legend, loc="outside lower center", ncols=4 if len(gold) > 2 else 2)
    return figure


def by_task(
    ours: Mapping[str, Mapping[str, Estimate]],
    unit: str,
    paper: Mapping[str, Mapping[str, float]] | None = None,
    same_scale: bool = False,
) -> Figure:
    """A panel for each task, and in it a row for each arm."""
    arms, columns = list(next(iter(ours.values()))), min(3, len(ours))
    rows, paper = math.ceil(len(ours) / columns), paper or {}
    size = max(7, 1.5 + 2.9 * columns), 0.9 + rows * (0.9 + 0.38 * len(arms))
    figure, grid = plt.subplots(rows, columns, figsize=size, sharex=same_scale, sharey=True, squeeze=False)
    for spare in grid.flat[len(ours) :]:
        spare.remove()
    for axes, (task, estimates) in zip(grid.flat, ours.items(), strict=False):
        legend = score_rows(axes, estimates, unit, paper.get(task, {}), arms)
        axes.set_title(task, weight="bold")
        axes.tick_params(labelbottom=True)
    if any(paper.get(task) for task in ours):
        legend.append(Line2D([], [], label="the paper (its own splits, sizes and metrics)", **PAPER))
    figure.legend(handles=legend, loc="outside lower center", ncols=3)
    return figure


def _over_gold(axes: Axes, name: str, estimates: Mapping[int, Estimate]) -> None:
    whiskers(axes, estimates, estimates.values(), fmt="o-", color=colour(name), capsize=3, label=name)
    seeds = [(1.08 * amount, score) for amount, found in estimates.items() for score in found.per_seed]
    axes.plot(*np.reshape(seeds, (-1, 2)).T, ".", color=colour(name), alpha=0.6)
    axes.set(xscale="log", xlabel="gold pairs")
    axes.set_xticks(list(estimates), [f"{amount:,}" for amount in estimates])
    axes.minorticks_off()


def amounts(
    scores: Mapping[str, Mapping[int, Estimate]], gains: Mapping[int, Estimate], words: float, unit: str
) -> Figure:
    """Each arm's score, and BM25's gain over gold alone, as gold grows. `words` is TF-IDF's score."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.7))
    for name, estimates in scores.items():
        _over_gold(left, name, estimates)
    left.axhline(words, color=colour("TF-IDF"), linestyle="--", label="TF-IDF")
    _over_gold(right, "BM25", gains)
    right.axhline(0, color=INK, linewidth=0.8)
    left.set(ylabel=unit, title="Scores")
    right.set(ylabel="BM25 − gold only", title="The gain from silver pairs")
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=4)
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
