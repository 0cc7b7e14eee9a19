"""Going through a notebook without running any trial, to learn which of them have evidence."""

import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sentlab.runner import jobs, record
from sentlab.runner.request import Request


@dataclass
class Survey:
    trials: list[dict[str, Any]]  # experiment, arm, why it is missing (or ""), seconds, peak_memory_mb
    record: dict[str, Any] | None
    failure: str


def survey(job: jobs.Job, out: Path | None = None, probe: bool = False) -> Survey:
    """Evidence under `out` counts as done. Nothing is written there, or in the cache."""
    with tempfile.TemporaryDirectory(prefix="sentlab-") as scratch:
        (listing := Path(scratch, "survey")).touch()
        request = Request(out=str((out or Path(scratch)).resolve()), survey=str(listing), probe=probe)
        alone = replace(job, environment={"SENTLAB_CACHE": str(Path(scratch, "cache"))})
        outcome = jobs.run_one(alone, Path(scratch), request, quiet=True)
        trials = [json.loads(line) for line in listing.read_text(encoding="utf-8").splitlines()]
        result = None if outcome.status else record.read(outcome.paths[0].with_suffix(".json"))
    return Survey(trials, result, outcome.failure)
