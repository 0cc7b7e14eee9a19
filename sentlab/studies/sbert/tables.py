"""The tables of scores on Sentence-BERT's page of the docs."""

from statistics import fmean

from sentlab.studies.metrics import Lessons, Table, cell, signed, under
from sentlab.studies.sbert.claims import (
    SBERT_TABLE_1,
    SBERT_TABLE_2,
    SBERT_TABLE_6,
    SBERT_TABLE_6_NLI,
    STS_SETS,
)


def similarity(lessons: Lessons) -> Table:
    scores = {
        arm: [lessons["02"][f"nli/{name}/{arm}"] for name in STS_SETS.values()]
        for arm in ("TF-IDF", "untuned", "NLI")
    }
    scores["the paper's untuned"] = list(SBERT_TABLE_1["mean"].values())
    scores["the paper's NLI"] = list(SBERT_TABLE_1["NLI"].values())
    rows = [(arm, *map(signed, each), signed(fmean(each))) for arm, each in scores.items()]
    return ("model", *STS_SETS, "mean"), rows


def supervised(lessons: Lessons) -> Table:
    scores = under(lessons["02"], "regression/")
    rows = [(arm, signed(score), cell(SBERT_TABLE_2, arm)) for arm, score in scores.items()]
    return ("model", "STSb test, ours", "the paper's"), rows


def ablations(lessons: Lessons) -> Table:
    metrics, rows = lessons["02"], []
    for name, published in SBERT_TABLE_6_NLI.items():
        rows.append(("NLI", f"{name} pooling", signed(metrics[f"nli pooling/{name}"]), signed(published)))
    for name, published in SBERT_TABLE_6.items():
        if name in SBERT_TABLE_6_NLI:
            rows.append(("STSb", f"{name} pooling", signed(metrics[f"pooling/{name}"]), signed(published)))
        else:
            rows.append(("NLI", f"({name})", signed(metrics[f"features/{name}"]), signed(published)))
    return ("trained on", "with", "STSb test, ours", "STSb dev, the paper's"), sorted(
        rows, key=lambda row: row[0]
    )


LESSONS = "01", "02"
TABLES = {"similarity": similarity, "supervised": supervised, "ablations": ablations}
