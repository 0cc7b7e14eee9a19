"""`sentlab run`: check the request, execute each notebook aside, and publish those that succeed."""

import io
import math
import os
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import psutil

from lib import launch
from lib.errors import InputError
from lib.files import write_bytes
from sentlab.data import location
from sentlab.runner import record, reference, workplace
from sentlab.runner.helpers import helpers
from sentlab.runner.parameters import REFERENCE, declared, folder_name, one_of, typed
from sentlab.runner.request import Request
from sentlab.runner.seed import VARIABLE as SEED
from sentlab.runner.sources import read_cells

T = TypeVar("T")
OUT_OF_TIME = 3  # the exit status
NO_EVIDENCE = "It has no evidence to replay, so it runs under quick: tiny models on a built-in sample."
REPLAY_MEMORY = 2 * 2**30  # bytes, at most, for one kernel that trains nothing


@dataclass
class Job:
    notebook: Path
    profile: str
    parameters: dict[str, Any]
    data: str
    seed: int | None = None
    environment: dict[str, str] = field(default_factory=dict)
    deadline: float = math.inf  # by time.monotonic
    remark: str = ""

    @property
    def folder(self) -> Path:
        """Where the kernel works: beside a reader's notebook, as in JupyterLab, but never inside sentlab."""
        ours = self.notebook.resolve() in map(Path.resolve, lessons().values())
        return Path.cwd() if ours else self.notebook.parent.resolve()


@dataclass
class Outcome:
    notebook: str
    seconds: float
    summary: str
    paths: list[Path]
    status: int = 0
    failure: str = ""


def lessons() -> dict[str, Path]:
    """The course's notebooks: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    return {path.stem: path for path in sorted(folder.glob("[0-9]*.ipynb"))}


def find(name: str) -> Path:
    """A notebook by number, name or path."""
    if Path(name).is_file():
        return Path(name)
    known = lessons()
    for stem, path in known.items():
        number, _, title = stem.partition("_")
        if name.zfill(2) == number or name in (title, path.name):
            return path
    return known[one_of(name, known, "notebook")]


def plan(
    names: list[str],
    profile: str,
    given: dict[str, Any],
    data: str | None,
    offline: bool,
    seed: int | None = None,
    out: Path = Path(),
) -> list[Job]:
    """Everything that can be refused without starting a kernel is refused here."""
    notebooks = {path: declared(path) for path in map(find, names or list(lessons()))}
    if len({path.stem for path in notebooks}) < len(notebooks):
        raise InputError(
            "Two of these notebooks have the same name, so one's results would replace the other's."
        )
    for name in given:
        if name in ("profile", "data", "offline"):
            raise InputError(f"Set {name} with --{name}, not as a parameter.")
        one_of(name, dict.fromkeys(known for cell in notebooks.values() for known in cell), "parameter")
    planned = []
    for path, cell in notebooks.items():
        chosen, remark = profile, ""
        if profile == REFERENCE and not _has_evidence(path, out):
            chosen, remark = "quick", NO_EVIDENCE
        values = given | {"profile": chosen, "offline": offline}
        values = {name: typed(name, value, cell[name].kind) for name, value in values.items() if name in cell}
        planned.append(Job(path, chosen, values, location.choose(data, chosen, offline), seed, remark=remark))
    return planned


def _has_evidence(notebook: Path, out: Path) -> bool:
    """Under the name that it gives to `Run`, so that a lesson's copy finds the lesson's."""
    code = "\n".join(cell["source"] for cell in read_cells(notebook) if cell["kind"] == "code")
    named = re.search(r"""\bRun\(\s*["']([^"']+)""", code)
    return reference.has_evidence(named[1] if named else notebook.stem, *out.glob("papermill_runs/laptop*"))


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
        }
        result |= {
            "versions": record.versions(),
            "hardware": {},
            "seconds": round(seconds, 1),
            "peak_memory_mb": None,
        }
        result |= {"metrics": {}, "claims": []}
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
            **workplace.anchored(os.environ),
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
        parameters = workplace.parameters_from(job.folder, job.parameters)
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
        reference.prune(name, reference.trials(name))
    return outcome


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


def require_writable(out: Path) -> None:
    """Better now than after an hour of training."""
    try:
        (out / "papermill_runs").mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out / "papermill_runs").close()
    except OSError as error:
        raise InputError(f"Results can't be written under {out}: {error.strerror}.") from None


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
