"""The figures of the LASER lessons. They name languages by code, so they need no font for each script."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from sentlab.evaluation.intervals import Estimate
from sentlab.lesson.plots import (
    BLUE,
    PAPER,
    RED,
    colour,
    heat_map,
    legend_below,
    markers,
    palette,
    score_rows,
    whiskers,
)
from sentlab.trials.evidence import CURVE


def race(curves: pd.DataFrame, final: Mapping[str, Estimate], title: str, unit: str) -> Figure:
    """The dev score of each seed of the arms in `final`, from `Results.curves`, beside their test scores."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.8))
    dev = curves[(curves["kind"] == CURVE) & curves["arm"].isin(list(final))]
    lines = {"units": "seed", "estimator": None, "palette": palette(final), "linewidth": 1}
    sns.lineplot(dev, x="update", y="value", hue="arm", hue_order=list(final), ax=left, **lines)
    left.set(ylabel=unit, title="Dev, a line for each seed", ylim=(0, None))
    left.legend(loc="lower right", fontsize=9)
    legend = score_rows(right, final, unit, {}, list(final))
    right.set_title("Test")
    figure.suptitle(title)
    figure.legend(handles=legend, loc="outside lower right", ncols=2, fontsize=9)
    return figure


def mixed_pairs(accuracies: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each encoder, with a row for each language of the premise."""
    figure, panels = plt.subplots(1, len(accuracies), figsize=(4.3 * len(accuracies), 3.8), squeeze=False)
    highest = max(34, *(table.to_numpy().max() for table in accuracies.values()))
    for axes, (name, table) in zip(panels[0], accuracies.items(), strict=True):
        heat_map(axes, table, cmap="Blues", vmin=100 / 3, vmax=highest, annot=True, fmt=".0f")
        axes.set(xlabel="language of the hypothesis", ylabel="language of the premise", title=name)
    figure.colorbar(axes.collections[0], ax=panels[0], label="accuracy (%), from guessing upwards")
    return figure


def by_language(
    ours: Mapping[str, Mapping[str, Estimate]],
    title: str,
    unit: str,
    paper: Mapping[str, float],
    paper_label: str = "the paper",
    chance: float | None = None,
) -> Figure:
    """A dot for each model (the outer keys) in each language (the inner keys)."""
    languages = list(dict.fromkeys(language for scores in ours.values() for language in scores))
    figure, axes = plt.subplots(figsize=(9, 4.4))
    paints, shapes = palette(ours), markers(ours)
    for index, (name, scores) in enumerate(ours.items()):
        places = [languages.index(language) + 0.14 * (index - (len(ours) - 1) / 2) for language in scores]
        whiskers(
            axes, places, scores.values(), fmt=shapes[name], ms=4.5, lw=1, color=paints[name], label=name
        )
    known = [language for language in languages if language in paper]
    if known:
        axes.plot([languages.index(x) for x in known], [paper[x] for x in known], label=paper_label, **PAPER)
    if chance is not None:
        axes.axhline(chance, color="black", linestyle=":", linewidth=1, label="majority class")
    axes.set(xticks=range(len(languages)), xticklabels=languages, xlabel="language", ylabel=unit, title=title)
    axes.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=3, fontsize=9)
    return figure


def error_against_size(errors: pd.DataFrame, sizes: Mapping[str, Mapping[str, int]]) -> Figure:
    """`errors` has a row for each language. `sizes` gives each model's training pairs by language."""
    figure, (unseen, seen) = plt.subplots(1, 2, figsize=(9, 4.6), sharey=True, width_ratios=(2, 3))
    for place, (name, pairs) in enumerate(sizes.items()):
        others = errors[name].drop(list(pairs), errors="ignore")
        places = place + np.random.default_rng(0).uniform(-0.3, 0.3, len(others))
        best = others.nsmallest(4).index
        places[others.index.get_indexer(best)] = place + np.linspace(-0.3, 0.3, len(best))  # room for names
        unseen.scatter(places, others, s=14, facecolors="none", edgecolors=colour(name))
        trained = [language for language in pairs if language in errors.index]
        seen.scatter([pairs[x] for x in trained], errors[name][trained], color=colour(name), label=name)
        labels = [(seen, x, pairs[x]) for x in trained]
        labels += [(unseen, x, places[others.index.get_loc(x)]) for x in best]
        for axes, language, x in labels:
            axes.annotate(language, (x, errors[name][language]), (4, 2), textcoords="offset points", size=8)
    unseen.set(xticks=[], xlim=(-0.6, len(sizes) - 0.3), ylim=(0, 102), title="Never seen in training")
    unseen.set(xlabel="no training pairs", ylabel="Tatoeba error into English (%)")
    seen.set(xscale="log", xlabel="training pairs (log scale)", title="Seen in training")
    seen.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    seen.xaxis.set(major_formatter="{x:,.0f}", minor_formatter="")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def hubs(by_cosine: np.ndarray, by_margin: np.ndarray) -> Figure:
    """The arguments count, for each target sentence, the sources that chose it."""
    worst = np.argsort(-by_cosine, kind="stable")[:12]
    figure, axes = plt.subplots(figsize=(7.5, 3.6))
    counts = {"rank": range(1, len(worst) + 1), "cosine": by_cosine[worst], "ratio margin": by_margin[worst]}
    table = pd.DataFrame(counts).melt("rank", var_name="score", value_name="count")
    sns.barplot(
        table, x="rank", y="count", hue="score", palette=[RED, BLUE], saturation=1, errorbar=None, ax=axes
    )
    axes.set(
        xlabel="English sentence, ranked by how often cosine chooses it",
        ylabel="sentences that choose it",
        title="Hubs: each can be the translation of one sentence at most",
    )
    legend_below(figure, axes, ncols=2)
    return figure


def gain_against_hubs(gains: Mapping[str, Estimate], hubs: Mapping[str, float]) -> Figure:
    """What the margin gains each encoder, beside how far its searches by cosine crowd on a few sentences."""
    names = sorted(gains, key=lambda name: -hubs[name])
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 1.8 + 0.42 * len(names)), sharey=True)
    left.barh(range(len(names)), [hubs[name] for name in names], 0.5, color=[colour(name) for name in names])
    left.set(xlabel="searches that end at the most chosen 1% (%)", title="Hubs under plain cosine")
    legend = score_rows(right, gains, "ratio margin − cosine (F1)", {}, names)
    right.set_title("What the margin gains")
    figure.legend(handles=legend, loc="outside lower center", ncols=2)
    return figure
