"""An arm of an experiment, and how its design is found out."""

import inspect
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lib.engine.training import train
from lib.errors import InputError
from sentlab.cache import models
from sentlab.cache.fingerprint import Digest, Unkeyable
from sentlab.cache.stages import Stages
from sentlab.core import provenance
from sentlab.data.source import Data
from sentlab.trials.design import Design, limits
from sentlab.trials.probe import Probe, Rehearsal
from sentlab.trials.probe_data import Rereading, TinyData
from sentlab.trials.trial import Trial


class _WithModels(Digest):
    """A model's folder counts by its content, since it may be moved, or saved again."""

    def add(self, value: Any) -> None:
        # Unlike pathlib's, this test accepts any text, however long.
        if isinstance(value, str | Path) and value and os.path.isfile(Path(value, "model.safetensors")):  # noqa: PTH113
            value = models.identify(value)["content"]
        super().add(value)


@dataclass
class Setup:
    """All that an arm's seeds share."""

    notebook: str
    experiment: str
    arm: str
    function: Callable[..., object]
    settings: Mapping[str, Any]
    stand_ins: tuple[bool, bool]  # the sample for data; random models for pretrained ones

    def __post_init__(self) -> None:
        try:
            inspect.signature(self.function).bind(None, **self.settings)
        except TypeError as error:
            raise InputError(f"The arm {self.arm!r} does not fit the trial's function: {error}.") from None

    def fingerprint(self) -> str:
        """Of all the code and values that the trial reaches, as they are in this process."""
        reached = self.function, dict(self.settings), self.stand_ins, (Trial, Data, train)
        try:
            return _WithModels(versions=False).of(*reached)[:16]
        except Unkeyable as doubt:
            raise InputError(
                f"{self.experiment} uses {doubt}, so its trials could not be told from others. Inside a "
                "trial's function, get data and models from `trial`, and not from `run` or an outer variable."
            ) from None

    @cached_property
    def code(self) -> str:
        return self.fingerprint()


class Bench:
    """Probes and rehearses the arms of one notebook, which share what has been read."""

    def __init__(self, data: str) -> None:
        self._where = data
        self._scratch = tempfile.mkdtemp(prefix="sentlab-")
        weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        self._tiny: dict[frozenset[str], TinyData] = {}

    @cached_property
    def data(self) -> Rereading:
        return Rereading(self._where)

    def probe(self, setup: Setup, lacking: Collection[str]) -> Probe:
        tiny = self._tiny.setdefault(frozenset(lacking), TinyData(lacking))
        probe = Probe(tiny, Stages(Path(self._scratch, "stages")))
        probe.run(setup.function, setup.settings)
        return probe

    def rehearse(self, setup: Setup) -> Rehearsal:
        rehearsal = Rehearsal(self.data, Stages())
        rehearsal.run(setup.function, setup.settings)
        return rehearsal


class Today:
    """What an arm does with today's code. Each part is found out when it is first asked for."""

    def __init__(self, setup: Setup, bench: Bench, parameters: Mapping[str, Any]) -> None:
        self.setup, self.bench, self.parameters = setup, bench, parameters
        self.failure = ""  # why a probe or the rehearsal did not get through
        self.models: list[str] = []
        self._probed: dict[frozenset[str], Design] = {}

    def without_data(self, lacking: Collection[str]) -> Design:
        if (key := frozenset(lacking)) not in self._probed:
            design = self._probed[key] = Design(self.setup.code, provenance.versions(), sorted(lacking))
            design.numbers, design.parameters = limits(
                self.setup.function, self.setup.settings, self.parameters
            )
            try:
                probe = self.bench.probe(self.setup, lacking)
            except Exception as error:  # a reader's function may fail in any way; the real trial says how
                self.failure = f"{type(error).__name__}: {error}"
            else:
                design.recipe, design.probe, design.probe_inputs = probe.recipe, probe.trace, probe.inputs
                self.models = probe.models
        return self._probed[key]

    @cached_property
    def rehearsal(self) -> Rehearsal | None:
        try:
            return self.bench.rehearse(self.setup)
        except Exception as error:  # likewise
            self.failure = f"{type(error).__name__}: {error}"
            return None

    @cached_property
    def with_data(self) -> Design:
        """If it can't be rehearsed, or runs on stand-ins, its evidence serves only this very code."""
        if any(self.setup.stand_ins) or not (rehearsal := self.rehearsal):
            return Design(self.setup.code)
        return replace(self.without_data(rehearsal.lacking), rows=rehearsal.trace)
