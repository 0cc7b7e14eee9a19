"""The paper's tests of a frozen encoder. Each gives the `texts` that it will encode, and `score`s a model."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from lib import laser
from lib.engine.encoder import SentenceEncoder
from lib.engine.training import Recipe
from sentlab.data import languages
from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data
from sentlab.evaluation.bitext import held_out_counts
from sentlab.evaluation.retrieval import retrieval_hits
from sentlab.evaluation.transfer import transfer_hits, whole_premises
from sentlab.readers.bitext import MiningSet, planted, read_bucc
from sentlab.studies.laser import benchmarks
from sentlab.trials.trial import Trial

T = TypeVar("T")
NLI_PAIRS, NLI_DEV = 12_000, 1_500  # for XNLI's classifier, as in lesson 06
MINED = ("de", "fr", "ru", "zh", "es")


def _by_language(read: Callable[[str], T], wanted: Sequence[str], known: Sequence[str]) -> dict[str, T]:
    """The `wanted` languages must all be there. With none, it is those `known` ones that the source has."""
    found = {}
    for language in () if wanted else known:
        with suppress(MissingData):
            found[language] = read(language)
    return found or {language: read(language) for language in wanted or known[:1]}


def _sentences(*tables: pd.DataFrame) -> list[str]:
    return [text for table in tables for column in table.columns[:2] for text in table[column]]


@dataclass(frozen=True)
class Tatoeba:
    """Search in both directions. A set is named by its direction, as deu-eng and eng-deu are."""

    languages: tuple[str, ...] = ()

    def _sets(self, data: Data) -> dict[str, pd.DataFrame]:
        return _by_language(
            lambda x: data.table("tatoeba", "test", f"{x}-eng"), self.languages, languages.TATOEBA
        )

    def texts(self, data: Data) -> list[str]:
        return _sentences(*self._sets(data).values())

    def score(self, trial: Trial, encoder: SentenceEncoder) -> None:
        sets = self._sets(trial.data)
        for code in trial.size(list(sets), list(sets)[:2]):
            into_english, out_of_english = retrieval_hits(encoder, sets[code])
            trial.score(f"{code}-eng", into_english)
            trial.score(f"eng-{code}", out_of_english)


@dataclass(frozen=True)
class Xnli:
    """A classifier learns from English vectors, and is tested in each language."""

    languages: tuple[str, ...] = ()

    def _sets(self, data: Data) -> benchmarks.Splits:
        tests = _by_language(lambda x: data.table("xnli", "test", x), self.languages, languages.XNLI)
        dev = whole_premises(data.table("xnli", "validation", "en"), NLI_DEV)
        with suppress(MissingData):
            return benchmarks.Splits(data.table("xnli", "train", "en", NLI_PAIRS), dev, tests)
        return benchmarks.Splits(data.table("all_nli", "train", limit=NLI_PAIRS), dev, tests)

    def texts(self, data: Data) -> list[str]:
        sets = self._sets(data)
        return _sentences(sets.train, sets.dev, *sets.test.values())

    def score(self, trial: Trial, encoder: SentenceEncoder) -> None:
        sets, recipe = (
            self._sets(trial.data),
            Recipe(epochs=4, batch_size=128, learning_rate=1e-3, evaluations=8),
        )
        (hits,) = transfer_hits(encoder, sets.train, sets.dev, [*sets.test.values()], (512, 384), recipe)
        for language, test in sets.test.items():
            trial.score(language, hits[: len(test)], groups=test.premise)
            hits = hits[len(test) :]


@dataclass(frozen=True)
class Mining:
    """With the ratio margin, on BUCC's files where the data folder has them, and else on planted news."""

    languages: tuple[str, ...] = ()

    def _sets(self, data: Data) -> dict[str, MiningSet]:
        news = benchmarks.news(data)

        def read(language: str) -> MiningSet:
            names = [f"{language}-en.dev.{ending}" for ending in (language, "en", "gold")]
            if paths := data.files(*names, credit="Zweigenbaum et al. 2018"):
                return read_bucc(*paths)
            if language in news:
                return planted(news[language])
            raise MissingData(
                f"There is no set to mine in {language}. Get one from {benchmarks.BUCC_SITE}, put it under "
                f"files/ in a data folder as {', '.join(names)}, and pass that folder as --data."
            )

        return _by_language(read, self.languages, MINED)

    def texts(self, data: Data) -> list[str]:
        return [text for one in self._sets(data).values() for text in one.sources + one.targets]

    def score(self, trial: Trial, encoder: SentenceEncoder) -> None:
        for language, one in self._sets(trial.data).items():
            near = laser.Neighbours.of_vectors(encoder.encode(one.sources), encoder.encode(one.targets))
            counts, _ = held_out_counts(laser.mine(near, "ratio", "max"), one.gold, len(one.sources))
            trial.log(f"{language}-en", counts)
