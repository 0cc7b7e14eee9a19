"""The figures of the lesson on domain adaptation. Most have a panel for each route."""

import math
from collections.abc import Iterable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from sklearn.metrics import roc_curve

from sentlab.evaluation.intervals import Arm, Estimate
from sentlab.lesson.plots import BLUE, GREY, INK, ORANGE, colour, score_rows
from sentlab.trials.evidence import CURVE
from sentlab.trials.results import Results


def _panels(routes: Iterable[str], height: float, sharey: bool = True) -> tuple[Figure, dict[str, Axes]]:
    names = list(routes)
    columns, rows = min(2, len(names)), math.ceil(len(names) / 2)
    size = 9, 1 + height * rows
    figure, grid = plt.subplots(rows, columns, figsize=size, squeeze=False, sharex=True, sharey=sharey)
    for spare in grid.flat[len(names) :]:
        spare.remove()
    for name, axes in zip(names, grid.flat, strict=False):
        axes.set_title(name)
    return figure, dict(zip(names, grid.flat, strict=False))


def roc(ranking: np.ndarray, limit: float = 0.05) -> Figure:
    """The whole curve of a ranking of 1s and 0s, and beside it the part that AUC(limit) measures."""
    false_rate, true_rate, _ = (100 * x for x in roc_curve(ranking, -np.arange(len(ranking))))
    edge = 100 * limit
    figure, panels = plt.subplots(1, 2, figsize=(8.5, 3.3), sharey=True)
    for axes, title, right in zip(panels, ("The ROC curve", "Its left edge"), (100, 2 * edge), strict=True):
        axes.plot(false_rate, true_rate, color=BLUE, label="the ranking")
        axes.plot([0, 100], [0, 100], color=GREY, linestyle="--", label="guessing")
        area = {"color": ORANGE, "alpha": 0.5, "linewidth": 0, "label": f"the area of AUC({limit})"}
        axes.fill_between(false_rate.clip(max=edge), true_rate, **area)
        axes.plot([0, edge, edge], [100, 100, 0], color=INK, linestyle=":", label="the most that it could be")
        axes.set(xlim=(-right / 100, right), ylim=(0, 104), xlabel="false-positive rate (%)", title=title)
    panels[0].set_ylabel("duplicates found (%)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def routes(scores: Mapping[str, Mapping[str, Arm]], unit: str) -> Figure:
    """Each arm's score on each route's target."""
    figure, panels = _panels(scores, 2.4)
    for route, axes in panels.items():
        estimates = {name: arm.estimate() for name, arm in scores[route].items()}
        legend = score_rows(axes, estimates, unit, {}, list(estimates))
    figure.legend(handles=legend, loc="outside lower center", ncols=2)
    return figure


def parts_of_gain(gains: Mapping[str, Mapping[str, Estimate]], unit: str) -> Figure:
    """A panel for each part, with a row for each route."""
    rows = list(next(iter(gains.values())))
    figure, panels = plt.subplots(
        1, len(gains), figsize=(9.5, 1.8 + 0.42 * len(rows)), sharex=True, sharey=True
    )
    for axes, (title, estimates) in zip(panels, gains.items(), strict=True):
        legend = score_rows(axes, estimates, unit, {}, rows)
        axes.set_title(title.replace(": ", ":\n"))
    figure.legend(handles=legend, loc="outside lower center")
    return figure


def silver_by_gold(told: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    """For each route, the (silver, gold) labels of the same pairs."""
    kinds = {"duplicates": BLUE, "other pairs": ORANGE}
    figure, panels = _panels(told, 2.1)
    for route, axes in panels.items():
        silver, gold = told[route]
        sns.histplot(
            pd.DataFrame({"silver label": silver, "gold": np.where(gold, "duplicates", "other pairs")}),
            x="silver label",
            hue="gold",
            hue_order=list(kinds),
            palette=kinds,
            bins=10,
            binrange=(0, 1),
            stat="percent",
            common_norm=False,
            multiple="dodge",
            shrink=0.85,
            alpha=1,
            linewidth=0,
            legend=False,
            ax=axes,
        )
        axes.set_ylabel("share of its kind (%)")
    handles = [Patch(color=paint, label=f"{kind}, by people's labels") for kind, paint in kinds.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    return figure


def student_curves(students: Mapping[str, Mapping[str, tuple[Results, str]]], unit: str) -> Figure:
    """For each route, the dev curves of its students: by name, an experiment and one of its arms."""
    figure, panels = _panels(students, 2.1, sharey=False)
    for route, axes in panels.items():
        for name, (results, arm) in students[route].items():
            curves = results.curves
            dev = curves[(curves["arm"] == arm) & (curves["kind"] == CURVE)]
            line = {"units": "seed", "estimator": None, "marker": "o", "markersize": 4, "alpha": 0.7}
            sns.lineplot(dev, x="update", y="value", color=colour(name), ax=axes, **line)
        axes.set_ylabel("")
    figure.supylabel(unit, size="medium")
    handles = [Line2D([], [], color=colour(name), label=name) for name in students[route]]
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    return figure
