"""The space of sentence vectors, drawn: a dozen of our own sentences, as a model trains and once it has."""

from dataclasses import replace
from itertools import count

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.decomposition import PCA, KernelPCA
from sklearn.preprocessing import normalize

from lib.engine.encoder import SentenceEncoder
from lib.engine.training import train
from sentlab.evaluation.retrieval import cosines
from sentlab.lesson import show
from sentlab.lesson.form import LessonRun
from sentlab.lesson.plots import BLUE, GREEN, GREY, INK, ORANGE, PINK
from sentlab.studies.laser.lab import Hyperparameters, recipe_of
from sentlab.studies.laser.translator import Text, Translator
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial

SENTENCES = pd.DataFrame(
    {
        "en": [
            "I think that my dog is hungry.",
            "I think that it will rain tomorrow.",
            "I think that this book is too expensive.",
        ],
        "es": [
            "Creo que mi perro tiene hambre.",
            "Creo que mañana va a llover.",
            "Creo que este libro es demasiado caro.",
        ],
        "de": [
            "Ich glaube, mein Hund hat Hunger.",
            "Ich glaube, morgen wird es regnen.",
            "Ich glaube, dieses Buch ist zu teuer.",
        ],
        "ru": [
            "Я думаю, что моя собака голодна.",
            "Я думаю, что завтра будет дождь.",
            "Я думаю, что эта книга слишком дорогая.",
        ],
    },
    index=["the dog", "the rain", "the book"],
)
TEXTS = list(SENTENCES.to_numpy().ravel())
PAINTS = dict(zip(SENTENCES.index, (BLUE, ORANGE, GREEN), strict=True))
MOMENTS = (0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.7, 1)  # shares of the run
DRAWN = (0, 3, 5, 8)  # of those
POOL = 200  # held-out pairs of each language with English


def neighbours(matrix: np.ndarray) -> tuple[float, float]:
    """Of n sentences and then their translations: % nearest to their own language, and to their partner."""
    half, own = len(matrix) // 2, np.arange(len(matrix))
    nearest = np.where(np.eye(len(matrix), dtype=bool), -np.inf, matrix).argmax(axis=1)
    return 100 * np.mean(nearest // half == own // half), 100 * np.mean(nearest == (own + half) % len(matrix))


def watch(trial: Trial, design: Hyperparameters, text: Text) -> None:
    """It trains past the cache, which keeps only a run's last weights."""
    translator, updates = Translator(trial, design, text), trial.size(design.updates, 4)
    held_out = (translator.held_out("dev", [x, "en"], POOL) for x in design.languages)
    pools = [list(pairs.to_numpy().T.ravel()) for pairs in held_out if len(pairs)]
    moments, done, seen = [round(share * updates) for share in MOMENTS], count(), {}

    def look() -> float:
        if (update := next(done)) in moments:
            shares = [neighbours(cosines(translator.encoder, pool, pool)) for pool in pools]
            seen[update] = cosines(translator.encoder, TEXTS, TEXTS), np.reshape(shares, (-1, 2)).mean(axis=0)
        return 0.0

    look()
    recipe = replace(recipe_of(translator.design), steps=updates, evaluations=updates)
    train(translator.model, translator.batches, recipe, dev_score=look)
    trial.log("updates", moments)
    trial.log("cosines", [seen[update][0] for update in moments])
    trial.log("neighbours", np.nan_to_num([seen[update][1] for update in moments]))


def _scatter(axes: Axes, points: np.ndarray) -> None:
    """A sentence is its language's code, in its meaning's colour. Lines join the translations."""
    for (meaning, paint), some in zip(PAINTS.items(), points.reshape(*SENTENCES.shape, 2), strict=True):
        middle = some.mean(axis=0)
        for language, point in zip(SENTENCES.columns, some, strict=True):
            axes.plot(*zip(point, middle, strict=True), color=paint, linewidth=0.7, alpha=0.5, label=meaning)
            axes.plot(*point, "o", color=paint, markersize=4)
            axes.annotate(language, point, (3, 3), textcoords="offset points", color=paint, size=9)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=GREY)
    axes.margins(0.18)


def _legend(figure: Figure, *more: Line2D) -> None:
    marks = [Line2D([], [], marker="o", color=paint, label=name) for name, paint in PAINTS.items()]
    figure.legend(handles=[*marks, *more], loc="outside lower center", ncols=5)


def through_training(run: LessonRun, found: Results) -> None:
    updates, matrices, shares = (found.logged("watched", x)[0] for x in ("updates", "cosines", "neighbours"))
    figure, panels = plt.subplot_mosaic("abe;cde", figsize=(9.5, 5), width_ratios=(1, 1, 1.45))
    for key, moment in zip("abcd", DRAWN, strict=True):
        _scatter(panels[key], KernelPCA(2, kernel="precomputed").fit_transform(matrices[moment]))
        panels[key].set_title(f"after {updates[moment]:,.0f} updates")
    for column, (name, paint) in enumerate({"in its own language": PINK, "its translation": INK}.items()):
        panels["e"].plot(updates, shares[:, column], "o-", color=paint, markersize=4, label=name)
        run.log(f"nearest is {name}", {"at first": shares[0, column], "at last": shares[-1, column]})
    panels["e"].set(xlabel="update", ylabel="held-out sentences (%)", ylim=(0, 102))
    panels["e"].set_title("A sentence's nearest neighbour is")
    panels["e"].legend()
    _legend(figure)
    show.table(SENTENCES.T)
    caption = (
        "Left: the twelve sentences, on the two directions in which they differ most at that moment. "
        f"Right: up to {POOL} held-out sentences of a language, mixed with their English translations."
    )
    run.figure("space", figure, caption)
    run.discuss("space")


def landing(encoder: SentenceEncoder, lines: list[str]) -> tuple[pd.DataFrame, Figure]:
    """Each line's nearest neighbour, among the twelve and the other lines, and a map of them all."""
    texts = [*lines, *TEXTS]
    vectors = normalize(encoder.encode(texts))
    closeness = np.where(np.eye(len(texts), dtype=bool), -1, vectors @ vectors.T)[: len(lines)]
    nearest = {"nearest": [texts[i] for i in closeness.argmax(axis=1)], "cosine": closeness.max(axis=1)}
    points = PCA(2).fit_transform(vectors)
    figure, axes = plt.subplots(figsize=(6.5, 4.5))
    _scatter(axes, points[len(lines) :])
    (yours,) = axes.plot(*points[: len(lines)].T, "*", color=INK, markersize=9, label="yours, by number")
    for number, point in enumerate(points[: len(lines)], 1):
        axes.annotate(str(number), point, (5, -9), textcoords="offset points", weight="bold")
    axes.set_title("The two directions in which these sentences differ most")
    _legend(figure, yours)
    return pd.DataFrame({"yours": lines, **nearest}, range(1, len(lines) + 1)), figure
