"""The paper's tables, with our rows."""

from collections.abc import Mapping

import pandas as pd

from sentlab.evaluation.intervals import Arm, ratio
from sentlab.lesson.run import Run
from sentlab.tables.published import published
from sentlab.tables.table import Table
from sentlab.trials.results import Results

CONVERTED = "B4-1-1, converted"
HOW_CONVERTED = (
    "Not pretrained as a Funnel: a trained MiniLM, regrouped, and fine-tuned once on a few thousand examples "
    "cut to a short length. It is scored on a subset of a large test set."
)
LAYOUTS = {
    "flat": "flat",
    "no skip dropout": "Funnel",
    "baseline": "Funnel, skip dropout",
    "shared layers": "Funnel, skip dropout, shared layers",
}
GLUE = {
    "CoLA": ("CoLA", "Matthews"),
    "MRPC": ("MRPC", "accuracy"),
    "STS-B": ("STSb", "Spearman"),
    "RTE": ("RTE", "accuracy"),
}
LONG_TEXTS = {
    "IMDB": "imdb",
    "DBpedia": "dbpedia",
    "Yelp-2": "yelp_2",
    "Yelp-5": "yelp_5",
    "Amazon-2": "amazon_2",
}


def costs(run: Run, counted: pd.DataFrame) -> None:
    table = published("funnel", "1-cost")
    for layout, row in counted.iterrows():
        scores = {kind: float(row[kind]) for kind in ("FLOPs", "parameters", "FLOPs counted at 512")}
        table.add(f"{layout} against {row['against']}", scores)
    run.table(table)


def times(run: Run, seconds: Mapping[int, pd.DataFrame], width: int) -> None:
    """`seconds` has each length's rounds, with a column for each layout."""
    table = published("funnel", "11")
    for layout in ("B6-6-6", "B4-4-4"):
        shares = {f"{length} tokens": ratio(taken[layout], taken["L12"]) for length, taken in seconds.items()}
        table.add(layout, shares, note=f"A forward and a backward pass at width {width}.")
    run.table(table)


def _add_pretrained(table: Table, found: Results, names: Mapping[str, str], scale: str) -> None:
    for arm, name in names.items():
        if arm in found:
            table.add(name, {task: found[arm, task] for task in found.sets(arm)}, note=f"On {scale}.")


def _error(hits: Arm) -> Arm:
    return Arm(1 - hits.runs, trained=hits.trained)


def table_6(run: Run, found: Results, scale: str) -> None:
    table = published("funnel", "6")
    _add_pretrained(table, found, {row.name: row.name for row in table.rows}, scale)
    run.table(table)


def table_2(run: Run, found: Results, scale: str) -> None:
    table = published("funnel", "2")
    _add_pretrained(table, found, {"flat, ELECTRA": "flat", "Funnel, ELECTRA": "Funnel"}, scale)
    run.table(table)


def table_1(run: Run, found: Results, scale: str) -> None:
    """The scores, of which ours fill only AG News's."""
    table = published("funnel", "1-texts")
    for arm, name in LAYOUTS.items():
        if arm in found:
            table.add(name, {"AG": _error(found[arm])}, note=f"On {scale}.")
    run.table(table, folded=True)


def downstream(run: Run, tuned: Results) -> None:
    """The converted encoder in Table 1, and in Tables 3 to 5."""
    glue, texts, large = (published("funnel", number) for number in ("1-glue", "1-texts", "3-5"))
    glue.add(
        CONVERTED,
        {x: tuned[task, f"{metric}/ours"] for x, (task, metric) in GLUE.items()},
        note=HOW_CONVERTED,
    )
    errors = {x: _error(tuned[task, "accuracy/ours"]) for x, task in LONG_TEXTS.items() if task in tuned}
    texts.add(CONVERTED, errors, note=HOW_CONVERTED)
    scores = {
        "RACE": tuned["RACE", "accuracy/ours"],
        "SQuAD 1.1 EM": tuned["SQuAD", "exact match/ours"],
        "SQuAD 1.1 F1": tuned["SQuAD", "F1/ours"],
    }
    large.add(CONVERTED, scores, note=HOW_CONVERTED, caveats={"RACE": "Its middle-school part only."})
    for table in (glue, texts, large):
        run.table(table, folded=True)
