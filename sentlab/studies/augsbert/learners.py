"""A pretrained model, and how it is to be trained."""

from dataclasses import dataclass
from typing import TypeVar

import lib
from lib.engine.encoder import SentenceEncoder
from lib.engine.training import Recipe
from lib.folders.sbert import load_cross_encoder
from lib.sbert import CrossEncoder
from sentlab.trials.trial import Trial

Model = TypeVar("Model")
MAX_LENGTH = 128  # tokens


@dataclass(frozen=True)
class Learner:
    """The lowest `frozen` of its `layers` run once for each text, for all the trials."""

    name: str
    recipe: Recipe
    layers: int | None = None  # all, by default
    frozen: int = 0

    def bi_encoder(self, trial: Trial) -> SentenceEncoder:
        return self._frozen(
            trial, lib.load(trial.model(self.name), layers=self.layers, max_length=MAX_LENGTH)
        )

    def cross_encoder(self, trial: Trial) -> CrossEncoder:
        folder = trial.model(self.name)
        encoder = load_cross_encoder(folder, layers=self.layers, max_length=MAX_LENGTH, seed=trial.seed)
        return self._frozen(trial, encoder)

    def _frozen(self, trial: Trial, encoder: Model) -> Model:
        return trial.freeze(encoder, self.frozen, mixed_precision=True) if self.frozen > 0 else encoder
