"""The figures and verdicts of lesson 01."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from lib.engine.neighbours import top_k
from sentlab.data.sample import EXAMPLES
from sentlab.evaluation.intervals import ratio
from sentlab.lesson import plots, show
from sentlab.lesson.form import LessonRun
from sentlab.studies.sbert import plots as own_plots
from sentlab.studies.sbert import tables
from sentlab.studies.sbert.backbone import Backbone
from sentlab.studies.sbert.claims import SBERT_TABLE_1, SBERT_TABLE_7, STS_SETS
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

IN_TURNS = "in turns"  # the one arm of a timing
BATCH = 16  # sentences, in the timing of smart batching
CORPUS = [text for texts in EXAMPLES.values() for text in texts]
QUERIES = [
    "I cannot log in.",
    "Housing is getting dearer.",
    "Do I need an umbrella?",
    "A bad day for investors.",
]
TOPICS = [topic for topic, texts in EXAMPLES.items() for _ in texts]


def _scale(run: LessonRun) -> str:
    return str(Backbone(run.size.backbone, run.size.layers))


def untuned_cosines(run: LessonRun, raw: Results) -> None:
    tables.untuned(run, raw)
    by_set = {arm: {label: raw[arm, label] for label in STS_SETS} for arm in raw}
    for label, name in STS_SETS.items():
        run.log(f"spearman/{name}", {arm: raw[arm, label].score for arm in raw})
    paper = {f"BERT, {name}": SBERT_TABLE_1[name] for name in ("mean", "cls")}
    caption = f"No training; {_scale(run)}. Whiskers are 95% intervals."
    if run.size.test_pairs:
        caption += f" STSb is whole; each other set is {run.size.test_pairs} random pairs."
    run.figure(
        "raw-bert", plots.suite(by_set, "Untuned BERT against counting words", plots.SPEARMAN, paper), caption
    )
    tfidf, mean, cls = (raw[arm, "STSb"] for arm in ("TF-IDF", "BERT, mean", "BERT, cls"))
    run.judge(
        "S1",
        f"STSb test, {len(tfidf.groups):,} pairs, {_scale(run)}",
        Condition("mean pooling − CLS", mean - cls),
        Condition("TF-IDF − mean pooling", tfidf - mean),
        Condition("TF-IDF − CLS", tfidf - cls),
    )


def every_pair(run: LessonRun, tfidf: Results, raw: Results) -> None:
    stsb = (tfidf | raw).on("STSb")
    predicted, gold = {arm: stsb[arm].runs[0] for arm in stsb}, np.asarray(stsb["TF-IDF"].gold)
    wrong_way = ", ".join(
        f"{np.mean(values[gold <= 0.2][:, None] > values[gold >= 0.8]):.0%} ({arm})"
        for arm, values in predicted.items()
    )
    run.figure(
        "cosines",
        plots.against_gold(predicted, gold, "Cosine against people's scores, STSb test"),
        "A dot is a pair, and the line joins the medians. The chance that an unrelated pair (scored up to "
        f"0.2) gets a higher cosine than an equivalent one (0.8 or more) is {wrong_way}.",
    )
    run.discuss("cosines")


def _projected(cost: Results, n: int) -> pd.DataFrame:
    """Seconds to find the closest pair of n sentences, by each round's timings."""
    seconds, (pairs, texts) = cost.seconds(IN_TURNS), cost.logged(IN_TURNS, "counts")[0]
    cross_seconds = n * (n - 1) / 2 * seconds.pairs / pairs
    bi_seconds = n * seconds.sentences / texts + seconds.cosines * (n / 10_000) ** 2
    return pd.DataFrame({"cross-encoder": cross_seconds, "bi-encoder": bi_seconds})


def closest_pair(run: LessonRun, cost: Results) -> None:
    curve = pd.DataFrame({n: _projected(cost, n).mean() for n in (10, 100, 1_000, 10_000)}).T
    caption = f"Ten times the sentences make a hundred times the pairs ({_scale(run)})."
    run.figure("cost", own_plots.search_cost(curve), caption)
    slow, fast = curve.loc[10_000]
    show.say(
        f"For 10,000 sentences, the cross-encoder would need **{slow / 3600:,.0f} hours** and the "
        f"bi-encoder **{fast:,.0f} seconds**. The paper reports 65 hours and 5 seconds on a V100 GPU."
    )
    run.log("closest_pair_seconds", {"cross-encoder": slow, "bi-encoder": fast})
    rounds = _projected(cost, 10_000)
    speed_up = ratio(rounds["cross-encoder"], rounds["bi-encoder"])
    run.judge(
        "S2",
        f"times projected from {run.size.timed_sentences // 2} STSb pairs, {_scale(run)}",
        Condition("cross-encoder's time ÷ bi-encoder's", speed_up, above=1_000),
        timing=True,
    )


def smart_batching(run: LessonRun, batching: Results) -> None:
    lengths, taken = batching.logged(IN_TURNS, "lengths")[0], batching.seconds(IN_TURNS)
    run.figure(
        "padding",
        own_plots.padding(lengths.tolist(), BATCH),
        f"The same {len(lengths)} STSb sentences, batched in two ways. The coloured area is the work.",
    )
    rates = {way: ratio([len(lengths)] * len(taken), taken[way]) for way in taken}
    run.log("sentences_per_second", {way: rate.value for way, rate in rates.items()})
    label = "the paper (on its six-core CPU)"
    run.figure(
        "batching",
        plots.scores(rates, "Encoding speed", "sentences a second", SBERT_TABLE_7, label),
        f"Batches of {BATCH}; {_scale(run)}. The machines differ: compare ratios, not rates.",
    )
    tables.table_7(run, batching)
    agree = "agree" if batching.logged(IN_TURNS, "same vectors")[0] else "do not agree"
    show.say(f"With and without padding, the vectors {agree} to four decimals.")
    gain = ratio(taken["padded, any order"], taken["padded, by length"])
    run.judge(
        "S3",
        f"{len(lengths)} STSb sentences in batches of {BATCH}, {_scale(run)}",
        Condition("time in any order ÷ time by length", gain, above=1),
        timing=True,
    )


def best_answers(run: LessonRun, encoded: Results) -> None:
    answers = {}
    for name in encoded:
        cosines, where = top_k(encoded.logged(name, "queries")[0], encoded.logged(name, "corpus")[0], k=1)
        answers[name] = [f"{CORPUS[i]} ({x:.2f})" for x, i in zip(cosines[:, 0], where[:, 0], strict=True)]
    show.table(pd.DataFrame(answers, index=QUERIES))
    run.discuss("search")


def clusters(run: LessonRun, encoded: Results) -> None:
    vectors = {name: encoded.logged(name, "corpus")[0] for name in encoded}
    means = KMeans(len(EXAMPLES), n_init=20, random_state=0)
    groups = {name: means.fit_predict(x) for name, x in vectors.items()}
    agreement = ", ".join(f"{adjusted_rand_score(TOPICS, x):.2f} ({name})" for name, x in groups.items())
    run.figure(
        "clusters",
        own_plots.clusters(PCA(2).fit_transform(vectors["ready-made"]), groups["ready-made"], TOPICS),
        "The ready-made encoder's vectors, labelled with their true topics. The clusters' agreement with the "
        f"topics, by the adjusted Rand index (1 is perfect, and 0 is chance), is {agreement}.",
    )


JUDGES = {"S1": untuned_cosines, "S2": closest_pair, "S3": smart_batching}
