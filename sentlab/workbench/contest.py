"""Augmented SBERT on a user's pairs. Every step is cached, so an interrupted run continues."""

import time
import warnings
from collections.abc import Sequence
from functools import partial
from os import PathLike

import numpy as np
import pandas as pd

import lib
from lib.augsbert import BM25, Semantic, Teacher, Union
from lib.engine.encoder import SentenceEncoder
from lib.engine.training import Objective, Recipe, train
from lib.folders.sbert import load_cross_encoder
from lib.sbert import CrossEncoder, PairScoring
from sentlab.data.source import subset
from sentlab.data.splits import sentences, without
from sentlab.evaluation.similarity import Scorer, predict
from sentlab.trials.cache import Stages
from sentlab.workbench.judging import metric_of
from sentlab.workbench.ranking import Ranking
from sentlab.workbench.split import Split

STUDENT_RECIPE = Recipe(epochs=2, learning_rate=5e-5, evaluations=4)
TEACHER_RECIPE = Recipe(epochs=2, learning_rate=5e-5, evaluations=2)
SILVER_PER_GOLD = 2
MOST_UNLABELLED = 20_000  # sentences


def _examples(pairs: pd.DataFrame) -> list[tuple[str, str, float]]:
    return list(pairs[["text_a", "text_b", "label"]].itertuples(index=False, name=None))


def _dev_score(model: Scorer, pairs: pd.DataFrame, binary: bool) -> float:
    return metric_of(binary)(predict(model, pairs), pairs["label"].to_numpy())


def _seconds_a_pair(objective: Objective, pairs: pd.DataFrame) -> float:
    """Of training, from a few real updates. The first ones also pay for setting up."""
    for steps in (1, 3):
        began = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            train(objective, _examples(subset(pairs, 16 * steps)), Recipe(steps=steps))
    return (time.perf_counter() - began) / (16 * steps)


class Contest:
    """Test pairs are never read here, except to keep their sentences out of the silver data."""

    def __init__(
        self,
        split: Split,
        binary: bool,
        model: str | PathLike[str],
        teacher: str | PathLike[str] | None,
        unlabelled: Sequence[str] = (),
        stages: Stages | None = None,
    ) -> None:
        self.split, self.binary, self.stages = split, binary, stages or Stages()
        self.model, self.teacher = model, teacher
        alone = pd.DataFrame({"text_a": unlabelled, "text_b": unlabelled}, dtype=str)
        self.unlabelled = subset(
            without(alone, sentences(split.dev) + sentences(split.test)), MOST_UNLABELLED
        )
        self.silver_budget = SILVER_PER_GOLD * len(split.train) + len(self.unlabelled)

    def estimate(self) -> tuple[float, float]:
        """Seconds without and with augmentation. Scoring a pair costs about a third of training on it."""
        gold, dev, test = map(len, self.split.sides().values())

        def pairs(recipe: Recipe, trained: float) -> float:
            return trained + (dev * (recipe.evaluations + 1) + test) / 3

        student = _seconds_a_pair(Ranking(lib.load(self.model)), self.split.train)
        certain = student * (pairs(STUDENT_RECIPE, STUDENT_RECIPE.epochs * gold) + (dev + test) / 3)
        if self.teacher is None:
            return certain, certain
        teacher = _seconds_a_pair(PairScoring(load_cross_encoder(self.teacher)), self.split.train)
        certain += teacher * pairs(TEACHER_RECIPE, TEACHER_RECIPE.epochs * gold)
        silver = self.silver_budget
        return certain, certain + teacher * silver / 3 + student * pairs(
            STUDENT_RECIPE, STUDENT_RECIPE.epochs * (gold + silver)
        )

    def scores(self, model: Scorer, pairs: pd.DataFrame) -> np.ndarray:
        """In fp32, as the saved model will give them."""
        return self.stages.array(model.score, pairs["text_a"], pairs["text_b"])

    def _fit(self, objective: Ranking | PairScoring, pairs: pd.DataFrame, recipe: Recipe, name: str) -> None:
        dev = self.split.dev.drop(columns="row")
        score = partial(_dev_score, objective.encoder, dev, self.binary)
        self.stages.train(objective, _examples(pairs), recipe, score, name)

    def train_student(self, silver: pd.DataFrame | None = None) -> SentenceEncoder:
        student = lib.load(self.model)
        name = "training on gold" if silver is None else "training on gold and silver"
        self._fit(Ranking(student), pd.concat([self.split.train, silver]), STUDENT_RECIPE, name)
        return student

    def train_teacher(self) -> CrossEncoder:
        assert self.teacher is not None
        teacher = load_cross_encoder(self.teacher)
        self._fit(PairScoring(teacher), self.split.train, TEACHER_RECIPE, "training the teacher")
        return teacher

    def silver(self, student: SentenceEncoder, teacher: CrossEncoder) -> pd.DataFrame:
        """New pairs of neighbours among the training and unlabelled texts, scored by the teacher."""
        known = pd.concat([self.split.train, self.unlabelled])
        proposed = subset(Union(BM25(k=2), Semantic(student, k=2)).pairs(known), self.silver_budget)
        return Teacher(partial(self.stages.array, predict, teacher)).label(proposed)
