"""The stage cache: dear results, stored under a fingerprint of all that determines them."""

import sys
import time
import uuid
import warnings
import zipfile
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from filelock import FileLock

from lib import launch
from lib.engine.checkpoint import History
from lib.engine.device import pick_device, precision, run_seed
from lib.engine.training import Objective, Recipe, train
from lib.files import atomic
from sentlab.cache import disk
from sentlab.cache.checksums import is_whole, vouch_for
from sentlab.cache.fingerprint import Unkeyable, fingerprint
from sentlab.core.places import cache_folder

ONCE = "once-"  # begins the key of a result that is never reused


def peak_memory_mb() -> float:
    """The most memory that this process has held."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 2**20
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


class Stages:
    """Runs each stage once, and keeps count of what a run with an empty cache would cost."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or cache_folder() / "stages"
        self.saved_seconds = 0.0
        self.peak_memory_mb = 0.0
        self.dev: dict[str, float] = {}  # each training run's best dev score, by its name
        self.trainings: dict[str, float] = {}  # each one's seconds, by the start of its key
        self._seen: set[str] = set()

    def key(self, *inputs: Any) -> str:
        device = pick_device()
        libraries = [version(name) for name in ("torch", "transformers", "scikit-learn")]
        try:
            return fingerprint(libraries, device.type, precision(device), run_seed(), *inputs)
        except Unkeyable as doubt:
            warnings.warn(f"A result is computed anew each time, since it depends on {doubt}.", stacklevel=3)
            return ONCE + uuid.uuid4().hex

    def _alone(self, key: str) -> FileLock:
        """Trials that run side by side wait for a stage that they share, and don't repeat it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / f".{key}.busy")

    def _account(self, key: str, cold_seconds: float, began: float, memory: float) -> None:
        if key not in self._seen:  # a cold run would find a repeated stage in the cache too
            self.saved_seconds += max(0.0, cold_seconds - (time.perf_counter() - began))
        self._seen.add(key)
        self.peak_memory_mb = max(self.peak_memory_mb, memory)

    def _read(self, key: str) -> dict[str, np.ndarray] | None:
        try:
            with (self.folder / f"{key}.npz").open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                return dict(arrays)
        except (OSError, EOFError, ValueError, zipfile.BadZipFile):
            return None

    def _write(self, key: str, **arrays: Any) -> dict[str, np.ndarray]:
        if key.startswith(ONCE):
            return arrays
        with atomic(self.folder / f"{key}.npz") as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        return arrays

    def array(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> np.ndarray:
        """`function(*args, **kwargs)` as an array. What it reads from files is no part of the key."""
        key, began = self.key(function, args, kwargs), time.perf_counter()
        with self._alone(key):
            if (stored := self._read(key)) is None:
                value = np.asarray(function(*args, **kwargs))
                seconds = time.perf_counter() - began
                stored = self._write(key, value=value, seconds=seconds, memory=peak_memory_mb())
        self._account(key, float(stored["seconds"]), began, float(stored["memory"]))
        return stored["value"]

    def mapped(self, function: Callable[..., Iterable[np.ndarray]], *args: Any) -> np.ndarray:
        """The blocks of rows that `function(*args)` yields, as one array that stays on disk."""
        key = self.key(function, args)

        def write(path: Path) -> None:
            first = next(blocks := iter(function(*args)))
            with disk.growing(path, key, first.dtype, first.shape[1:]) as file:
                for block in chain([first], blocks):
                    file.append(block)

        return self.on_disk(key, write)

    def on_disk(self, key: str, write: Callable[[Path], None]) -> np.ndarray:
        """A memory map of the .npy file that `write(path)` makes, unless it is there and whole."""
        path = self.folder / f"{key}.npy"
        with self._alone(key):
            if not is_whole(path):
                write(path)
                vouch_for(path)
        return np.load(path, mmap_mode="r")

    def park(self, array: np.ndarray) -> np.ndarray:
        """The same array, on disk."""
        return self.mapped(list, [array])

    def train(
        self,
        objective: Objective,
        examples: Sequence[Any],
        recipe: Recipe,
        dev_score: Callable[[], float] | None = None,
        name: str = "training",
        stop_at: int | None = None,
    ) -> History:
        """Train, continue or load."""
        key = self.key(train, objective, examples, recipe, dev_score, launch.count())  # dropout differs
        began = time.perf_counter()
        checkpoint = None if key.startswith(ONCE) else self.folder / f"{key}.safetensors"
        with self._alone(key):
            for leftover in self.folder.glob(f".{key}.*.part"):  # of a run that was killed while saving
                leftover.unlink(missing_ok=True)
            options: dict[str, Any] = {"dev_score": dev_score, "stop_at": stop_at, "name": name}
            history = train(objective, examples, recipe, checkpoint=checkpoint, **options)
        if history.dev:
            self.dev[name] = max(score for _, score in history.dev)
        self.trainings[key[:16]] = round(history.seconds, 1)
        stored = self._read(key) or self._write(key, memory=peak_memory_mb())
        self._account(key, history.seconds, began, float(stored["memory"]))
        return history
