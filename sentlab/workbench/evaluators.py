"""How a model is measured: by the order of its scores for labelled pairs, or by a search for the answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from lib.engine.encoder import SentenceEncoder
from sentlab.cache.stages import Stages
from sentlab.data.splits import groups_of
from sentlab.evaluation.binary import average_precision, best_threshold, f1
from sentlab.evaluation.intervals import Arm
from sentlab.evaluation.pool import Pool, by_bm25, by_vectors, mrr
from sentlab.evaluation.similarity import Scorer, predict, spearman, tfidf_cosines
from sentlab.workbench.split import Split

Metric = Callable[[np.ndarray, np.ndarray], float]
TFIDF, BM25 = "TF-IDF", "BM25"
FEWEST_GROUPS = 20  # to resample whole ones
DEPTHS = (1, 10)  # of recall@k
WORST = 50  # errors that are listed


@dataclass
class Evaluation:
    """One model, measured. The verdict is on this very model and not on its recipe, so no seed varies."""

    dev: float
    test: Arm
    beats_chance: bool  # on test
    extras: dict[str, float]  # figures beside the metric
    errors: pd.DataFrame  # the worst on test


def resampling_groups(split: Split) -> np.ndarray | None:
    """What the test pairs are resampled by: the user's groups, or else chains of shared sentences."""
    for groups in (split.test_groups, groups_of(split.test)):
        if groups is not None and len(set(groups)) >= FEWEST_GROUPS:
            return groups
    return None


def _precision(scores: np.ndarray, labels: np.ndarray) -> float:
    """A resample of a small test set may hold one class only."""
    return average_precision(scores, labels) if np.ptp(labels) else 100 * float(labels[0])


def _pair_score(metric: Metric, model: Scorer, pairs: pd.DataFrame) -> float:
    return metric(predict(model, pairs), pairs["label"].to_numpy())


def _search_score(student: SentenceEncoder, pairs: pd.DataFrame) -> float:
    return mrr(Pool(pairs, key=str).ranks(partial(by_vectors, student))[:, 0])


class PairEvaluator:
    """For labelled pairs: average precision if the labels are yes and no, and else Spearman's correlation."""

    baseline = TFIDF
    suspect = "Its scores follow the labels no better than chance: check that column."

    def __init__(self, split: Split, binary: bool, stages: Stages) -> None:
        self.dev, self.test, self.binary, self.stages = split.dev, split.test, binary, stages
        self.metric = "average precision" if binary else "Spearman"
        self.measure: Metric = _precision if binary else spearman
        self.groups = resampling_groups(split)

    def during_training(self, model: Scorer) -> Callable[[], float]:
        """The dev score that chooses a checkpoint."""
        return partial(_pair_score, self.measure, model, self.dev.drop(columns="row"))

    def evaluate_baseline(self) -> Evaluation:
        return self.from_scores(tfidf_cosines(self.dev), tfidf_cosines(self.test))

    def evaluate(self, model: Scorer) -> Evaluation:
        """In fp32, as the saved model will score."""
        dev, test = (self.stages.array(model.score, p["text_a"], p["text_b"]) for p in (self.dev, self.test))
        return self.from_scores(dev, test)

    def from_scores(self, dev: np.ndarray, test: np.ndarray) -> Evaluation:
        labels, extras = self.test["label"].to_numpy(), {}
        arm = Arm(test, labels, metric=self.measure, groups=self.groups, trained=False)
        scores = arm.runs[0]
        if self.binary:
            threshold = best_threshold(dev, self.dev["label"])
            extras = {"threshold": threshold, "f1": f1(scores >= threshold, labels)}
            miss = (scores - threshold) * (1 - 2 * labels)  # how far on the wrong side of the threshold
        else:
            miss = abs(rankdata(scores) - rankdata(labels))
        worst = np.argsort(-miss, kind="stable")[: min(WORST, (miss > 0).sum())]
        return Evaluation(
            dev=self.measure(dev, self.dev["label"].to_numpy()),
            test=arm,
            beats_chance=arm.by(spearman).estimate().low > 0,
            extras=extras,
            errors=self.test[["row", "text_a", "text_b", "label"]].assign(cosine=scores).iloc[worst],
        )

    def remarks(self) -> list[str]:
        return []


class RetrievalEvaluator:
    """For pairs with no labels: how high does a question rank its answer, among all the `answers`?

    The pools tell texts apart by `str`, so that "x < 5" and "x > 5" stay two questions.
    """

    baseline, metric = BM25, "MRR"
    suspect = "It finds the answers no better than chance: check that each row's texts belong together."

    def __init__(self, split: Split, answers: Iterable[str], stages: Stages) -> None:
        self.dev, self.stages = split.dev, stages
        self.pool = Pool(pd.concat([split.dev, split.test], ignore_index=True), answers, key=str)
        test = Pool(split.test, key=str)
        self.questions = test.asked  # they follow dev's in the pool, since the two sides share none
        groups = resampling_groups(split)
        self.groups = None if groups is None else groups[test.first_pairs]

    def during_training(self, model: Any) -> Callable[[], float]:
        """The dev score that chooses a checkpoint. To be cheap, it searches only dev's own answers."""
        return partial(_search_score, model, self.dev.drop(columns="row"))

    def evaluate_baseline(self) -> Evaluation:
        return self.from_ranks(self.pool.ranks(by_bm25))

    def evaluate(self, model: Any) -> Evaluation:
        return self.from_ranks(self.stages.array(self.pool.ranks, partial(by_vectors, model)))

    def from_ranks(self, found: np.ndarray) -> Evaluation:
        """`found` is what the pool's `ranks` gives."""
        dev, test = np.split(found, [len(found) - len(self.questions)])
        ranks, decoys, first = test.T
        arm = partial(Arm, groups=self.groups, trained=False)
        extras: dict[str, float] = {}
        for k in DEPTHS:
            hits = arm(ranks <= k).estimate()
            extras |= {f"recall@{k}": hits.value, f"recall@{k} low": hits.low, f"recall@{k} high": hits.high}
        asked = self.questions[["row", "text_a", "text_b"]]
        asked = asked.assign(rank=ranks, found_first=[self.pool.answers[int(i)] for i in first])
        return Evaluation(
            dev=mrr(dev[:, 0]),
            test=arm(1 / ranks),
            # Merely pushing the training answers away lifts every other answer, so decoys set the bar.
            beats_chance=(arm(1 / ranks) - arm(1 / decoys)).low > 0,
            extras=extras,
            errors=asked[ranks > 1].sort_values("rank", ascending=False, kind="stable").head(WORST),
        )

    def remarks(self) -> list[str]:
        return [
            f"Each of {len(self.questions):,} test questions searched all {len(self.pool.answers):,} answers."
        ]


Evaluator = PairEvaluator | RetrievalEvaluator
