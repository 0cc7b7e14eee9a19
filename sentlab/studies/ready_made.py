"""Scoring a published encoder as it is."""

from typing import Any

import lib
from sentlab.cache.vectors import Remembered
from sentlab.trials.trial import Trial


def score_ready_made(trial: Trial, task: Any, model: str) -> None:
    encoder = lib.load(trial.model(model))
    if trial.size(True, False):  # a probe's made-up vectors are not worth keeping
        encoder = Remembered(encoder, mixed_precision=True)
        encoder.prepare(task.texts(trial.data))
    task.score(trial, encoder)
