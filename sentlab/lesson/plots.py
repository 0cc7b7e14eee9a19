"""The theme, and the figures that several papers share. A model keeps its colour from notebook to notebook.

seaborn draws from tidy tables. The whiskers are matplotlib's, since our intervals are already computed.
"""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any, Final

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from sentlab.evaluation.intervals import Arm, Estimate
from sentlab.evaluation.similarity import spearman
from sentlab.trials.results import OTHER_DATA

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
CYCLE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY)
MARKERS = "os^vPX<>p*hd"  # the wide diamond is the paper's
INK = "#333333"
COLOURS = {
    "TF-IDF": GREY,
    "majority class": GREY,
    "untrained": SKY,
    "untuned": SKY,
    "BERT, mean": SKY,
    "BERT, cls": PINK,
    "BERT, max": ORANGE,
    "cls": PINK,
    "max": ORANGE,
    "cross-encoder": RED,
    "NLI": GREEN,
    "teacher": RED,
    "source only": SKY,
    "source silver": ORANGE,
    "adapted": BLUE,
    "in-domain": GREEN,
    "random": GREY,
    "KDE": PINK,
    "BM25": GREEN,
    "semantic": ORANGE,
    "BM25 + semantic": SKY,
    "NLI, then STSb": GREEN,
    "character n-grams": GREY,
    "with contrastive term (not the paper's)": ORANGE,
    "multilingual MiniLM": GREEN,
    "multilingual BERT": PINK,
    "centred": PINK,
    "sentlab-laser": RED,
    "one target": ORANGE,
    "three layers": ORANGE,
    "fewer languages": ORANGE,
    "NLI weight 1": ORANGE,
    "NLI weight 2": GREEN,
    "NLI weight 3": PINK,
}
PAPER: dict[str, Any] = {
    "marker": "D",
    "color": "black",
    "markerfacecolor": "none",
    "linestyle": "none",
    "markersize": 6,
}
SPEARMAN = "Spearman ρ × 100"
_DIFFERENCE = re.compile(r"\b(difference|gain)s?\b| − ", re.IGNORECASE)


def use_style() -> None:
    sns.set_theme(
        context="paper",
        font_scale=1.1,
        style="ticks",
        palette=list(CYCLE),
        font="DejaVu Sans",  # comes with matplotlib, and has ρ, − and →
        color_codes=False,
        rc={
            "figure.dpi": 110,
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 11,
            "lines.linewidth": 1.5,
            "lines.markersize": 6,
            "grid.color": "#e6e6e6",
            "legend.frameon": False,
            "text.parse_math": False,  # a reader's "$5" is not a formula
        },
    )


def colour(name: str) -> str:
    return COLOURS.get(name, BLUE)


def palette(names: Iterable[str]) -> dict[str, str]:
    """Colours for arms that share a legend: a known arm keeps its own, and the others take those left."""
    names = list(names)
    taken = {COLOURS.get(name) for name in names}
    free = cycle([paint for paint in CYCLE if paint not in taken] or CYCLE)
    return {name: COLOURS.get(name) or next(free) for name in dict.fromkeys(names)}


def markers(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(names), cycle(MARKERS)))


def reach(estimate: Estimate) -> list[list[float]]:
    """An interval as matplotlib's whiskers."""
    return [[max(0, estimate.value - estimate.low)], [max(0, estimate.high - estimate.value)]]


def whiskers(axes: Axes, places: Iterable[float], estimates: Iterable[Estimate], **style: Any) -> None:
    """Upright intervals, with no mark at the value unless `style` has a `fmt`."""
    estimates = list(estimates)
    lengths = np.reshape([reach(estimate) for estimate in estimates], (-1, 2)).T
    axes.errorbar(list(places), [e.value for e in estimates], lengths, **{"fmt": "none", **style})


def facets(table: pd.DataFrame, size: tuple[float, float], **options: Any) -> sns.FacetGrid:
    """`sns.relplot` with a panel for each value of `col`, laid out like our other figures."""
    setting: Final = (
        "figure.constrained_layout.use"  # seaborn lays a grid out in its own way, and warns of ours
    )
    before, plt.rcParams[setting] = plt.rcParams[setting], False
    try:  # an rc_context would also undo the set-up that Jupyter does at the first figure
        grid = sns.relplot(table, **options)
    finally:
        plt.rcParams[setting] = before
    grid.set_titles("{col_name}", size=plt.rcParams["axes.titlesize"])
    grid.figure.set(size_inches=size, layout_engine="constrained")
    return grid


def heat_map(axes: Axes, table: pd.DataFrame | np.ndarray, **options: Any) -> None:
    """Level labels, and no colour bar unless asked, so that panels can share one."""
    sns.heatmap(table, ax=axes, **{"cbar": False, **options})
    axes.tick_params(length=0, labelrotation=0)


def legend_below(figure: Figure, axes: Axes, **options: Any) -> None:
    """Move a panel's legend under the figure, where it hides no data."""
    if legend := axes.get_legend():
        legend.remove()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", **options)


def _is_difference(unit: str) -> bool:
    """Whether an axis's label names a difference, a gain or a subtraction."""
    return bool(_DIFFERENCE.search(unit))


def _seed_strips(axes: Axes, estimates: Mapping[float, Estimate], score_axis: str) -> list[Line2D]:
    """A strip of dots at the place (the key) of each estimate that has several seeds. Returns its legend."""
    rows = [(place, x) for place, e in estimates.items() if len(e.per_seed) > 1 for x in e.per_seed]
    if not rows:
        return []
    place_axis = "y" if score_axis == "x" else "x"
    sns.stripplot(
        pd.DataFrame(rows, columns=[place_axis, score_axis]),
        x="x",
        y="y",
        orient=place_axis,
        native_scale=True,
        jitter=False,  # it draws from NumPy's global generator, so no two runs would look alike
        color=INK,
        size=3.5,
        alpha=0.7,
        ax=axes,
    )
    return [Line2D([], [], marker="o", markersize=3, linestyle="none", color=INK, label="one seed")]


def score_rows(
    axes: Axes, ours: Mapping[str, Estimate], unit: str, paper: Mapping[str, float], order: Sequence[str]
) -> list[Line2D]:
    """A row for each name in `order`. Returns the legend of our own marks."""
    for name, estimate in ours.items():
        row = order.index(name)
        mark, paint = ("x", GREY) if name.endswith(OTHER_DATA) else ("o", colour(name))
        axes.errorbar(estimate.value, row, xerr=reach(estimate), fmt=mark, color=paint, capsize=3)
        label = f"{estimate.value:z,.1f}".replace("-", "−")
        axes.annotate(label, (estimate.value, row), (0, 6), textcoords="offset points", ha="center", size=9)
        if name in paper:
            axes.plot(paper[name], row, **PAPER)
    seeds = _seed_strips(axes, {order.index(name) + 0.22: estimate for name, estimate in ours.items()}, "x")
    if _is_difference(unit):
        axes.axvline(0, color=INK, linewidth=0.8, zorder=1)
    axes.set(yticks=range(len(order)), yticklabels=order, ylim=(len(order) - 0.5, -0.7))
    axes.set(xlabel=unit, ylabel="")
    axes.grid(axis="x")
    return [Line2D([], [], marker="o", color=INK, label="ours, with 95% interval"), *seeds]


def scores(
    ours: Mapping[str, Estimate],
    title: str,
    unit: str,
    paper: Mapping[str, float] | None = None,
    paper_label: str = "the paper (BERT-base)",
) -> Figure:
    """A row for each model: our score with its interval, its seeds, and the paper's figure.

    A `unit` that says "difference" or "gain", or subtracts ("a − b"), gets a line at zero.
    """
    figure, axes = plt.subplots(figsize=(7.5, 1.7 + 0.42 * len(ours)))
    legend = score_rows(axes, ours, unit, paper or {}, list(ours))
    if paper:
        legend.append(Line2D([], [], label=paper_label, **PAPER))
    axes.set_title(title)
    figure.legend(handles=legend, loc="outside lower center", ncols=3, fontsize=9, columnspacing=1.2)
    return figure


def ablation(
    arms: Mapping[str, Arm],
    baseline: str,
    title: str,
    unit: str,
    paper: Mapping[str, float],
    paper_label: str,
) -> Figure:
    """Each arm's score, and beside it how far the paper's arms lie from `baseline`, there and here.

    Only differences are set against the paper's, whose scores come from another scale of training.
    """
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 1.9 + 0.42 * len(arms)), sharey=True)
    legend = score_rows(left, {name: arm.estimate() for name, arm in arms.items()}, unit, {}, list(arms))
    paired = [name for name in arms if arms[name].trained and not name.endswith(OTHER_DATA)]
    gaps = {name: arms[name] - arms[baseline] for name in paired if name != baseline}
    theirs = {name: score - paper[baseline] for name, score in paper.items()}
    score_rows(right, gaps, f"paired difference from {baseline}", theirs, list(arms))
    legend.append(Line2D([], [], label=paper_label, **PAPER))
    figure.suptitle(title)
    figure.legend(handles=legend, loc="outside lower center", ncols=3, fontsize=9, columnspacing=1.2)
    return figure


def suite(
    ours: Mapping[str, Mapping[str, Arm]],
    title: str,
    unit: str,
    paper: Mapping[str, Mapping[str, float]],
) -> Figure:
    """Bars for each model (the outer keys) on each test set (the inner keys), with a dot for each seed."""
    figure, axes = plt.subplots(figsize=(8.5, 4))
    sets, width = list(dict.fromkeys(label for arms in ours.values() for label in arms)), 0.8 / len(ours)
    rows, estimates = [], {}
    for index, (name, arms) in enumerate(ours.items()):
        for label, arm in arms.items():
            middle = sets.index(label) - 0.4 + width * (index + 0.5)  # of the bar that seaborn will draw
            estimates[middle] = arm.estimate()
            rows.append(
                (name, label, middle, estimates[middle].value, paper.get(name, {}).get(label, np.nan))
            )
    table = pd.DataFrame(rows, columns=["model", "set", "middle", "score", "paper"])
    seeds = _seed_strips(axes, {middle + width / 4: e for middle, e in estimates.items()}, "y")
    sns.barplot(
        table.assign(place=table["set"].map(sets.index)),
        x="place",
        y="score",
        hue="model",
        palette=palette(ours),
        saturation=1,
        dodge=True,
        native_scale=True,
        errorbar=None,
        legend=False,
        ax=axes,
    )
    whiskers(axes, estimates, estimates.values(), color=INK, linewidth=1.2)
    known = table.dropna(subset="paper")
    published = axes.plot(known.middle, known.paper, label="the paper (BERT-base)", **PAPER)
    if _is_difference(unit):
        axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(xticks=range(len(sets)), xticklabels=sets, xlabel="test set", ylabel=unit, title=title)
    axes.grid(axis="y")
    bars = [Patch(color=paint, label=name) for name, paint in palette(ours).items()]
    legend = [*bars, *seeds, *(published if len(known) else [])]
    figure.legend(
        handles=legend, loc="outside lower center", ncols=min(6, len(legend)), fontsize=9, columnspacing=1.2
    )
    return figure


def sweep(table: pd.DataFrame, parameter: str, unit: str) -> Figure:
    """A line through the means of each series, and a dot for each seed.

    `table` has the columns value, series, seed and score. Values are evenly spaced, in the order given.
    """
    use_style()  # the command line draws this one, with no `Run` to set the theme
    table = table.astype({"value": str, "series": str, "score": float}).reset_index(drop=True)
    values, names = list(table["value"].unique()), list(table["series"].unique())
    # Series stand a little apart, so that one's seeds do not hide another's.
    shifts = (table["series"].map(names.index) - (len(names) - 1) / 2) * min(0.05, 0.36 / len(names))
    table["place"] = table["value"].map(values.index) + shifts
    paints, shapes = palette(names), markers(names)
    # Where the colours run out, dashes tell the series apart as well as markers.
    dashes = {
        name: (4, 2) if paints[name] in map(paints.get, names[:i]) else () for i, name in enumerate(names)
    }
    labels = [textwrap.fill(name, 32) for name in names]
    height = max(4, 1 + 0.17 * sum(label.count("\n") + 1.5 for label in labels))
    figure, axes = plt.subplots(figsize=(9, height))
    common = {"x": "place", "y": "score", "hue": "series", "palette": paints, "legend": False, "ax": axes}
    sns.scatterplot(table, s=12, alpha=0.6, linewidth=0, **common)
    sns.lineplot(table, style="series", markers=shapes, dashes=dashes, errorbar=None, mew=0, **common)
    if _is_difference(unit):
        axes.axhline(0, color=INK, linewidth=0.8, zorder=1)
    room = 50 // len(values)  # characters for a value
    ticks = [textwrap.fill(value, max(room, 16), break_long_words=False) for value in values]
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if room < min(16, max(map(len, values))) else {}
    axes.set_xticks(range(len(values)), ticks, **slant)
    axes.set(xlim=(-0.4, len(values) - 0.6), xlabel=parameter, ylabel=unit)
    axes.set_title("A line joins the means, and a small dot is one seed")
    axes.grid(axis="y")
    handles = [Line2D([], [], color=paints[x], marker=shapes[x], dashes=dashes[x]) for x in names]
    figure.legend(handles, labels, loc="outside right center", handlelength=3)
    return figure


def against_gold(predictions: Mapping[str, np.ndarray], gold: np.ndarray, title: str) -> Figure:
    """A panel for each model: every pair's cosine against its label, and the median as a line.

    Each panel has its own scale. On a shared one, a narrow range of cosines would look like a bad ranking.
    """
    figure, panels = plt.subplots(1, len(predictions), figsize=(9, 3.4), squeeze=False)
    labels = np.asarray(gold, float)
    for axes, (name, cosines) in zip(panels[0], predictions.items(), strict=True):
        sns.scatterplot(x=labels, y=cosines, color=colour(name), s=5, alpha=0.4, linewidth=0, ax=axes)
        sns.lineplot(x=(labels * 5).round() / 5, y=cosines, estimator="median", errorbar=None, c=INK, ax=axes)
        axes.set_title(f"{name}\nρ × 100 = {spearman(cosines, labels):.1f}")
    panels[0, 0].set_ylabel("cosine (each panel on its own scale)")
    figure.supxlabel("people's score for the pair, from 0 to 1", size="medium")
    figure.suptitle(title)
    return figure
