"""Going through a notebook without running any trial, to learn which of them have evidence."""

import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sentlab.core import record
from sentlab.core.request import Request
from sentlab.runner.execution import run_one
from sentlab.runner.plan import Job


@dataclass
class Survey:
    arms: list[dict[str, Any]]  # for each, its trials that are done and missing, and why
    record: dict[str, Any] | None
    failure: str


def survey(job: Job, request: Request, cache: Path | None = None) -> Survey:
    """Evidence under the request's `out` counts as done. Nothing is written there, or in the user's cache."""
    with tempfile.TemporaryDirectory(prefix="sentlab-") as scratch:
        (listing := Path(scratch, "survey")).touch()
        request = replace(request, out=request.out or scratch, survey=str(listing))
        environment = job.environment | {"SENTLAB_CACHE": str(cache or Path(scratch, "cache"))}
        outcome = run_one(replace(job, environment=environment), Path(scratch), request, quiet=True)
        arms = [json.loads(line) for line in listing.read_text(encoding="utf-8").splitlines()]
        result = None if outcome.status else record.read(outcome.paths[0].with_suffix(".json"))
    return Survey(arms, result, outcome.failure)
