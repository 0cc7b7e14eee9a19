"""What the Sentence-BERT experiments train on and are scored on.

A task gives its `examples` and `recipe` for training, and `score`s a model. With no model, it scores its
cheap baseline. Those that `sentlab evaluate` runs also give the `texts` that a score will need.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from lib.engine.encoder import SentenceEncoder
from lib.engine.training import Recipe
from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data, rows, subset
from sentlab.data.splits import cross_topic, groups_of, sentences, without
from sentlab.evaluation.probes import majority_hits, probe_features, probe_hits
from sentlab.evaluation.similarity import (
    Scorer,
    predict,
    sts_score,
    tfidf_cosines,
    tfidf_triplet_hits,
    triplet_hits,
)
from sentlab.studies.sbert.claims import STS_SETS
from sentlab.studies.sbert.sections import read_articles, section_triplets
from sentlab.trials.trial import Trial

Examples = list[tuple[Any, ...]]
TESTS_PER_TRIPLET = 4  # scoring one is cheap, since they share their sentences


def _predictions(model: Scorer | None, pairs: pd.DataFrame) -> np.ndarray:
    return tfidf_cosines(pairs) if model is None else predict(model, pairs)


@dataclass(frozen=True)
class Similarity:
    """Some of the STS test sets, and STSb's dev set. STSb's test is always whole."""

    sets: tuple[str, ...] = tuple(STS_SETS)
    test_pairs: int = 0
    dev_pairs: int | None = None  # None leaves dev out, and 0 takes all
    watched: tuple[tuple[str, str], ...] = ()  # pairs of our own, whose cosines are logged

    def _dev(self, trial: Trial) -> pd.DataFrame:
        return trial.data.pairs("stsb", "validation", limit=self.dev_pairs)

    def _test(self, data: Data, name: str) -> pd.DataFrame:
        return data.pairs(STS_SETS[name], "test", limit=0 if name == "STSb" else self.test_pairs)

    def texts(self, data: Data) -> list[str]:
        return [text for name in self.sets for text in sentences(self._test(data, name))]

    def dev_score(self, trial: Trial, model: Scorer) -> Callable[[], float]:
        return partial(sts_score, model, self._dev(trial))

    def score(self, trial: Trial, model: Scorer | None) -> None:
        if self.watched and model is not None:
            trial.log("watched", model.score(*zip(*self.watched, strict=True)))
        for name in self.sets:
            pairs = self._test(trial.data, name)
            trial.score(name, _predictions(model, pairs), pairs.label)
        if self.dev_pairs is not None:
            dev = self._dev(trial)
            trial.score("STSb dev", _predictions(model, dev), dev.label, split="dev")


@dataclass(frozen=True)
class ScoredPairs:
    """STSb's training pairs."""

    pairs: int
    recipe: Recipe

    def examples(self, trial: Trial) -> Examples:
        examples = rows(trial.data.pairs("stsb", "train", limit=self.pairs))
        trial.log("pairs", len(examples))
        return examples


@dataclass(frozen=True)
class Inference:
    """NLI pairs of at most `longest` words in all (0 for any), without the sentences on which STS is scored.

    NLI and STS both draw on image captions, so some sentences occur in both.
    """

    pairs: int
    longest: int
    recipe: Recipe

    def only(self, pairs: int) -> "Inference":
        return replace(self, pairs=pairs)

    def examples(self, trial: Trial) -> Examples:
        data = trial.data
        pairs = data.pairs("all_nli", "train")
        if self.longest:
            pairs = pairs[(pairs.text_a + " " + pairs.text_b).str.split().str.len() <= self.longest]
        if data.kind != "sample":  # whose sets are all made of the same few sentences
            scored = [data.pairs(name, "test") for name in STS_SETS.values()]
            scored.append(data.pairs("stsb", "validation"))
            pairs = without(pairs, sentences(pd.concat(scored)))
        examples = rows(subset(pairs, self.pairs))
        trial.log("NLI pairs", len(examples))
        return examples


@dataclass(frozen=True)
class Triplets:
    """Train and test, from different articles: the paper's, or else look-alikes built from WikiText."""

    count: int
    recipe: Recipe

    def _sides(self, data: Data) -> tuple[pd.DataFrame, pd.DataFrame]:
        with suppress(MissingData):
            train = data.table("wikipedia_sections", "train", limit=self.count)
            return train, data.table("wikipedia_sections", "test", limit=TESTS_PER_TRIPLET * self.count)
        seen, unseen = (read_articles(data.table("wikitext", side).text) for side in ("train", "validation"))
        count = self.count or 20_000
        return section_triplets(seen, count), section_triplets(unseen, TESTS_PER_TRIPLET * count)

    def examples(self, trial: Trial) -> Examples:
        return rows(self._sides(trial.data)[0])

    def score(self, trial: Trial, encoder: SentenceEncoder | None) -> None:
        seen, unseen = self._sides(trial.data)
        hits = tfidf_triplet_hits(unseen) if encoder is None else triplet_hits(encoder, unseen)
        trial.score("triplets", hits, groups=unseen.get("article"))  # an article's are resampled together
        trial.log("counts", [len(seen), len(unseen)])


@dataclass(frozen=True)
class Transfer:
    """SentEval's tasks, under a logistic regression on fixed vectors. The baseline is the majority class."""

    most: int  # texts from each split

    def _tasks(self, data: Data) -> dict[str, tuple[pd.DataFrame, int]]:
        """Each task's rows, and how many of the first are for training: 0 where there is no official split.

        SentEval's own five are left out if the source lacks them, as the Hub does.
        """

        def joined(name: str, config: str, *splits: str) -> tuple[pd.DataFrame, int]:
            parts = [data.table(name, split, config, self.most) for split in splits]
            return pd.concat(parts, ignore_index=True), sum(map(len, parts[:-1]))

        tasks = {}
        with suppress(MissingData):
            tasks = {name: joined("senteval", name.lower(), "train") for name in ("MR", "CR", "SUBJ", "MPQA")}
            tasks["TREC"] = joined("senteval", "trec", "train", "test")
        return tasks | {
            "SST": joined("glue_single", "sst2", "train", "validation"),  # GLUE hides its test labels
            "MRPC": joined("glue_pairs", "mrpc", "train", "test"),
        }

    def texts(self, data: Data) -> list[str]:
        tables = [table.iloc[:, :-1] for table, _ in self._tasks(data).values()]
        return [text for table in tables for text in table.to_numpy(object).ravel()]

    def score(self, trial: Trial, encoder: SentenceEncoder | None) -> None:
        for name, (table, train_rows) in self._tasks(trial.data).items():
            labels = table.label.to_numpy()
            if encoder is None:
                hits = majority_hits(labels, train_rows)
            else:
                hits = probe_hits(probe_features(encoder, table), labels, train_rows, trial.size(10, 3))
            trial.score(name, hits)


def _deal(pairs: pd.DataFrame, folds: int) -> np.ndarray:
    """Each pair's fold. A topic is spread over them, but pairs that share a sentence stay together."""
    fold = np.empty(len(pairs), int)
    splitter = StratifiedGroupKFold(folds)
    for number, (_, held_out) in enumerate(splitter.split(pairs, pairs.topic, groups_of(pairs))):
        fold[held_out] = number
    return fold


@dataclass
class Fold:
    name: str
    examples: Examples
    test: pd.DataFrame

    def score(self, trial: Trial, model: Scorer | None) -> None:
        trial.score(self.name, _predictions(model, self.test), self.test.label)


@dataclass(frozen=True)
class Arguments:
    """The argument pairs of BWS's first few topics."""

    topics: int
    recipe: Recipe
    new_topic: bool  # whether a fold is tested on a topic that its training has not seen

    def folds(self, trial: Trial) -> Iterator[Fold]:
        """Either way there is a fold for each topic, so both train on about as many pairs."""
        pairs = trial.data.pairs("bws", "train")
        pairs = pairs[pairs.topic.isin(sorted(set(pairs.topic))[: max(2, self.topics)])]
        if not self.new_topic:
            pairs = pairs.assign(topic=_deal(pairs, pairs.topic.nunique()))
        for number, (_, seen, unseen) in enumerate(cross_topic(pairs), 1):
            yield Fold(f"fold {number}", rows(seen), unseen)

    def score(self, trial: Trial, model: Scorer | None) -> None:
        for fold in self.folds(trial):
            fold.score(trial, model)
