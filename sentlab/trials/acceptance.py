"""Showing that an edit changes nothing: the same rows, the same recipe, and the same first real updates."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from lib.engine.checkpoint import History
from lib.engine.device import pick_device, precision
from lib.engine.training import Objective, Recipe, train
from sentlab.data.source import Data
from sentlab.trials import drift, evidence
from sentlab.trials.design import Design
from sentlab.trials.evidence import Evidence
from sentlab.trials.probe import Rehearsal
from sentlab.trials.recorded import Comparison, Recorded
from sentlab.trials.results import arm_of
from sentlab.trials.setup import Today
from sentlab.trials.task import models_of
from sentlab.trials.trial import Trial

UPDATES = 5
LOSS_NOISE, LOSS_NOISE_IN_BF16 = 0.001, 0.01  # as a share of the largest loss


class Refused(Exception):
    pass


class _Enough(Exception):
    pass


class _Beginning(Trial):
    """The real trial, as far as its first updates or, if it trains nothing, its first score."""

    def __init__(self, data: Data, recorded: Evidence) -> None:
        super().__init__(recorded.facts["seed"] or 0, data)
        self._will_train = bool(recorded.names(evidence.LOSS))
        self.updates = 0  # of the whole first training

    def train(
        self,
        objective: Objective,
        examples: Sequence[Any],
        recipe: Recipe,
        dev_score: Callable[[], float] | None = None,
        name: str = "training",
    ) -> History:
        # `learning` only saves time over a whole run, and here it would prepare every example.
        with patch.object(type(objective), "learning", lambda *_: nullcontext()):
            history = train(objective, examples, replace(recipe, seed=self.seed), stop_at=UPDATES)
        self.updates = recipe.total_steps(len(examples))
        self._keep(evidence.LOSS, name, history.losses)
        raise _Enough

    def score(self, *args: Any, **kwargs: Any) -> None:
        super().score(*args, **kwargs)
        if not self._will_train:
            raise _Enough

    def take_turns(self, rivals: Mapping[str, Callable[[], object]], rounds: int) -> None:
        raise _Enough  # seconds are the machine's


def _require(difference: str) -> None:
    if difference:
        raise Refused(difference)


def _other_items(rehearsal: Rehearsal, old: Evidence) -> str:
    """Evidence of any format holds the tables that were read, and the labels of the items."""
    if unread := sorted(rehearsal.used.keys() ^ old.facts["data"].keys()):
        return f"{unread[0]} is read by only one of the two"
    if rehearsal.sets != old.facts["sets"]:
        return "it is scored on other sets, or by another metric"
    if new := rehearsal.shapes.keys() - old.facts["shapes"].keys():
        return f"it now logs {min(new)}"
    for name in rehearsal.sets:
        now, was = (
            part[["gold", "group"]].to_numpy()
            for part in (rehearsal.parts[evidence.ITEM, name], old.part(evidence.ITEM, name))
        )
        if now.shape != was.shape or not np.allclose(now, was, equal_nan=True):
            return f"the items of {name} are not the recorded ones"
    return ""


def _compare_beginning(new: _Beginning, old: Evidence) -> str:
    """What was compared, in words."""
    rounded = "bf16" in (old.facts["hardware"]["precision"], precision(pick_device()))
    seen = []
    for (kind, name), part in new.parts.items():
        now, was = part["value"].to_numpy(), old.part(kind, name)["value"].to_numpy()
        if kind == evidence.ITEM:
            mine = Evidence(old.facts, pd.concat(new.parts.values()))
            if old.facts["sets"][name]["metric"] == "f1":  # whose dev set may come later
                continue
            gap = abs(arm_of([mine], name).score - arm_of([old], name).score)
            allowed = drift.ROUNDING_IN_TRAINING if rounded else drift.ROUNDING
            text = f"the score on {name} differs by {gap:.2f}"
        else:
            whole = new.updates if kind == evidence.LOSS else len(now)
            if whole != len(was):
                raise Refused(f"{name} has {whole:,} updates or values, recorded as {len(was):,}")
            was = was[: len(now)]
            gap = np.abs(now - was).max(initial=0) / max(1e-9, np.abs(was).max(initial=0))
            allowed = LOSS_NOISE_IN_BF16 if rounded else LOSS_NOISE
            what = (
                f"the first {len(now)} losses of {name}" if kind == evidence.LOSS else f"the values of {name}"
            )
            text = f"{what} differ by {gap:.2%}"
        if gap > allowed:
            raise Refused(text)
        seen.append(text)
    return seen[-1] if seen else "it is only timed"


def carry(recorded: Recorded, today: Today, comparison: Comparison, reason: str) -> Design:
    """Today's design for the recorded evidence, or else `Refused`."""
    assert comparison.data is not None
    _require(comparison.other_data(recorded))
    now, old = today.with_data, evidence.read(next(iter(recorded.files.values())))
    if not now.probe or not today.rehearsal:
        raise Refused(f"it does not run at a tiny size, or without its models ({today.failure})")
    _require(_other_items(today.rehearsal, old))
    if was := recorded.design:
        _require(comparison.other_models(was, today) or was.other_rows(now) or was.other_recipe(now))
        if was.probe_inputs == now.probe_inputs:  # then the probe has seen a change that may come later
            _require(was.other_probe(now))
    comparison.data.used = {}
    beginning = _Beginning(comparison.data, old)
    # Any machine can repeat fp32, and so add no rounding of its own.
    exact = {"SENTLAB_PRECISION": "fp32"} if old.facts["hardware"]["precision"] == "fp32" else {}
    with patch.dict(os.environ, exact):
        with suppress(_Enough):
            beginning.perform(today.setup.function, today.setup.settings)
        shown = _compare_beginning(beginning, old)
    beginning.models = today.rehearsal.models  # it stopped before it needed them all
    history = [*(was.accepted if was else []), {"reason": reason, "shown": shown}]
    return replace(now, models=models_of(beginning), accepted=history)
