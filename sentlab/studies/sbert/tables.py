"""The tables of scores on Sentence-BERT's page of the docs."""

from statistics import fmean

from sentlab.studies.metrics import Lessons, Table, cell, signed, under
from sentlab.studies.sbert.claims import SBERT_TABLE_1, SBERT_TABLE_2, STS_SETS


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


LESSONS = "01", "02"
TABLES = {"similarity": similarity, "supervised": supervised}
