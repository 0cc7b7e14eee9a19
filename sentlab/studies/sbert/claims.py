"""The claims of the Sentence-BERT paper, and its own figures, which the notebooks show beside ours."""

from sentlab.tables.published import published
from sentlab.tables.table import Table

PAPER, FIRST_NOTEBOOK = "Sentence-BERT", 1
CLAIMS = {
    "S1": "Untuned BERT's cosines are poor: CLS trails mean pooling, and both trail a word-level baseline",
    "S2": "A bi-encoder finds the closest pair of 10,000 sentences over 1,000× sooner than a cross-encoder",
    "S3": "Grouping sentences by length makes encoding faster",
    "S4": "Training on NLI alone raises STS scores",
    "S5": "Trained on STSb, a bi-encoder falls less than 3 points short of a cross-encoder",
    "S6": "With the regression objective, mean pooling is no worse than CLS, and better than max",
    "S7": "The features (u, v, |u-v|) train a better encoder than (u, v)",
    "S8": "The triplet objective raises triplet accuracy",
    "S9": "Vectors trained on NLI transfer to classification better than untuned BERT's",
}
PUBLISHED = {  # for the scoreboard, each at the paper's own scale
    "S1": "STSb: CLS 16.5, mean 46.4, GloVe 58.0",
    "S2": "65 hours against 5 seconds",
    "S3": "1.89× on a CPU",
    "S4": "+20.1 over seven sets",
    "S5": "+0.4 (84.67 against 84.30)",
    "S6": "STSb dev: +0.8 on CLS, +17.5 on max",
    "S7": "+14.7 on STSb dev",
    "S8": "80.4%, against 65% for mean word vectors",
    "S9": "+2.5 over seven tasks",
}

# Reimers & Gurevych (2019), all with BERT-base unless named.
NLI_PAIRS = 1_000_000
STS_SETS = {
    "STS12": "sts12",
    "STS13": "sts13",
    "STS14": "sts14",
    "STS15": "sts15",
    "STS16": "sts16",
    "STSb": "stsb",
    "SICK-R": "sickr",
}
_T1, _T2, _T3, _T4, _T5, _T6, _T7 = (published("sbert", number) for number in "1234567")


def _without_mean(table: Table, names: dict[str, str]) -> dict[str, dict[str, float]]:
    return {ours: table.only(table.columns[:-1]).values(theirs) for ours, theirs in names.items()}


# The same figures under our arms' names, for the plots.
SBERT_TABLE_1 = _without_mean(
    _T1,
    {
        "GloVe": "Mean GloVe",
        "mean": "Mean BERT",
        "cls": "BERT CLS",
        "NLI": "SBERT-NLI-base",
        "RoBERTa, NLI": "SRoBERTa-NLI-base",
    },
)
SBERT_TABLE_2 = {
    "untuned": SBERT_TABLE_1["mean"]["STSb"],
    "bi-encoder": _T2.values("SBERT")["STSb, base"],
    "cross-encoder": _T2.values("BERT cross-encoder")["STSb, base"],
    "NLI, then STSb": _T2.values("SBERT")["NLI + STSb, base"],
}
KINDS = {"TF-IDF": "TF-IDF", "cross-encoder": "BERT-base cross-encoder", "bi-encoder": "SBERT-base"}
SBERT_TABLE_3 = {
    x: {ours: _T3.values(theirs)[f"{x} ρ"] for ours, theirs in KINDS.items()}
    for x in ("in-topic", "cross-topic")
}
SBERT_TABLE_4 = {"triplet": _T4.values("SBERT-base")["accuracy"]}
SBERT_TABLE_5 = _without_mean(_T5, {"untrained": "Mean BERT", "NLI": "SBERT-NLI-base"})
SBERT_TABLE_6_NLI, _ON_STSB = (
    {name.removesuffix(" pooling").strip("()"): score for name, score in _T6.column(column).items()}
    for column in _T6.columns
)
SBERT_TABLE_6 = SBERT_TABLE_6_NLI | _ON_STSB  # the features under NLI, and the poolings under STSb
SBERT_TABLE_7 = {
    "padded, any order": _T7.values("SBERT-base")["CPU"],
    "padded, by length": _T7.values("SBERT-base, smart batching")["CPU"],
}


def _gain(table: Table) -> float:
    return table.values("SBERT-NLI-base")["Avg"] - table.values("Mean BERT")["Avg"]


_STSB = {name: scores["STSb"] for name, scores in SBERT_TABLE_1.items()}
EFFECTS: dict[str, tuple[float | None, ...]] = {  # the paper's own, for each of a claim's conditions
    # Its word-level baseline is GloVe, and ours TF-IDF.
    "S1": (_STSB["mean"] - _STSB["cls"], _STSB["GloVe"] - _STSB["mean"], _STSB["GloVe"] - _STSB["cls"]),
    "S2": (65 * 3600 / 5,),  # 65 hours against 5 seconds, on a V100
    "S3": (SBERT_TABLE_7["padded, by length"] / SBERT_TABLE_7["padded, any order"],),
    "S4": (_gain(_T1),),
    "S5": (SBERT_TABLE_2["bi-encoder"] - SBERT_TABLE_2["cross-encoder"],),
    "S6": (SBERT_TABLE_6["mean"] - SBERT_TABLE_6["cls"], SBERT_TABLE_6["mean"] - SBERT_TABLE_6["max"]),
    "S7": (SBERT_TABLE_6["u, v, |u-v|"] - SBERT_TABLE_6["u, v"],),
    "S8": (None,),  # it has no score for the untrained encoder
    "S9": (_gain(_T5),),
}
FOUND = {  # each lesson's answer. The braces name metrics of its recorded run
    "01_sbert_embeddings": "Vectors find the closest pair of 10,000 sentences in "
    "{closest_pair_seconds/bi-encoder:,.0f} seconds, where a cross-encoder needs "
    "{closest_pair_seconds/cross-encoder:,.0f}. On STSb, untuned BERT scores {spearman/stsb/BERT, mean:.1f}, "
    "where a count of shared words scores {spearman/stsb/TF-IDF:.1f}.",
    "02_sbert_objectives": "A few minutes of training, with no similarity label, take BERT-base from "
    "{nli/mean/untuned:.1f} to {nli/mean/NLI:.1f} over seven test sets, where a count of shared words scores "
    "{nli/mean/TF-IDF:.1f}. With such labels it reaches {regression/bi-encoder:.1f} on STSb.",
}


def headline(metrics: dict[tuple[str, str], dict[str, float]], effects: dict[str, float]) -> str:
    """For the README, from the metrics of each (run, notebook) and the first effect of each claim."""
    before, after = (metrics["laptop", "02"][f"nli/mean/{arm}"] for arm in ("untuned", "NLI"))
    return f"a short run on NLI lifts BERT-base from {before:.1f} to {after:.1f} over seven STS sets"
