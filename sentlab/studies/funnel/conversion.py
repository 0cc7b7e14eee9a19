"""What notebooks 07 and 08 share: distilling a Funnel from a published encoder, through the cache."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

import lib
from lib import funnel
from lib.engine.encoder import SentenceEncoder
from lib.engine.training import Recipe
from lib.funnel.convert import length_groups
from sentlab.data.source import subset
from sentlab.data.splits import sentences, without
from sentlab.evaluation.intervals import Arm
from sentlab.evaluation.retrieval import cosines
from sentlab.evaluation.similarity import predict
from sentlab.lesson.run import Run
from sentlab.trials.trial import Trial

GROUP, LONG_GROUP = 32, 4  # sentences, or articles, of one length. An update takes two groups.


def search_hits(encoder: SentenceEncoder, race: pd.DataFrame) -> np.ndarray:
    """For each of RACE's questions, with its right answer: is its own article the nearest of all?"""
    own, articles = pd.factorize(race["article"])
    queries = [f"{row.question} {row.options['ABCD'.index(row.answer)]}" for row in race.itertuples()]
    return cosines(encoder, queries, list(articles)).argmax(axis=1) == own


class Converter:
    """The text is STSb's and NLI's training sentences, without labels or any of STSb's dev and test."""

    def __init__(self, run: Run | Trial, model: str, count: int, held_out: Sequence[str] = ()) -> None:
        self.run, self.original = run, lib.load(run.model(model))
        self.stages = run if isinstance(run, Trial) else run.stages
        self.dev, self.test = (run.data.pairs("stsb", split) for split in ("validation", "test"))
        banned = [*sentences(self.dev), *sentences(self.test), *held_out]
        tables = run.data.pairs("stsb", "train"), subset(run.data.pairs("all_nli", "train"), count)
        texts = list(dict.fromkeys(text for table in tables for text in sentences(without(table, banned))))[
            :count
        ]
        vectors = self.stages.array(self.original.encode, texts, mixed_precision=True)
        self.groups = length_groups(self.original, texts, vectors, GROUP)

    def add_articles(self, count: int) -> None:
        """Long texts as well: RACE's training articles, less any that its test split has."""
        train, test = (self.run.data.table("race", split)["article"] for split in ("train", "test"))
        texts = list(subset(train[~train.isin(test)].drop_duplicates().to_frame(), count)["article"])
        vectors = self.stages.array(self.original.encode, texts, mixed_precision=True)
        self.groups += length_groups(self.original, texts, vectors, LONG_GROUP)

    def distil(self, blocks: str, updates: int, seed: int = 0, **switches: Any) -> funnel.FunnelEncoder:
        student = funnel.from_bert(self.original, blocks, **switches)
        recipe = Recipe(steps=updates, batch_size=2, learning_rate=3e-4, seed=seed)
        self.stages.train(funnel.Distillation(student), self.groups, recipe, name=f"distilling {blocks}")
        return student

    def arm(self, models: list[Any], split: str = "test") -> Arm:
        pairs = getattr(self, split)
        return Arm([self.stages.array(predict, model, pairs) for model in models], pairs["label"])
