"""The figures of the Augmented SBERT lessons."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lib.augsbert.density import GRID, acceptance, density
from sentlab.lesson.plots import colour, reach
from sentlab.trials.intervals import Estimate


def distributions(gold: pd.Series, silver: Mapping[str, pd.Series]) -> Figure:
    """A panel for each sampler, with gold's outline over it."""
    width = max(5, 2.1 * len(silver))
    figure, panels = plt.subplots(1, len(silver), figsize=(width, 3), sharey=True, squeeze=False)
    bins = np.linspace(0, 1, 11).tolist()
    for axes, (name, scores) in zip(panels[0], silver.items(), strict=True):
        axes.hist(scores, bins, weights=np.full(len(scores), 100 / max(1, len(scores))), color=colour(name))
        axes.hist(
            gold,
            bins,
            weights=np.full(len(gold), 100 / len(gold)),
            histtype="step",
            color="black",
            label="gold",
        )
        axes.set(title=f"{name}\n{len(scores):,} pairs", xlabel="score")
    panels[0, 0].set_ylabel("share of the pairs (%)")
    panels[0, -1].legend()
    figure.suptitle("Silver scores (bars) against gold's (line)")
    return figure


def acceptance_curve(gold: np.ndarray, pool: np.ndarray) -> Figure:
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.2))
    left.plot(GRID, density(gold), color="black", label="gold")
    left.plot(GRID, density(pool), color=colour("random"), label="random pairs")
    left.set(xlabel="score s", ylabel="density F(s)", title="Estimated densities")
    left.legend()
    right.plot(GRID, acceptance(gold, pool), color=colour("KDE"))
    right.set(xlabel="score s", ylabel="Q(s)", ylim=(0, 1.05), title="Chance that a random pair is kept")
    return figure


def gain_for_cost(gains: Mapping[str, Estimate], calls: Mapping[str, int], unit: str) -> Figure:
    figure, axes = plt.subplots(figsize=(7, 3.6))
    axes.axhline(0, color="black", linewidth=0.8)
    for (name, gain), marker in zip(gains.items(), "os^vD", strict=False):
        axes.errorbar(
            calls[name], gain.value, reach(gain), fmt=marker, color=colour(name), capsize=3, label=name
        )
    axes.set(
        xlabel="pairs that the teacher scored",
        ylabel=f"gain over gold only\n({unit})",
        title="What each sampler costs and earns",
    )
    axes.set_xlim(left=0)
    figure.legend(loc="outside right center")
    return figure


def growth(curves: Mapping[str, Mapping[int, Estimate]], unit: str) -> Figure:
    figure, axes = plt.subplots(figsize=(7, 3.6))
    for name, curve in curves.items():
        whiskers = np.hstack([reach(estimate) for estimate in curve.values()])
        axes.errorbar(
            list(curve),
            [e.value for e in curve.values()],
            whiskers,
            marker="o",
            capsize=3,
            color=colour(name),
            label=name,
        )
    axes.set(
        xlabel="gold pairs", ylabel=f"test, {unit}", title="Two encoders on the same backbone, as gold grows"
    )
    axes.legend()
    return figure


def early_against_final(runs: Mapping[str, tuple[Sequence[float], Sequence[float]]], unit: str) -> Figure:
    """For each kind of encoder, (dev scores at 20%, final test scores) of its seeds."""
    figure, panels = plt.subplots(1, len(runs), figsize=(8.5, 3.4), sharey=True, squeeze=False)
    for axes, (name, (early, final)) in zip(panels[0], runs.items(), strict=True):
        best = int(np.argmax(early))
        axes.scatter(early, final, color=colour(name))
        axes.scatter(early[best], final[best], s=160, facecolors="none", edgecolors="black", label="chosen")
        axes.axhline(float(np.mean(final)), color=colour(name), linestyle=":", label="mean of the seeds")
        axes.set(title=name, xlabel=f"dev at 20% of training, {unit}")
    panels[0, 0].set_ylabel(f"test at the end, {unit}")
    panels[0, -1].legend(fontsize=9)
    figure.suptitle("Does a good start predict a good end?")
    return figure


def domain_grids(grids: Mapping[str, pd.DataFrame], unit: str) -> Figure:
    """Source (rows) × target (columns). The diagonal is in-domain training."""
    figure, panels = plt.subplots(1, len(grids), figsize=(8.5, 3.8), sharey=True, squeeze=False)
    top = max(grid.to_numpy().max() for grid in grids.values())
    for axes, (name, grid) in zip(panels[0], grids.items(), strict=True):
        image = axes.imshow(grid, cmap="Blues", vmin=0, vmax=top)
        for (row, column), value in np.ndenumerate(grid.to_numpy()):
            text = f"{value:.1f}" + ("\nin-domain" if grid.index[row] == grid.columns[column] else "")
            axes.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                fontsize=9,
                color="white" if value > 0.6 * top else "black",
            )
        axes.set_xticks(range(len(grid.columns)), grid.columns)
        axes.set_yticks(range(len(grid)), grid.index)
        axes.set(title=name, xlabel="target: tested on")
    panels[0, 0].set_ylabel("source: has the labels")
    figure.colorbar(image, ax=panels[0].tolist(), label=unit)
    return figure
