"""The paper's tables, with our rows. Each view takes the run and the results of some experiments."""

import numpy as np

from sentlab.evaluation.intervals import Arm, Suite, ratio
from sentlab.lesson.form import LessonRun
from sentlab.studies.sbert.claims import KINDS
from sentlab.studies.sbert.protocols import SentEval, Sts
from sentlab.studies.sbert.scales import depth, nli_scale, seeds, stsb_scale
from sentlab.tables.published import published
from sentlab.tables.table import CHECKPOINT
from sentlab.trials.results import Results

PAPERS_FEATURES = "u, v, |u-v|"
NAMES = {  # of our arms, in the paper's tables
    "untuned": "Mean BERT",
    "BERT, mean": "Mean BERT",
    "BERT, cls": "BERT CLS",
    "BERT, max": "Max BERT",
    "NLI": "SBERT-NLI-base",
}


def untuned(run: LessonRun, found: Results) -> None:
    """The part of Table 1 that needs no training."""
    table = published("sbert", "1")
    table.rows, table.missing = table.rows[:3], ""
    for arm in found:
        Sts().add(table, found, arm, NAMES.get(arm, arm))
    run.table(table)


def _with_checkpoint(run: LessonRun, protocol: Sts | SentEval, found: Results, authors: Results) -> None:
    table = protocol.table(found)
    for arm in authors:
        protocol.add(
            table, authors, arm, NAMES["NLI"], CHECKPOINT, f"{run.size.checkpoint}, through our code."
        )
    for arm in found:
        scale = f"{nli_scale(run, found, arm)}; {seeds(found, arm)}." if arm == "NLI" else ""
        protocol.add(table, found, arm, NAMES.get(arm, arm), note=scale)
    run.table(table)


def table_1(run: LessonRun, baselines: Results, nli: Results, *, authors: Results) -> None:
    _with_checkpoint(run, Sts(), baselines | nli, authors)
    if authors:
        run.log(
            "checkpoint", {name: authors["checkpoint", name].score for name in authors.sets("checkpoint")}
        )
        run.discuss("Table 1")


def roberta_in_table_1(run: LessonRun, tuned: Results) -> None:
    table, scale = published("sbert", "1"), f"{nli_scale(run, tuned, 'NLI')}; {seeds(tuned, 'NLI')}."
    table.add("SRoBERTa-NLI-base", {"STSb": tuned["NLI", "STSb"]}, note=scale)
    run.table(table, folded=True)


def table_2(run: LessonRun, regression: Results, *, cross: Results, two_stage: Results) -> None:
    table, scale = published("sbert", "2"), f"{stsb_scale(run, regression)}."
    if cross:
        table.add("BERT cross-encoder", {"STSb, base": cross["cross-encoder"]}, note=scale)
    after_nli = {"NLI + STSb, base": two_stage["NLI, then STSb"]} if two_stage else {}
    table.add("SBERT", {"STSb, base": regression["bi-encoder"], **after_nli}, note=scale)
    run.table(table)


def _pearson(predicted: np.ndarray, gold: np.ndarray) -> float:
    x, y = predicted - predicted.mean(), gold - gold.mean()
    return float(100 * (x @ y) / max(1e-12, np.sqrt((x @ x) * (y @ y))))


def table_3(run: LessonRun, on_seen: Results, seen: Results, on_new: Results, new: Results) -> None:
    table, splits = published("sbert", "3"), {"in-topic": on_seen | seen, "cross-topic": on_new | new}
    note = f"A stand-in for AFS: {len(on_seen.sets('TF-IDF'))} topics of BWS"
    for arm, name in KINDS.items():
        scores: dict[str, Arm] = {}
        for split, found in splits.items():
            scores[f"{split} r"] = Suite(found[arm, fold].by(_pearson) for fold in found.sets(arm))
            scores[f"{split} ρ"] = found[arm]
        table.add(name, scores, note=f"{note}." if arm == "TF-IDF" else f"{note}; {depth(run)}.")
    run.table(table)


def table_4(run: LessonRun, baselines: Results, ranked: Results) -> None:
    table, found = published("sbert", "4"), baselines | ranked
    stand_in = "" if found.used("wikipedia_sections") else "A stand-in: triplets built from WikiText."
    scale = f"{ranked.logged('triplet', 'counts')[0, 0]:,.0f} training triplets, {depth(run)}."
    for arm in found:
        name, note = ("SBERT-base", scale) if arm == "triplet" else (NAMES.get(arm, arm), "")
        table.add(name, {"accuracy": found[arm]}, note=note, caveats={"accuracy": stand_in})
    run.table(table)


def table_5(run: LessonRun, baselines: Results, probed: Results, *, authors: Results) -> None:
    _with_checkpoint(run, SentEval(), baselines | probed, authors)
    if authors:
        run.log(
            "checkpoint", {name: authors["checkpoint", name].score for name in authors.sets("checkpoint")}
        )
        run.discuss("Table 5")


def table_6(run: LessonRun, by_features: Results, on_nli: Results, mean: Results, on_stsb: Results) -> None:
    table, dev = published("sbert", "6"), "STSb dev"
    left, right = table.columns
    rows = {"mean pooling": {left: by_features[PAPERS_FEATURES, dev], right: mean["bi-encoder", dev]}}
    for column, found in ((left, on_nli), (right, on_stsb)):
        for arm in found:
            rows.setdefault(f"{arm} pooling", {})[column] = found[arm, dev]
    rows |= {f"({arm})": {left: by_features[arm, dev]} for arm in by_features}
    pairs = len(mean["bi-encoder", dev].groups)
    scale = f"Scored on {pairs:,} of the dev pairs; {nli_scale(run, by_features, PAPERS_FEATURES)}."
    for name, scores in rows.items():
        table.add(name, scores, note=f"{scale} Under STSb, the same dev pairs also chose the weights.")
    run.table(table)


def table_7(run: LessonRun, batching: Results) -> None:
    (arm,) = batching
    table, taken, count = (
        published("sbert", "7"),
        batching.seconds(arm),
        len(batching.logged(arm, "lengths")[0]),
    )
    device = "CPU" if batching.trials[arm][0].facts["hardware"]["device"] == "cpu" else "GPU"
    names = {
        "padded, any order": "SBERT-base",
        "padded, by length": "SBERT-base, smart batching",
        "no padding": "SBERT-base, no padding",
    }
    for way, name in names.items():
        note = f"{count} of STSb's sentences, {run.size.layers} layers."
        table.add(name, {device: ratio([count] * len(taken), taken[way])}, note=note)
    run.table(table)
