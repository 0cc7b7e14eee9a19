"""The claims of the Augmented SBERT paper, and its own figures, which the notebooks show beside ours."""

from statistics import fmean

from sentlab.tables.published import published

PAPER, FIRST_NOTEBOOK = "Augmented SBERT", 3
CLAIMS = {
    "A1": "Given little gold data, a cross-encoder scores above a bi-encoder",
    "A2": "The scores of random pairs are further from gold's distribution than KDE's and BM25's are",
    "A3": "Adding BM25 silver pairs improves on gold alone",
    "A4": "Adding KDE silver pairs improves on gold alone",
    "A5": "Adding semantic-search silver pairs improves on gold alone",
    "A6": "Random silver pairs help less than BM25's",
    "A7": "Adding semantic search to BM25 brings no further gain",
    "A8": "The best of five seeds at 20% of training ends above the average seed",
    "A9": "Bi-encoders depend more on the seed than cross-encoders, and so gain more from choosing it",
    "A10": "Silver pairs from the target domain train a better model than the source domain's gold",
    "A11": "Adaptation gains more from a general domain to a narrow one than the other way round",
}
UNCHECKED = "stated; we could not check its figure"
PUBLISHED = {  # for the scoreboard, each at the paper's own scale
    "A1": "+5.7 on Spanish STS and +6.6 on Quora, at second hand",
    "A2": UNCHECKED,
    "A3": "+0.9 to +4.9 on five tasks, at second hand",
    "A4": "−0.1 to +6.0, at second hand",
    "A5": "−2.0 to +4.3, at second hand",
    "A6": "BM25 leads by 1.5 to 13.0, at second hand",
    "A7": "BM25 leads by −1.2 to +6.6, at second hand",
    "A8": UNCHECKED,
    "A9": UNCHECKED,
    "A10": "up to +37",
    "A11": UNCHECKED,
}

GOLD_ONLY, CONTROL = "gold only", "gold, more updates"
NEARER = 0.1  # A2's margin, which is half a grade of STSb's five
RIVALS = {  # for each condition: the better arm, the worse one, and the bar
    "A3": [("BM25", GOLD_ONLY, 0), ("BM25", CONTROL, 0)],
    "A4": [("KDE", GOLD_ONLY, 0)],
    "A5": [("semantic", GOLD_ONLY, 0), ("semantic", CONTROL, 0)],
    "A6": [("BM25", "random", 0)],
    "A7": [("BM25", "BM25 + semantic", -1)],
}
COLUMNS = {  # of its Table 5, by our tasks' names
    "spanish": "Spanish STS",
    "bws-cross-topic": "BWS cross-topic",
    "bws-in-topic": "BWS in-topic",
    "quora": "Quora",
    "mrpc": "MRPC",
}


def _effects(*columns: str) -> dict[str, tuple[float | None, ...]]:
    """As means over these columns. The paper has no control for the number of updates."""
    tasks = [published("augsbert", "5").column(column) for column in columns]
    return {
        claim: tuple(None if b == CONTROL else fmean(x[a] - x[b] for x in tasks) for a, b, _ in conditions)
        for claim, conditions in RIVALS.items()
    }


EFFECTS_BY_TASK = {task: _effects(column) for task, column in (COLUMNS | {"questions": "Quora"}).items()}
EFFECTS: dict[str, tuple[float | None, ...]] = {  # the paper's own, for each of a claim's conditions
    **_effects(*COLUMNS.values()),
    "A1": (None, None),  # on other tasks, or with other data
    "A2": (None, None),
    "A8": (None, None),
    "A9": (None, None),
    "A10": (None, None),  # we know only its largest gain, and ours is a mean
    "A11": (None, None),
}
FOUND = {  # each lesson's answer. The braces name metrics of its recorded run
    "03_augsbert_sampling": "As a mean over captions and headlines, a student scores {test/gold only:.1f} "
    "from a few gold pairs, {test/gold, more updates:.1f} if it trains on them for longer, and "
    "{test/BM25:.1f} with BM25's silver pairs. As many random pairs give {test/random:.1f}.",
    "04_augsbert_domains": "Silver pairs from the target gain {gain/in all:.1f} points of average precision "
    "on the source's gold, and {gain/text:.1f} on the same teacher's silver pairs from the source. "
    "The adapted student leads a count of shared words by only {gain/over TF-IDF:.1f}.",
}
UNITS = {"A2": "Wasserstein distance"}  # where an effect is neither in points nor a ratio


def headline(metrics: dict[tuple[str, str], dict[str, float]], effects: dict[str, float]) -> str:
    """For the README, from the metrics of each (run, notebook) and the first effect of each claim."""
    within = metrics["laptop", "03"]
    return (
        f"pairs that a cross-encoder has labelled gain {effects['A10']:.1f} points in a new domain. Within "
        f"one, they score {within['test/BM25']:.1f} over two tasks, where longer training without them "
        f"scores {within['test/gold, more updates']:.1f}"
    )
