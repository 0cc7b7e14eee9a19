"""Running one notebook aside, and publishing its results only if it succeeds."""

import io
import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lib.errors import InputError
from lib.files import write_bytes
from sentlab.core import provenance, record, reference
from sentlab.core.profiles import folder_name
from sentlab.core.request import Request
from sentlab.core.seed import VARIABLE as SEED
from sentlab.runner import paths, recording
from sentlab.runner.helpers import helpers
from sentlab.runner.plan import Job

OUT_OF_TIME = 3  # the exit status


@dataclass
class Outcome:
    notebook: str
    seconds: float
    summary: str
    paths: list[Path]
    status: int = 0
    failure: str = ""


def _publish(job: Job, staging: Path, executed: Path, out: Path, seconds: float) -> Outcome:
    name = job.notebook.stem
    records = list(staging.glob("papermill_runs/*/*.json"))
    if records:
        folder, result = records[0].parent.name, record.read(records[0])
    else:  # a reader's own notebook, which made no record
        changes = {key: value for key, value in job.parameters.items() if key not in ("profile", "offline")}
        folder = reference.beside(out / "papermill_runs", folder_name(job.profile, changes))
        result = {
            "format": record.FORMAT,
            "notebook": name,
            "profile": job.profile,
            "parameters": record.plain(changes),
            "data": {},
            "versions": provenance.versions(),
            "hardware": {},
            "seconds": round(seconds, 1),
            "peak_memory_mb": None,
            "metrics": {},
            "claims": [],
        }
    figures, saved = out / "figures" / folder, out / "papermill_runs" / folder / f"{name}.ipynb"
    drawn = {figures / figure.name: figure.read_bytes() for figure in staging.glob("figures/*/*")}
    record.write(saved.with_suffix(".json"), result, drawn | {saved: executed.read_bytes()})
    _failure_path(job, out).unlink(missing_ok=True)
    counts = Counter(claim["verdict"] for claim in result["claims"])
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()) or "no verdicts"
    if result.get("reused"):
        summary += " (a replay)" if result["replay"] else f" ({result['reused']} trials were done already)"
    return Outcome(name, seconds, summary, [saved, figures] if drawn else [saved])


def _failure_path(job: Job, out: Path) -> Path:
    return out / "papermill_runs" / f"{job.notebook.stem}.failed.ipynb"


def run_one(job: Job, out: Path, request: Request, processes: int = 1, quiet: bool = False) -> Outcome:
    from sentlab.runner.kernel import INTERRUPTED, NotebookFailed, execute

    name, began = job.notebook.stem, time.perf_counter()
    if time.monotonic() >= job.deadline:
        return Outcome(name, 0, "out of time: not begun", [], OUT_OF_TIME)
    say = partial(print, file=io.StringIO() if request.survey else sys.stderr, flush=True)
    say(f"{name} ({job.profile}) {job.remark}".strip() + "\n", end="")
    with tempfile.TemporaryDirectory(prefix="sentlab-") as scratch:
        executed = Path(scratch, "notebook.ipynb")
        # Paths travel in the environment: as parameters they would be saved in the notebook.
        environment = {
            **paths.anchored(os.environ),
            "SENTLAB_DATA": job.data,
            "SENTLAB_OUT": scratch,
            "SENTLAB_NOTEBOOK": name,
            **replace(request, out=request.out or str(out.resolve())).environment(),
            **job.environment,
        }
        if job.seed is not None:
            environment[SEED] = str(job.seed)
        if job.parameters.get("offline"):
            environment["HF_HUB_OFFLINE"] = "1"
        parameters = paths.parameters_from(job.folder, job.parameters)
        try:
            with helpers(processes, environment, job.folder) as first:
                execute(
                    job.notebook, executed, parameters, first, quiet, job.folder, job.deadline, request.check
                )
        except NotebookFailed as failure:
            if INTERRUPTED.is_set():
                raise KeyboardInterrupt from None
            if time.monotonic() >= job.deadline:
                say(f"sentlab: {name} was stopped at the time limit. Run the same command to continue.")
                return Outcome(name, time.perf_counter() - began, "out of time", [], OUT_OF_TIME)
            say(f"sentlab: {name} failed: {failure}")
            kept = []
            with suppress(OSError):  # a full disk may be the failure that was just named
                write_bytes(_failure_path(job, out), executed.read_bytes())
                kept = [_failure_path(job, out)]
            return Outcome(
                name,
                time.perf_counter() - began,
                "FAILED",
                kept,
                2 if failure.bad_input else 1,
                str(failure),
            )
        outcome = _publish(job, Path(scratch), executed, out, time.perf_counter() - began)
    if request.record:
        recording.prune(name, reference.trials(name))
    return outcome


def require_writable(out: Path) -> None:
    """Better now than after an hour of training."""
    try:
        (out / "papermill_runs").mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out / "papermill_runs").close()
    except OSError as error:
        raise InputError(f"Results can't be written under {out}: {error.strerror}.") from None
