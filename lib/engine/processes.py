"""Several processes, as torchrun, `accelerate launch` or `sentlab run --processes` start them.

Only the first one runs the notebook or the command, so only it reads data, keeps the cache and writes.
The others wait until it sends them a model and a share of the work.
"""

import atexit
import io
import mmap
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np
import torch
import torch.distributed as dist
from accelerate import PartialState

from lib.engine.device import pick_device
from lib.engine.progress import silence
from lib.errors import InputError, ProcessLost, TrainingDiverged
from lib.launch import count, rank

Job = Callable[[], Iterator[Any]]
IDLE = timedelta(days=30)  # between two jobs, the first process may do anything
BUSY = timedelta(hours=1)  # within a job, the longest wait is for a dev score


class _Pickler(cloudpickle.Pickler):
    """Sends what a notebook defined by its code, and a memory-mapped file by its name."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, np.memmap) and isinstance(thing.base, mmap.mmap):
            return np.load, (thing.filename, "r")
        return super().reducer_override(thing)


@cache
def _post() -> Any:
    """The group through which jobs and results travel. Gradients take the device's own backend."""
    device = pick_device()
    kind = device.type
    if kind == "mps":
        raise InputError("Several processes need CUDA or the CPU. Set SENTLAB_DEVICE=cpu, or use one.")
    if kind == "cuda" and device.index is not None:
        raise InputError(
            "Each process needs a GPU of its own. Choose them with CUDA_VISIBLE_DEVICES instead."
        )
    if kind == "cuda" and int(os.environ.get("LOCAL_WORLD_SIZE", 1)) > torch.cuda.device_count():
        raise InputError(f"Each process needs a GPU, and this machine has {torch.cuda.device_count()}.")
    address = os.environ.get("SENTLAB_RENDEZVOUS", "env://")
    dist.init_process_group("nccl" if kind == "cuda" else "gloo", address, BUSY, count(), rank())
    atexit.register(dist.destroy_process_group)
    PartialState(cpu=kind == "cpu")  # gives each process its GPU
    return dist.new_group(backend="gloo", timeout=IDLE)


@contextmanager
def _in_touch() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # the backends have no error class of their own
        if count() == 1 or not re.search("gloo|nccl|connection", str(error), re.IGNORECASE):
            raise
        raise ProcessLost("Another process has ended. Run the same command to continue.") from error


def join() -> None:
    """Returns in the first process. Any other one helps it from now on, and exits when it does."""
    if count() == 1:
        return
    with _in_touch():
        post = _post()
    while rank() > 0:
        letter: list[Any] = [None]
        try:
            dist.broadcast_object_list(letter, 0, post)
        except RuntimeError:  # the first process has gone, and its own exit status says how
            sys.stdout.flush()
            os._exit(0)  # gloo may abort while Python takes a broken group apart
        # This pickle comes from our own first process, never from a file.
        job = torch.load(io.BytesIO(letter.pop()), pick_device(), weights_only=False)
        with _in_touch(), silence(), suppress(TrainingDiverged):  # the first one reports that
            for _ in job():
                pass
        del job


def together(job: Job, theirs: Job | None = None) -> Iterator[Any]:
    """Step through the generator `job()` here, while the others step through a copy of it, or of `theirs`."""
    join()
    with _in_touch():
        if count() > 1:
            letter = io.BytesIO()
            torch.save(
                theirs or job, letter, SimpleNamespace(__name__="pickle", Pickler=_Pickler), pickle_protocol=5
            )
            dist.broadcast_object_list([letter.getvalue()], 0, _post())
        yield from job()


def total(number: float) -> float:
    """The sum of every process's number."""
    if count() == 1:
        return number
    summed = torch.tensor(number, dtype=torch.float64)
    dist.all_reduce(summed, group=_post())
    return float(summed)


def _slices(function: Callable[[Any], Any], blocks: Iterable[Sequence[Any]]) -> Iterator[list[Any]]:
    """The first process passes the blocks, and the others pass none."""
    pending, n = iter(blocks), count()
    while True:
        block = next(pending, None)
        if not total(block is not None):
            return
        parts = [block[len(block) * i // n : len(block) * (i + 1) // n] for i in range(n)] if block else None
        mine: list[Any] = [None]
        results: list[Any] = [None] * n
        dist.scatter_object_list(mine, parts, 0, _post())
        dist.gather_object(function(mine[0]), results if parts else None, 0, _post())
        yield results


def shared_map(function: Callable[[Any], Any], blocks: Iterable[Sequence[Any]]) -> Iterator[list[Any]]:
    """Each block is cut into a slice for every process. Yields `function` of the slices, in order."""
    if count() == 1:
        return ([function(block)] for block in blocks)
    return together(partial(_slices, function, blocks), theirs=partial(_slices, function, []))
