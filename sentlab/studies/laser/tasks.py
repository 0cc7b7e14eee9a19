"""The paper's tests of a frozen encoder. Each gives the `texts` that it will encode, and `score`s a model."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lib.engine.encoder import SentenceEncoder
from lib.folders.pretrained import INCLUDED
from sentlab.data import languages
from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data
from sentlab.evaluation.retrieval import retrieval_hits
from sentlab.studies.ready_made import score_ready_made
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial


def _cells(tables: list[pd.DataFrame]) -> list[str]:
    return [text for table in tables for column in table.columns[:2] for text in table[column]]


@dataclass(frozen=True)
class Tatoeba:
    """Search in both directions. A set is named by its direction, as deu-eng and eng-deu are."""

    languages: tuple[str, ...] = ()  # by default, all that the source has

    def _sets(self, data: Data) -> dict[str, pd.DataFrame]:
        sets = {}
        for code in () if self.languages else languages.TATOEBA:
            with suppress(MissingData):
                sets[code] = data.table("tatoeba", "test", f"{code}-eng")
        codes = [] if sets else map(languages.tatoeba_code, self.languages or ["de"])
        return sets | {code: data.table("tatoeba", "test", f"{code}-eng") for code in codes}

    def texts(self, data: Data) -> list[str]:
        return _cells(list(self._sets(data).values()))

    def score(self, trial: Trial, encoder: SentenceEncoder) -> None:
        sets = self._sets(trial.data)
        for code in trial.size(list(sets), list(sets)[:2]):
            into_english, out_of_english = retrieval_hits(encoder, sets[code])
            trial.score(f"{code}-eng", into_english)
            trial.score(f"eng-{code}", out_of_english)


def ready_made(run: Any, successor: str) -> Results:
    """The encoder that comes with sentlab, and a later one, on all of Tatoeba."""
    models = filter(None, [str(INCLUDED), successor])
    arms = {Path(model).name: {"task": Tatoeba(), "model": model} for model in models}
    return run.trials("published", score_ready_made, arms)
