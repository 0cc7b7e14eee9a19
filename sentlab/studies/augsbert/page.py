"""The tables of scores on Augmented SBERT's page of the docs."""

from sentlab.studies.metrics import Lessons, Table, cell, parents, signed, under


def samplers(lessons: Lessons) -> Table:
    metrics, rows = lessons["03"], []
    for task in under(metrics, "test_pairs/"):
        for method, score in under(metrics, f"test/{task}/").items():
            silver = under(metrics, f"silver/{task}/{method}/")
            counts = [f"{silver[name]:,.0f}" if silver else "" for name in ("teacher calls", "pairs kept")]
            gain = score - metrics[f"test/{task}/gold only"]
            rows.append((task, method, signed(score), signed(gain), *counts))
    return ("task", "model", "test score", "over gold only", "teacher calls", "silver pairs"), rows


def routes(lessons: Lessons) -> Table:
    scores = under(lessons["04"], "average_precision/")
    arms = "TF-IDF", "teacher", "source only", "source silver", "adapted", "in-domain"
    rows = [
        (route.replace("/", " to "), *(cell(scores, f"{route}/{arm}") for arm in arms))
        for route in parents(scores)
    ]
    return ("source to target", *arms), rows


LESSONS = "03", "04"
SHOWN = "5", "domains"
TABLES = {"samplers": samplers, "routes": routes}
