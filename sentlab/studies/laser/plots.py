"""The figures of the LASER lessons. They name languages by code, so they need no font for each script."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

from lib.engine.checkpoint import History
from sentlab.evaluation.retrieval import language_share
from sentlab.lesson.plots import BLUE, PAPER, RED, colour, reach
from sentlab.trials.intervals import Estimate


def curves(histories: Mapping[str, History], start: float, ngrams: float) -> Figure:
    """`start` is the untrained encoder's dev accuracy, and `ngrams` the baseline's."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.6), sharex=True)
    for name, history in histories.items():
        losses = pd.Series(history.losses, range(1, len(history.losses) + 1))
        left.plot(losses.rolling(max(2, len(losses) // 30)).mean(), color=colour(name))
        right.plot(*zip((0, start), *history.dev, strict=True), marker="o", color=colour(name), label=name)
    right.axhline(ngrams, color=colour("character n-grams"), linestyle="--", label="character n-grams")
    left.set(xlabel="update", ylabel="training loss, all its terms", title="What is trained")
    right.set(xlabel="update", ylabel="dev accuracy into English (%)", ylim=(0, 102), title="What we want")
    right.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def projections(vectors: Mapping[str, Mapping[str, np.ndarray]]) -> Figure:
    """A panel for each model (the outer keys), with a colour for each language (the inner keys)."""
    figure, panels = plt.subplots(1, len(vectors), figsize=(3.3 * len(vectors), 3.8), squeeze=False)
    for axes, (name, languages) in zip(panels[0], vectors.items(), strict=True):
        stacked = normalize(np.vstack(list(languages.values())))
        points = TSNE(perplexity=min(30, len(stacked) / 4), max_iter=400, random_state=0).fit_transform(
            stacked
        )
        for copies in np.stack(np.split(points, len(languages)), axis=1)[:15]:
            axes.plot(*copies.T, color="#999999", linewidth=0.5, zorder=0)
        for index, (language, part) in enumerate(
            zip(languages, np.split(points, len(languages)), strict=True)
        ):
            axes.scatter(*part.T, s=9, alpha=0.6, linewidths=0, marker="os^vD"[index % 5], label=language)
        axes.set_title(
            f"{name}\nlanguage: {language_share(list(languages.values())):.1f}% of variance", size=10
        )
        axes.set(xticks=[], yticks=[], xlabel="t-SNE, first axis")
    panels[0, 0].set_ylabel("t-SNE, second axis")
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=9, markerscale=2
    )
    return figure


def error_matrices(errors: Mapping[str, pd.DataFrame]) -> Figure:
    figure, panels = plt.subplots(1, len(errors), figsize=(4.3 * len(errors), 3.8), squeeze=False)
    for axes, (name, table) in zip(panels[0], errors.items(), strict=True):
        image = axes.imshow(table, cmap="Oranges", vmin=0, vmax=100)
        for (row, column), value in np.ndenumerate(table.to_numpy()):
            if row != column:
                axes.text(
                    column, row, f"{value:.0f}", ha="center", va="center", color="w" if value > 60 else "k"
                )
        axes.set_xticks(range(len(table)), table.columns)
        axes.set_yticks(range(len(table)), table.index)
        axes.set(xlabel="language searched", ylabel="language of the query", title=name)
    figure.colorbar(image, ax=panels[0], label="error (%)")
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
    for index, ((name, scores), marker) in enumerate(zip(ours.items(), "os^vP", strict=False)):
        places = [languages.index(language) + 0.14 * (index - (len(ours) - 1) / 2) for language in scores]
        values, whiskers = [e.value for e in scores.values()], np.hstack([reach(e) for e in scores.values()])
        axes.errorbar(places, values, whiskers, fmt=marker, ms=4.5, lw=1, color=colour(name), label=name)
    known = [language for language in languages if language in paper]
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
    figure, axes = plt.subplots(figsize=(7.5, 3.3))
    for shift, counts, name, paint in (
        (-0.2, by_cosine, "cosine", RED),
        (0.2, by_margin, "ratio margin", BLUE),
    ):
        axes.bar(np.arange(1, len(worst) + 1) + shift, counts[worst], 0.4, color=paint, label=name)
    axes.set(
        xlabel="English sentence, ranked by how often cosine chooses it", ylabel="sentences that choose it"
    )
    axes.set(
        xticks=range(1, len(worst) + 1), title="Hubs: each can be the translation of one sentence at most"
    )
    axes.legend()
    return figure
