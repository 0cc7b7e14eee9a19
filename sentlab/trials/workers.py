"""Trials side by side, on the cores or GPUs. Each worker writes its own evidence as its trial ends."""

import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import torch
from filelock import FileLock, Timeout
from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky import get_reusable_executor
from joblib.externals.loky.process_executor import TerminatedWorkerError

from lib import launch
from lib.engine.device import pick_device, set_run_seed
from lib.engine.progress import only, progress, silence
from lib.errors import JobFailed
from sentlab.trials.evidence import Evidence
from sentlab.trials.task import Task

WORTH_STARTING = 30  # seconds of work; a worker takes some to import torch
CUDA_CONTEXT = 2**30  # bytes that a process takes on a card, besides its tensors


def _cards(device: torch.device) -> Sequence[int]:
    """The one card that "cuda:1" names, or all of them."""
    return range(torch.cuda.device_count()) if device.index is None else [device.index]


def _room_on_cards(device: torch.device) -> int:
    """A small model leaves a GPU idle while Python prepares its next step, so trials share a card."""
    needed = torch.cuda.max_memory_reserved(device) + CUDA_CONTEXT
    torch.cuda.empty_cache()
    free = [torch.cuda.mem_get_info(card)[0] for card in _cards(device)]
    on_each = max(1, int(0.8 * min(free) / needed))
    return min(len(free) * on_each, max(len(free), torch.get_num_threads()))


def room_for(memory_mb: float) -> int:
    """How many trials to run at once, of the size of the one that has just ended."""
    device = pick_device()
    if device.type == "mps":
        return 1
    places = _room_on_cards(device) if device.type == "cuda" else torch.get_num_threads()
    return max(1, min(places, int(0.8 * psutil.virtual_memory().available / 2**20 / memory_mb)))


def _in_worker(task: Task, jobs: int, threads: int, seats: str) -> tuple[str, Evidence | None, list[Any]]:
    """The trial's name, its evidence, and its warnings, which the notebook shows in its own way.

    No evidence if this process has other code than the notebook's, as when the reader patched the library.
    """
    torch.set_num_threads(threads)
    set_run_seed(task.seed_of_run)
    if task.setup.fingerprint() != task.setup.code:
        return str(task), None, []
    for seat in range(jobs):
        with suppress(Timeout), FileLock(Path(seats, str(seat)), timeout=0), silence():
            if (device := pick_device()).type == "cuda":
                torch.cuda.empty_cache()  # its last trial may have been on another card
                cards = _cards(device)
                torch.cuda.set_device(cards[seat % len(cards)])
            with warnings.catch_warnings(record=True) as caught:
                return str(task), task.perform(jobs), [warning.message for warning in caught]
    return str(task), None, []


def _side_by_side(tasks: Sequence[Task], jobs: int) -> Iterator[Evidence]:
    threads, left = max(1, torch.get_num_threads() // jobs), {str(task): task for task in tasks}
    # loky replaces a worker whose memory has grown, and says so. No trial is lost by that.
    warnings.filterwarnings("ignore", "A worker stopped while")
    for task in tasks:  # computed once here, it travels with the task
        _ = task.setup.code
    with (
        tempfile.TemporaryDirectory(prefix="sentlab-") as seats,
        parallel_config("loky", inner_max_num_threads=threads),
    ):
        pool = Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
        try:
            ended = pool(delayed(_in_worker)(task, jobs, threads, seats) for task in tasks)
            for name, evidence, remarks in ended:
                for remark in remarks:
                    warnings.warn(remark, stacklevel=2)
                if evidence:
                    del left[name]
                    yield evidence
        except TerminatedWorkerError:
            raise JobFailed(
                "A worker was killed, perhaps for lack of memory. Finished trials are kept: run the same "
                "command to continue, or add --jobs 1."
            ) from None
        finally:
            # Idle workers wait five minutes for more work, and would hold their GPU memory all that time.
            if pick_device().type != "cpu":
                get_reusable_executor(reuse=True).shutdown(kill_workers=True)
    if left:
        warnings.warn("Trials run one at a time: workers would not have this kernel's code.", stacklevel=2)
    yield from (task.perform() for task in left.values())


def _all(tasks: Sequence[Task], jobs: int | None) -> Iterator[Evidence]:
    if jobs is None and len(tasks) > 2:  # the first trial shows what one costs
        if (device := pick_device()).type == "cuda":
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats(device)
        yield (first := tasks[0].perform())
        tasks = tasks[1:]
        worthwhile = first.facts["seconds"] * len(tasks) >= WORTH_STARTING
        jobs = room_for(first.facts["peak_memory_mb"]) if worthwhile else 1
    if (jobs := min(jobs or 1, len(tasks))) > 1 and launch.count() == 1:
        yield from _side_by_side(tasks, jobs)
    else:
        yield from (task.perform() for task in tasks)


def perform(tasks: Sequence[Task], jobs: int | None = None) -> list[Evidence]:
    """In the order in which they end. With no `jobs`, as many at once as there are cores and memory for."""
    done = []
    with only(progress(tasks[0].setup.experiment, len(tasks), unit="trial")) as bar:
        for evidence in _all(tasks, jobs):
            done.append(evidence)
            bar.set_postfix_str(f"{evidence.facts['arm']} is done", refresh=False)
            bar.update()
    return done
