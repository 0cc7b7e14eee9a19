"""One trial, described so that any process can run it and write its evidence."""

import gc
import json
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lib import launch
from lib.engine.device import pick_device, run_seed, set_run_seed, shifted
from lib.errors import InputError
from sentlab.cache import models
from sentlab.cache.fingerprint import fingerprint
from sentlab.cache.stages import peak_memory_mb
from sentlab.core import provenance, record
from sentlab.data.source import Data
from sentlab.trials import evidence
from sentlab.trials.design import Design
from sentlab.trials.evidence import Evidence
from sentlab.trials.setup import Setup
from sentlab.trials.trial import Trial


@dataclass
class Task:
    setup: Setup
    design: Design
    seed: int | None  # None for an arm that has nothing random in it
    data: str
    folder: Path
    joins: str = ""  # the design's name in the files of other seeds, if there are any
    trees: dict[str, str] = field(default_factory=dict)  # git's hashes of the code, for the reference
    seed_of_run: int = field(default_factory=run_seed)

    def __str__(self) -> str:
        return self.setup.arm if self.seed is None else f"{self.setup.arm}, seed {self.seed}"

    def perform(self, jobs: int = 1) -> Evidence:
        gc.collect()  # an earlier trial's model and optimiser may hold gigabytes
        setup, began, worked = self.setup, time.perf_counter(), time.process_time()
        set_run_seed(self.seed_of_run)
        trial = Trial(self.seed or 0, Data(self.data), offline=setup.stand_ins[1])
        rows = trial.perform(setup.function, setup.settings)
        seconds = time.perf_counter() - began
        if pick_device().type == "cpu" and launch.count() == 1:
            seconds = min(seconds, time.process_time() - worked)  # waiting for a busy core is no cost
        if trial.trains and self.seed is None:
            raise InputError(f"{setup.experiment} trains a model, so give `run.trials` a number of seeds.")
        design = replace(self.design, models=models_of(trial))
        facts = {
            "notebook": setup.notebook,
            "experiment": setup.experiment,
            "arm": setup.arm,
            "seed": None if self.seed is None else shifted(self.seed),
            "settings": {name: shown(value) for name, value in setup.settings.items()},
            "design": self.joins or fingerprint(design.code, design.models, trial.data.used)[:16],
            "sets": trial.sets,
            "shapes": trial.shapes,
            "source": trial.data.kind,
            "data": trial.data.used,
            "models": list(map(record.label, trial.models)),
            "commit": provenance.commit(),
            "trees": self.trees,
            "versions": provenance.versions(),
            "hardware": provenance.hardware() | {"jobs": jobs},
            "seconds": round(seconds + trial.resumed_seconds, 1),
            "trainings": trial.stages.trainings,
            "peak_memory_mb": round(max(peak_memory_mb(), trial.stages.peak_memory_mb)),
        }
        design.write(self.folder / evidence.design_file_of(facts))
        found = Evidence(json.loads(json.dumps(facts)), rows)
        found.write(self.folder)
        return found


def models_of(trial: Trial) -> dict[str, dict[str, str]]:
    names = [] if trial.offline else trial.models
    return {record.label(name): models.identify(trial.data.model(name)) for name in names}


def shown(value: Any) -> Any:
    """A setting, for people."""
    if isinstance(value, list | tuple):
        return list(map(shown, value))
    if value is None or isinstance(value, str | int | float):
        return record.label(value)
    return getattr(value, "__name__", type(value).__name__)
