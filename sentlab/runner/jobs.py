"""`sentlab run`: several notebooks, in turn or side by side, and the table of how they went."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import psutil

from lib import launch
from lib.errors import InputError
from sentlab.core import reference
from sentlab.core.profiles import REFERENCE
from sentlab.core.request import Request
from sentlab.runner.execution import Outcome, require_writable, run_one
from sentlab.runner.plan import Job

T = TypeVar("T")
REPLAY_MEMORY = 2 * 2**30  # bytes, at most, for one kernel that trains nothing


def side_by_side(work: Callable[[Job], T], jobs: Sequence[Job], most: int | None = None) -> list[T]:
    """For replays, each of which keeps only one core busy. The results are in the order of `jobs`."""
    from sentlab.runner.kernel import INTERRUPTED

    cores = len(psutil.Process().cpu_affinity()) if sys.platform == "linux" else psutil.cpu_count() or 1
    room = max(1, psutil.virtual_memory().available // REPLAY_MEMORY)
    alone = [replace(job, environment={"OMP_NUM_THREADS": "1"} | job.environment) for job in jobs]
    longest_first = sorted(range(len(jobs)), key=lambda at: -len(reference.trials(jobs[at].notebook.stem)))
    with ThreadPoolExecutor(most or min(cores, room)) as pool:
        results = {at: pool.submit(work, alone[at]) for at in longest_first}
        try:
            return [results[at].result() for at in range(len(jobs))]
        except BaseException:
            INTERRUPTED.set()
            pool.shutdown(cancel_futures=True)
            INTERRUPTED.clear()
            raise


def run(jobs: list[Job], out: Path, processes: int = 1, request: Request | None = None) -> list[Outcome]:
    """Run every job, even after a failure, and print the table."""
    if launch.count() > 1 and (processes > 1 or len(jobs) > 1):
        raise InputError("Under torchrun or accelerate launch, name one notebook and leave out --processes.")
    require_writable(out)
    request = request or Request()
    if len(jobs) > 1 and processes == 1 and all(job.profile == REFERENCE for job in jobs):
        outcomes = side_by_side(partial(run_one, out=out, request=request, quiet=True), jobs, request.jobs)
    else:
        outcomes = [run_one(job, out, request, processes) for job in jobs]
    table = [("notebook", "time", "verdicts", "output")]
    table += [
        (
            o.notebook,
            f"{o.seconds // 60:.0f}:{int(o.seconds % 60):02}",
            o.summary,
            ", ".join(map(str, o.paths)),
        )
        for o in outcomes
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print("\n" + "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table))
    return outcomes
