"""The pretrained model from which a trial starts."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import lib
from lib.engine.encoder import SentenceEncoder
from lib.folders.sbert import load_cross_encoder
from lib.sbert import CrossEncoder
from lib.sbert.pooling import Pooling
from sentlab.trials.trial import Trial

Model = TypeVar("Model")


@dataclass(frozen=True)
class Backbone:
    """Its first `layers`. Those below the top `trained_layers` are frozen, and run once for each text."""

    name: str
    layers: int | None = None  # all, by default
    trained_layers: int | None = None
    max_length: int | None = None  # of one sentence, in tokens

    def __str__(self) -> str:
        return f"{Path(self.name).name}, {self.layers} layers"

    @property
    def whole(self) -> "Backbone":
        """With nothing frozen, as a timing needs it."""
        return replace(self, trained_layers=None)

    def bi_encoder(self, trial: Trial, pooling: Pooling | None = None) -> SentenceEncoder:
        """A plain BERT gets mean pooling by default."""
        folder = trial.model(self.name)
        encoder = lib.load(folder, pooling=pooling, layers=self.layers, max_length=self.max_length)
        return self._frozen(trial, encoder)

    def cross_encoder(self, trial: Trial) -> CrossEncoder:
        """With a new head."""
        longest = self.max_length and 2 * self.max_length
        folder = trial.model(self.name)
        encoder = load_cross_encoder(folder, layers=self.layers, max_length=longest, seed=trial.seed)
        return self._frozen(trial, encoder)

    def _frozen(self, trial: Trial, encoder: Model) -> Model:
        if self.layers is None or self.trained_layers is None or self.trained_layers >= self.layers:
            return encoder
        return trial.freeze(encoder, self.layers - self.trained_layers, mixed_precision=True)
