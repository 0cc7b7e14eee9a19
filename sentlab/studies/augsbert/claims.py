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

COLUMNS = {  # of its Table 5, by our tasks' names
    "spanish": "Spanish STS",
    "bws-cross-topic": "BWS cross-topic",
    "bws-in-topic": "BWS in-topic",
    "quora": "Quora",
    "mrpc": "MRPC",
}
AUGSBERT_TABLE_5 = {task: published("augsbert", "5").column(column) for task, column in COLUMNS.items()}


_RIVALS = {
    "A1": ("teacher", "gold only"),
    "A3": ("BM25", "gold only"),
    "A4": ("KDE", "gold only"),
    "A5": ("semantic", "gold only"),
    "A6": ("BM25", "random"),
    "A7": ("BM25", "BM25 + semantic"),
}
GAINS = {  # over gold alone
    task: {arm: score - scores["gold only"] for arm, score in scores.items()}
    for task, scores in AUGSBERT_TABLE_5.items()
}
EFFECTS_BY_TASK = {  # for a run on one of the paper's own tasks
    task: {claim: (scores[a] - scores[b],) for claim, (a, b) in _RIVALS.items() if a in scores}
    for task, scores in AUGSBERT_TABLE_5.items()
}
EFFECTS: dict[str, tuple[float | None, ...]] = {  # the paper's own, for each of a claim's conditions
    # These are means over its own tasks, which leave out STSb.
    **{
        claim: (fmean(task[claim][0] for task in EFFECTS_BY_TASK.values() if claim in task),)
        for claim in _RIVALS
    },
    "A2": (None, None),
    "A8": (None, None),
    "A9": (None, None),
    "A10": (None,),  # we know only its largest gain, and ours is a mean
    "A11": (None,),
}
UNITS = {"A2": "Wasserstein distance"}  # where an effect is neither in points nor a ratio


def headline(metrics: dict[tuple[str, str], dict[str, float]], effects: dict[str, float]) -> str:
    """For the README, from the metrics of each (run, notebook) and the first effect of each claim."""
    return (
        f"pairs that a cross-encoder has labelled gain {effects['A10']:.1f} points in a new domain, and "
        f"{effects['A3']:.1f} within one"
    )
