"""The encoders that lesson 06 compares, as arms."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import lib
from lib.folders.pretrained import INCLUDED
from sentlab.data.models import MULTILINGUAL_BERT, MULTILINGUAL_MINILM
from sentlab.lesson.form import LessonRun
from sentlab.studies.laser.designs import Designs
from sentlab.studies.laser.lab import CONTRASTIVE, LONGER, NGRAMS, PAPER_LOSS, Hyperparameters
from sentlab.studies.laser.translator import Text, Translator, centred
from sentlab.trials.trial import Trial

Arms = dict[str, dict[str, Any]]
NAMES = {MULTILINGUAL_MINILM: "multilingual MiniLM", MULTILINGUAL_BERT: "multilingual BERT"}


@dataclass(frozen=True)
class Source:
    """`kind` is trained, centred, untrained, the name of a published model, or None for n-grams."""

    design: Hyperparameters
    text: Text
    kind: str | None

    def load(self, trial: Trial) -> tuple[Translator, Any]:
        """Lesson 05's translator, which holds the test sets, and the encoder. Ours come from the cache."""
        translator = Translator(trial, self.design, self.text)
        if self.kind == "centred":
            return translator, centred(translator.train())
        if self.kind in ("trained", "untrained"):
            return translator, (translator.train() if self.kind == "trained" else translator).encoder
        return translator, self.kind and lib.load(trial.model(self.kind))


class Encoders:
    def __init__(self, run: LessonRun) -> None:
        designs, size = Designs(run), run.size
        self._text, self._main = designs.text, designs.main
        self.trained = self._arms({PAPER_LOSS: "trained"})
        self.untrained, self.centred = (self._arms({kind: kind}) for kind in ("untrained", "centred"))
        self.contrastive = self._arms({CONTRASTIVE: "trained"}, designs.second)
        self.longer = {}
        if size.longer_updates:
            self.longer = self._arms({LONGER: "centred"}, replace(designs.main, updates=size.longer_updates))
        self.ngrams, self.included = self._arms({NGRAMS: None}), self._arms({INCLUDED.name: str(INCLUDED)})
        self.reference, self.bert = self._published(size.reference), {}
        if size.reference and run.profile != "quick":
            self.bert = self._published(MULTILINGUAL_BERT)

    def _arms(self, kinds: dict[str, str | None], design: Hyperparameters | None = None) -> Arms:
        return {
            arm: {"source": Source(design or self._main, self._text, kind)} for arm, kind in kinds.items()
        }

    def _published(self, model: str) -> Arms:
        return self._arms({NAMES.get(model, Path(model).name): model} if model else {})
