"""The figures of the Funnel-Transformer lessons."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from lib.funnel.model import Block
from sentlab.evaluation.intervals import Estimate
from sentlab.lesson.plots import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, facets, heat_map, whiskers

PALETTE = (GREY, BLUE, ORANGE, GREEN, PINK, SKY, RED)  # a flat model comes first


def windows(blocks: Sequence[Block]) -> Figure:
    """A row for each block, and in it a box for each state, as wide as the tokens that it stands for."""
    figure, axes = plt.subplots(figsize=(8.5, 1.1 + 0.6 * len(blocks)))
    for row, block in enumerate(blocks):
        starts = block.places.positions[0].numpy()
        widths = np.where(starts == 0, 1, block.places.step)
        axes.barh(
            row,
            widths,
            0.7,
            starts - 0.5,
            color=[ORANGE] + [SKY] * (len(starts) - 1),
            edgecolor="white",
            lw=2,
        )
    names = [f"block {i + 1}: {block.states.shape[1]} states" for i, block in enumerate(blocks)]
    axes.set(yticks=range(len(blocks)), yticklabels=names, xticks=range(blocks[0].states.shape[1]))
    axes.set(xlabel="token (0 is [CLS], in orange)", title="What each state stands for")
    axes.invert_yaxis()
    return figure


def attention_shapes(blocks: Sequence[Block]) -> Figure:
    maps = {
        f"block {b + 1}, layer {n + 1}": weights[0, 0].detach().numpy()
        for b, block in enumerate(blocks)
        for n, weights in enumerate(block.attention)
    }
    longest = len(next(iter(maps.values())))
    figure, panels = plt.subplots(1, len(maps), figsize=(1.7 * len(maps), 2.6), sharey=True, squeeze=False)
    for axes, (name, weights) in zip(panels[0], maps.items(), strict=True):
        axes.imshow(weights, cmap="Blues", vmin=-weights.max() / 4)
        axes.set(xlim=(-0.5, longest - 0.5), ylim=(longest - 0.5, -0.5), xlabel="key")
        axes.set_title(f"{name}\n{weights.shape[0]} × {weights.shape[1]}", size=10)
    panels[0, 0].set_ylabel("query")
    return figure


def distances(matrices: Mapping[str, np.ndarray]) -> Figure:
    figure, panels = plt.subplots(
        1, len(matrices), figsize=(9, 3.3), width_ratios=[m.shape[1] for m in matrices.values()]
    )
    far = max(np.abs(matrix).max() for matrix in matrices.values())
    for axes, (name, matrix) in zip(panels, matrices.items(), strict=True):
        heat_map(
            axes,
            matrix,
            cmap="PuOr",
            vmin=-2 * far,
            vmax=2 * far,
            annot=True,
            fmt="g",
            annot_kws={"size": 9, "color": "black"},
            square=True,
        )
        axes.set(xticks=[], yticks=[], xlabel="key", ylabel="query", title=name)
    figure.suptitle("The distance i − j that each score sees, in tokens")
    return figure


def costs(table: pd.DataFrame) -> Figure:
    """Rows are (layout, length); each column is a cost, as a share of the flat model's."""
    tidy = table.rename_axis(["layout", "length"]).melt(
        var_name="cost", value_name="share", ignore_index=False
    )
    tidy = tidy.reset_index().astype({"length": str})  # lengths double, so they are spaced evenly
    grid = facets(
        tidy,
        (9, 3.4),
        kind="line",
        x="length",
        y="share",
        col="cost",
        hue="layout",
        palette=dict(zip(tidy.layout.unique(), cycle(PALETTE))),
        marker="o",
        estimator=None,
        sort=False,
    )
    grid.set_axis_labels("length in tokens", "share of the flat model's").set(
        ylim=(0, 1.05 * tidy.share.max())
    )
    for axes in grid.axes.flat:
        axes.grid(axis="y")
    sns.move_legend(grid, "outside lower center", ncols=4, title=None)
    return grid.figure


def trade_off(
    points: Mapping[str, Mapping[str, tuple[float, Estimate]]], x: str, y: str, title: str
) -> Figure:
    """Families (the outer keys) of named models, each with a cost and a score."""
    figure, axes = plt.subplots(figsize=(7.5, 4))
    for paint, marker, (family, models) in zip(PALETTE, "sov^D", points.items(), strict=False):
        places, scores = [cost for cost, _ in models.values()], [score for _, score in models.values()]
        whiskers(axes, places, scores, fmt=marker, color=paint, capsize=3, label=family)
        for name, (cost, score) in models.items():
            left = marker == "v"  # the third family's points may lie on the others'
            axes.annotate(
                name,
                (cost, score.value),
                (-6 if left else 6, 3),
                textcoords="offset points",
                ha="right" if left else "left",
                size=9,
            )
    axes.set(xlabel=x, ylabel=y, title=title)
    axes.margins(x=0.12)
    axes.grid()
    figure.legend(loc="outside lower center", ncols=len(points))
    return figure
