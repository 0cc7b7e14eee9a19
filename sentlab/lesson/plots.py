"""The course's figures. A model keeps its colour from notebook to notebook."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lib.engine.checkpoint import History
from sentlab.trials.intervals import Arm, Estimate

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#888888",
)
COLOURS = {
    "TF-IDF": GREY,
    "majority class": GREY,
    "untrained": SKY,
    "BERT, mean": SKY,
    "BERT, cls": PINK,
    "BERT, max": ORANGE,
    "cls": PINK,
    "max": ORANGE,
    "cross-encoder": RED,
    "NLI": GREEN,
    "teacher": RED,
    "random": GREY,
    "KDE": PINK,
    "BM25": GREEN,
    "semantic": ORANGE,
    "BM25 + semantic": SKY,
    "NLI, then STSb": GREEN,
    "character n-grams": GREY,
    "with contrastive term (not the paper's)": ORANGE,
    "multilingual MiniLM": GREEN,
}
PAPER: dict[str, Any] = {
    "marker": "D",
    "color": "black",
    "markerfacecolor": "none",
    "linestyle": "none",
    "markersize": 6,
}
SPEARMAN = "Spearman ρ × 100"


def use_style() -> None:
    plt.rcParams.update(
        {
            "figure.dpi": 110,
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "axes.titlesize": 11,
            "axes.prop_cycle": plt.cycler(color=[BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY]),
            "grid.color": "#e6e6e6",
            "legend.frameon": False,
            "text.parse_math": False,  # a reader's "$5" is not a formula
        }
    )


def colour(name: str) -> str:
    return COLOURS.get(name, BLUE)


def reach(estimate: Estimate) -> list[list[float]]:
    """An interval as matplotlib's whiskers."""
    return [[max(0, estimate.value - estimate.low)], [max(0, estimate.high - estimate.value)]]


def scores(
    ours: Mapping[str, Estimate],
    title: str,
    unit: str,
    paper: Mapping[str, float] | None = None,
    paper_label: str = "the paper (BERT-base)",
) -> Figure:
    """A row for each model: our score with its interval, and the paper's figure."""
    figure, axes = plt.subplots(figsize=(7.5, 1.7 + 0.42 * len(ours)))
    for row, (name, estimate) in enumerate(ours.items()):
        axes.errorbar(estimate.value, row, xerr=reach(estimate), fmt="o", color=colour(name), capsize=3)
        axes.annotate(
            f"{estimate.value:,.1f}",
            (estimate.value, row),
            (0, 6),
            textcoords="offset points",
            ha="center",
            fontsize=9,
        )
        if paper and name in paper:
            axes.plot(paper[name], row, **PAPER)
    axes.set(
        yticks=range(len(ours)),
        yticklabels=list(ours),
        ylim=(len(ours) - 0.5, -0.7),
        xlabel=unit,
        title=title,
    )
    axes.grid(axis="x")
    legend = [Line2D([], [], marker="o", color="#444444", label="ours, with 95% interval")]
    legend += [Line2D([], [], label=paper_label, **PAPER)] if paper else []
    figure.legend(handles=legend, loc="outside lower center", ncols=2)
    return figure


def suite(
    ours: Mapping[str, Mapping[str, Arm]],
    title: str,
    unit: str,
    paper: Mapping[str, Mapping[str, float]],
) -> Figure:
    """Bars for each model (the outer keys) on each test set (the inner keys)."""
    figure, axes = plt.subplots(figsize=(8.5, 4))
    sets, width = list(next(iter(ours.values()))), 0.8 / len(ours)
    for index, (name, arms) in enumerate(ours.items()):
        for place, (label, arm) in enumerate(arms.items()):
            x, estimate = place - 0.4 + width * (index + 0.5), arm.estimate()
            axes.bar(
                x,
                estimate.value,
                width,
                yerr=reach(estimate),
                color=colour(name),
                ecolor="#333333",
                label=None if place else name,
            )
            if label in paper.get(name, {}):
                axes.plot(x, paper[name][label], **PAPER)
    axes.set(xticks=range(len(sets)), xticklabels=sets, xlabel="test set", ylabel=unit, title=title)
    axes.grid(axis="y")
    legend = [*axes.get_legend_handles_labels()[0], Line2D([], [], label="the paper (BERT-base)", **PAPER)]
    figure.legend(
        handles=legend, loc="outside lower center", ncols=len(legend), fontsize=9, columnspacing=1.2
    )
    return figure


def against_gold(predictions: Mapping[str, np.ndarray], gold: pd.Series, title: str) -> Figure:
    """A panel for each model: every pair's cosine against its label."""
    figure, panels = plt.subplots(1, len(predictions), figsize=(8.5, 3.4), sharey=True, squeeze=False)
    for axes, (name, cosines) in zip(panels[0], predictions.items(), strict=True):
        axes.scatter(gold, cosines, s=5, alpha=0.35, linewidths=0, color=colour(name))
        axes.set(title=name, xlabel="gold similarity (0 to 1)")
    panels[0, 0].set_ylabel("cosine of the pair")
    figure.suptitle(title)
    return figure


def learning_curves(histories: Sequence[History], title: str, loss: str) -> Figure:
    """Training loss and dev score, with a line for each seed."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.2), sharex=True)
    window = max(2, len(histories[0].losses) // 20)
    for seed, history in enumerate(histories):
        left.plot(pd.Series(history.losses, range(1, len(history.losses) + 1)).rolling(window).mean())
        right.plot(*zip(*history.dev, strict=True), marker="o", label=f"seed {seed}")
    left.set(xlabel="update", ylabel=f"{loss}, moving mean")
    right.set(xlabel="update", ylabel=f"STSb dev, {SPEARMAN}")
    right.legend(fontsize=9)
    figure.suptitle(title)
    return figure


def search_cost(seconds: pd.DataFrame) -> Figure:
    """Seconds (a column for each model) against the number of sentences (the index)."""
    figure, axes = plt.subplots(figsize=(7, 3.6))
    for name in seconds:
        axes.loglog(seconds.index, seconds[name], marker="o", color=colour(str(name)), label=name)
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
    axes.legend()
    return figure


def _slots(axes: Axes, lengths: np.ndarray, batch: int) -> None:
    padded = np.concatenate(
        [np.full(len(part), part.max()) for part in np.split(lengths, range(batch, len(lengths), batch))]
    )
    axes.bar(range(len(lengths)), padded, 1, color=ORANGE, label="padding")
    axes.bar(range(len(lengths)), lengths, 1, color=BLUE, label="real tokens")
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
    image = axes.imshow(cosines, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(cosines):
        axes.text(
            column, row, f"{value:.2f}", ha="center", va="center", color="white" if value > 0.6 else "black"
        )
    axes.set_xticks(range(len(texts)), [str(i + 1) for i in range(len(texts))])
    axes.set_yticks(range(len(texts)), [f"{text:.50} ({i + 1})" for i, text in enumerate(texts)])
    axes.set(xlabel="sentence", title="Cosine similarity")
    figure.colorbar(image, label="cosine")
    return figure


def clusters(points: np.ndarray, found: np.ndarray, topics: Sequence[str]) -> Figure:
    """2-D points, coloured by their true topic and numbered by the cluster found."""
    figure, axes = plt.subplots(figsize=(7, 4.2))
    for topic in dict.fromkeys(topics):
        x, y = points[np.array(topics) == topic].T
        axes.scatter(x, y, s=150, alpha=0.6, linewidths=0, label=topic)
    for point, cluster in zip(points, found, strict=True):
        axes.annotate(str(cluster + 1), point, ha="center", va="center", fontsize=8)
    axes.margins(0.1)
    axes.set(
        xlabel="first principal component",
        ylabel="second principal component",
        title="A number is the cluster that k-means found",
    )
    figure.legend(loc="outside right center", title="true topic")
    return figure
