"""The figures of the Sentence-BERT lessons."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from pandas.io.formats.style import Styler

from sentlab.evaluation.intervals import Arm
from sentlab.lesson.curves import level
from sentlab.lesson.plots import BLUE, INK, ORANGE, PAPER, SPEARMAN, colour, palette, whiskers
from sentlab.studies.sbert.claims import NLI_PAIRS, SBERT_TABLE_1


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


def cosine_table(cosines: ArrayLike, texts: Sequence[str]) -> Styler:
    """A table, since a browser can show any script and a figure's font can't."""
    numbers = range(1, len(texts) + 1)
    table = pd.DataFrame(np.asarray(cosines), [f"{text} ({n})" for n, text in enumerate(texts, 1)], numbers)
    return table.style.format(precision=2).background_gradient("Blues", vmin=0, vmax=1)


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


def moving_pairs(cosines: pd.DataFrame, labels: Sequence[float], trained: int) -> Figure:
    """A column of cosines for each pair, and a row for each update. The first `trained` pairs were taught."""
    figure, axes = plt.subplots(figsize=(7.5, 3.4))
    for number, (pair, paint) in enumerate(palette(cosines).items()):
        style, name = ("-", pair) if number < trained else ("--", f"{pair}, held out")
        axes.plot(cosines[pair], style, color=paint, label=name)
        axes.plot(len(cosines) + 1, labels[number], "<", color=paint)
    axes.plot([], [], "<", color=INK, label="its label")
    axes.set(
        xlabel="update",
        ylabel="cosine of the pair",
        title="The regression loss pulls each cosine to its label",
    )
    figure.legend(loc="outside right center")
    return figure


Steps = Mapping[int, tuple[Arm, Arm]]  # for each depth or number of pairs: before training, and after


def _growth_column(scores: Axes, gains: Axes, steps: Steps, tfidf: float, paper_at: int) -> None:
    for side, name in enumerate(("untuned", "NLI")):
        table = pd.DataFrame(
            [(x, y) for x, arms in steps.items() for y in arms[side].scores], columns=["x", "y"]
        )
        sns.lineplot(
            table, x="x", y="y", errorbar=None, color=colour(name), label=name, legend=False, ax=scores
        )
        sns.scatterplot(table, x="x", y="y", color=colour(name), s=18, linewidth=0, legend=False, ax=scores)
    level(scores, "TF-IDF", tfidf)
    before, after = (SBERT_TABLE_1[name]["STSb"] for name in ("mean", "NLI"))
    for name, score in (("untuned", before), ("NLI", after)):
        scores.plot(paper_at, score, markeredgecolor=colour(name), **PAPER)
    whiskers(gains, steps, [b - a for a, b in steps.values()], fmt="o-", color=colour("NLI"), capsize=3)
    gains.plot(paper_at, after - before, **PAPER)
    gains.axhline(0, color=INK, linewidth=0.8)
    scores.plot([], [], label="the paper: 12 layers, all trained, a million pairs", **PAPER)


def growth(by_depth: Steps, by_pairs: Steps, tfidf: float) -> Figure:
    """Scores above, and what NLI gains below: against depth on the left, and against pairs on the right."""
    figure, (scores, gains) = plt.subplots(2, 2, figsize=(9, 5.8), sharex="col", sharey="row")
    _growth_column(scores[0], gains[0], by_depth, tfidf, 12)
    _growth_column(scores[1], gains[1], by_pairs, tfidf, NLI_PAIRS)
    scores[0].set(ylabel=f"STSb test, {SPEARMAN}", title="More layers")
    scores[1].set(title="More pairs")
    gains[0].set(xlabel="layers kept", ylabel="NLI − untuned, in points", xticks=list(by_depth))
    gains[1].set(xlabel="NLI pairs (log scale)", xscale="log")
    gains[1].xaxis.set_major_formatter("{x:,.0f}")
    figure.legend(*scores[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
