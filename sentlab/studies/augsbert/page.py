"""The tables of scores on Augmented SBERT's page of the docs."""

from functools import partial

from sentlab.studies.augsbert.tasks import TITLES, USUAL
from sentlab.studies.metrics import Lessons, Table, cell, parents, signed, under

SAMPLERS = ("random", "KDE", "BM25", "semantic", "BM25 + semantic")


def samplers(lessons: Lessons) -> Table:
    metrics, rows = lessons["03"], []
    for arm in SAMPLERS:
        scored, kept = metrics[f"silver/{arm}/scored"], metrics[f"silver/{arm}/kept"]
        gain = metrics[f"test/{arm}"] - metrics["test/gold only"]
        rows.append((arm, f"{scored:,.0f}", f"{kept:,.0f}", signed(gain)))
    return ("sampler", "pairs that the teacher scores", "pairs kept", "gain over gold only"), rows


def tasks(lessons: Lessons) -> Table:
    metrics = lessons["03"]
    sizes = under(metrics, "test_pairs/")
    rows = [["test pairs", *(f"{sizes[task]:,.0f}" for task in USUAL), ""]]
    for arm in ("TF-IDF", "teacher", "gold only", *SAMPLERS):
        scores = [*(metrics[f"test/{task}/{arm}"] for task in USUAL), metrics[f"test/{arm}"]]
        rows.append([f"gold + {arm}" if arm in SAMPLERS else arm, *map(signed, scores)])
    return ("model", *(TITLES[task] for task in USUAL), "mean"), rows


def routes(lessons: Lessons, metric: str) -> Table:
    scores = under(lessons["04"], f"{metric}/")
    arms = "TF-IDF", "teacher", "source only", "adapted", "in-domain"
    rows = [
        (route.replace("/", " to "), *(cell(scores, f"{route}/{arm}") for arm in arms))
        for route in parents(scores)
    ]
    return ("source to target", *arms), rows


LESSONS = "03", "04"
TABLES = {
    "samplers": samplers,
    "tasks": tasks,
    "routes": partial(routes, metric="average_precision"),
    "auc": partial(routes, metric="partial_auc"),
}
