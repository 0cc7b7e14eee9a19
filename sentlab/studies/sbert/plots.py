"""The figures of the Sentence-BERT lessons."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sentlab.lesson.plots import BLUE, ORANGE, heat_map, palette


def search_cost(seconds: pd.DataFrame) -> Figure:
    """Seconds (a column for each model) against the number of sentences (the index)."""
    figure, axes = plt.subplots(figsize=(7, 3.6))
    sns.lineplot(seconds, palette=palette(seconds), marker="o", dashes=False, estimator=None, ax=axes)
    axes.set(xscale="log", yscale="log")
    marks = {"1 second": 1, "1 minute": 60, "1 hour": 3_600, "1 day": 86_400, "30 days": 2_592_000}
    axes.set_yticks(list(marks.values()), list(marks))
    axes.set_xticks(seconds.index, [f"{n:,}" for n in seconds.index])
    axes.minorticks_off()
    axes.set(
        xlabel="sentences",
        ylabel="time (log scale)",
        title="Finding the closest pair, projected from measured rates",
    )
    axes.grid()
    return figure


def _slots(axes: Axes, lengths: np.ndarray, batch: int) -> None:
    padded = np.concatenate(
        [np.full(len(part), part.max()) for part in np.split(lengths, range(batch, len(lengths), batch))]
    )
    axes.bar(range(len(lengths)), padded, 1, color=ORANGE, linewidth=0, label="padding")
    axes.bar(range(len(lengths)), lengths, 1, color=BLUE, linewidth=0, label="real tokens")
    axes.set_xlabel(f"sentence ({1 - lengths.sum() / padded.sum():.0%} of the work is padding)")


def padding(lengths: Sequence[int], batch: int) -> Figure:
    figure, panels = plt.subplots(1, 2, figsize=(8.5, 3), sharey=True)
    for axes, title, ordered in zip(
        panels, ("any order", "by length"), (lengths, sorted(lengths)), strict=True
    ):
        _slots(axes, np.array(ordered), batch)
        axes.set_title(f"Batches of {batch}, {title}")
    panels[0].set_ylabel("tokens")
    panels[1].legend(loc="upper left")
    return figure


def similarities(cosines: np.ndarray, texts: Sequence[str]) -> Figure:
    figure, axes = plt.subplots(figsize=(7.5, 1.6 + 0.45 * len(texts)))
    heat_map(
        axes,
        np.asarray(cosines),
        cmap="Blues",
        vmin=0,
        vmax=1,
        annot=True,
        fmt=".2f",
        xticklabels=range(1, len(texts) + 1),
        yticklabels=[f"{text:.50} ({i + 1})" for i, text in enumerate(texts)],
        cbar=True,
        cbar_kws={"label": "cosine"},
    )
    axes.set(xlabel="sentence", title="Cosine similarity")
    return figure


def clusters(points: np.ndarray, found: np.ndarray, topics: Sequence[str]) -> Figure:
    """2-D points, coloured by their true topic and numbered by the cluster found."""
    figure, axes = plt.subplots(figsize=(7, 4.2))
    table = pd.DataFrame(points, columns=["x", "y"]).assign(topic=list(topics))
    sns.scatterplot(
        table, x="x", y="y", hue="topic", palette=palette(topics), s=150, alpha=0.6, linewidth=0, ax=axes
    )
    for point, cluster in zip(points, found, strict=True):
        axes.annotate(str(cluster + 1), point, ha="center", va="center", fontsize=8)
    axes.margins(0.1)
    axes.set(
        xlabel="first principal component",
        ylabel="second principal component",
        title="A number is the cluster that k-means found",
    )
    sns.move_legend(axes, "center left", bbox_to_anchor=(1, 0.5), title="true topic")
    return figure
