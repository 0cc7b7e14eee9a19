"""What the docs' page and the report show of Augmented SBERT."""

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

IDEA = (
    "A cross-encoder learns more from a few labels than a bi-encoder does. So let it label new pairs, and "
    "train the fast model on those too."
)
MAIN_TABLE = "augsbert-5"
LINKS = {
    "A1": ("kinds", "", "def compete"),
    "A2": ("gain", "augsbert-densities", "samplers = {"),
    **dict.fromkeys(("A3", "A4", "A5", "A6", "A7"), ("gain", "augsbert-5", "samplers = {")),
    **dict.fromkeys(("A8", "A9"), ("seeds", "", "finished = run.trials")),
    "A10": ("gains", "augsbert-domains", "def adapt"),
    "A11": ("directions", "augsbert-domains", "def adapt"),
}
