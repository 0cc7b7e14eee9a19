"""Reading a run's folder: its records, and the evidence that they name."""

from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.core import record
from sentlab.trials import evidence
from sentlab.trials.evidence import Evidence


def records(run: Path) -> dict[str, dict[str, Any]]:
    if not run.is_dir():
        raise InputError(f"There is no folder {str(run)!r}.")
    if not any(run.glob("*.json")) and not (run / "evidence").is_dir():
        inside = sorted(run.glob("papermill_runs/*/")) or sorted(path.parent for path in run.glob("*/*.json"))
        raise InputError(
            f"{run} holds no run. Name a folder such as {(inside or [Path('papermill_runs/laptop')])[0]}."
        )
    return {path.stem: record.read(path) for path in sorted(run.glob("*.json"))}


def trials_of(run: Path, result: dict[str, Any]) -> list[Evidence]:
    return [evidence.read(run / "evidence" / file) for file in result.get("trials", [])]


def trials(run: Path) -> list[Evidence]:
    """Those that the records name, and all of a notebook that has not finished yet."""
    named = [trial for result in records(run).values() for trial in trials_of(run, result)]
    finished = {trial.facts["notebook"] for trial in named}
    rest = (path for path in sorted(run.glob("evidence/*/*/*.parquet")) if path.parts[-3] not in finished)
    return named + [evidence.read(path) for path in rest]
