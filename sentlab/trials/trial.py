"""What a trial's function is handed: its seed, data and models, and the means to train and to record."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lib.engine.checkpoint import History
from lib.engine.device import evaluating, seeded
from lib.engine.training import Objective, Recipe
from lib.errors import InputError
from sentlab.cache import states
from sentlab.cache.offline import tiny_bert
from sentlab.cache.stages import Stages
from sentlab.data.source import Data
from sentlab.evaluation import timing
from sentlab.trials import evidence
from sentlab.trials.results import MEANS, METRICS

T = TypeVar("T")


class Trial:
    """One arm with one seed. Whatever comes from outside the notebook must come through here."""

    def __init__(self, seed: int, data: Data, offline: bool = False, stages: Stages | None = None) -> None:
        self.seed, self.data, self.offline, self.stages = seed, data, offline, stages or Stages()
        self.models: list[str] = []
        self.sets: dict[str, dict[str, str]] = {}
        self.shapes: dict[str, list[int]] = {}
        self.trains = False
        self.resumed_seconds = 0.0  # of training that the cache had, whole or in part
        self.parts: dict[tuple[str, str], pd.DataFrame] = {}

    def model(self, name: str) -> str | Path:
        """What to give `lib.load` for this model."""
        if name not in self.models:
            self.models.append(name)
        return tiny_bert() if self.offline else self.data.model(name)

    def size(self, full: T, tiny: T) -> T:
        """`full`, except in a probe, which only writes it down. For what would make a probe slow."""
        return full

    def freeze(self, encoder: T, layers: int, mixed_precision: bool = False) -> T:
        """The lower layers don't train. They run once for each text, for all arms and seeds."""
        folder = self.stages.folder.parent / "states"
        return states.freeze(encoder, layers, folder, mixed_precision)  # type: ignore[type-var]

    def array(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> np.ndarray:
        """A cached result, which other trials share."""
        return self.stages.array(function, *args, **kwargs)

    def train(
        self,
        objective: Objective,
        examples: Sequence[Any],
        recipe: Recipe,
        dev_score: Callable[[], float] | None = None,
        name: str = "training",
    ) -> History:
        """With the trial's seed. The losses and dev scores, from update 0 on, join the evidence."""
        with evaluating(objective):
            start = [(0, float(dev_score()))] if dev_score else []
        saved = self.stages.saved_seconds
        history = self.stages.train(objective, examples, replace(recipe, seed=self.seed), dev_score, name)
        self.resumed_seconds += self.stages.saved_seconds - saved
        self.trains = True
        self._keep(evidence.LOSS, name, history.losses, position=np.arange(1, len(history.losses) + 1))
        if history.dev:
            updates, scores = zip(*start, *history.dev, strict=True)
            self._keep(evidence.CURVE, name, scores, position=updates)
        return history

    def take_turns(self, rivals: Mapping[str, Callable[[], object]], rounds: int) -> None:
        for name, seconds in timing.take_turns(rivals, rounds).items():
            self._keep(evidence.SECONDS, str(name), seconds)

    def score(
        self,
        name: str,
        outcomes: ArrayLike,
        gold: ArrayLike | None = None,
        *,
        metric: str | None = None,
        split: str = "test",
        groups: ArrayLike | None = None,
    ) -> None:
        """A prediction for each item with its `gold` label, or else a hit or miss.

        Items of one group are resampled together. The metric f1 takes its threshold from the dev set
        called `name` + " dev".
        """
        metric = metric or ("accuracy" if gold is None else "spearman")
        if metric not in METRICS or split not in ("dev", "test") or (gold is None) != (metric in MEANS):
            raise InputError(
                f"{name}: the split is dev or test, and the metric one of {', '.join(METRICS)}. "
                f"All but {', '.join(MEANS)} need gold labels."
            )
        if len({np.shape(some) for some in (outcomes, gold, groups) if some is not None}) > 1:
            raise InputError(f"{name}: there must be one outcome for each label.")
        self.sets[name] = {"metric": metric, "split": split}
        codes = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        self._keep(evidence.ITEM, name, outcomes, gold=gold, group=codes)

    def log(self, name: str, values: ArrayLike) -> None:
        """Any other number or array that a figure needs."""
        self.shapes[name] = list(np.shape(values))
        self._keep(evidence.VALUE, name, values)

    def _keep(self, kind: str, name: str, values: ArrayLike, **more: ArrayLike | None) -> None:
        if (kind, name) in self.parts:
            raise InputError(f"This trial has recorded {name!r} already. Give the second another name.")
        try:
            given = {key: np.asarray(part, float).ravel() for key, part in more.items() if part is not None}
            given["value"] = np.asarray(values, float).ravel()
        except (TypeError, ValueError):
            raise InputError(f"{name}: evidence holds only numbers.") from None
        if not all(np.isfinite(part).all() for part in given.values()):
            raise InputError(f"{name}: a value is missing or infinite.")
        usual = {"position": np.arange(len(given["value"])), "gold": np.nan, "group": np.nan}
        self.parts[kind, name] = pd.DataFrame({"kind": kind, "name": name} | usual | given)

    def perform(self, function: Callable[..., object], settings: Mapping[str, Any]) -> pd.DataFrame:
        """The rows of evidence. Random numbers depend on the seed alone, not on what ran before."""
        with seeded(self.seed):
            function(self, **settings)
        if not self.parts:
            raise InputError("The trial recorded nothing. Call trial.score or trial.log in its function.")
        rows = pd.concat(self.parts.values(), ignore_index=True)
        return rows[list(evidence.COLUMNS)].astype({"position": "int32"})
