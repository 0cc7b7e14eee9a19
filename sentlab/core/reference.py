"""Where the committed `laptop` run lies, and what it holds. Only `--record` and `--accept` write there."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sentlab.core import provenance, record
from sentlab.core.profiles import NOT_THE_DESIGN

PACKAGE = Path(__file__).parents[1]
LEFT_OUT = "Sections with no evidence yet, left out"


def folder() -> Path:
    """`SENTLAB_REFERENCE`; else inside the package once installed, and beside it in a checkout."""
    if chosen := os.environ.get("SENTLAB_REFERENCE"):
        return Path(chosen).expanduser()
    packaged = PACKAGE / "reference"
    return packaged if packaged.is_dir() else PACKAGE.parent / "papermill_runs" / "laptop"


def is_at(run: Path) -> bool:
    return run.resolve() == folder().resolve()


def beside(runs: Path, name: str) -> str:
    """The name of a run's folder, changed if it would be the reference's."""
    return f"{name}_mine" if is_at(runs / name) else name


def is_as_checked() -> bool:
    """Whether this is a release or a commit, whose code CI has held against its own reference."""
    if os.environ.get("SENTLAB_REFERENCE"):
        return False
    return (PACKAGE / "reference").is_dir() or not (provenance.commit() or "+").endswith("+")


def has_evidence(notebook: str, *others: Path) -> bool:
    return any(any(Path(run, "evidence", notebook).glob("*/*.parquet")) for run in (folder(), *others))


def record_of(notebook: str) -> dict[str, Any]:
    """Empty if there is none."""
    path = folder() / f"{notebook}.json"
    return record.read(path) if path.exists() else {}


def trials(notebook: str) -> list[str]:
    return list(record_of(notebook).get("trials", []))


def has_read(notebook: str, name: str) -> bool:
    """Whether the notebook's committed run read this data set."""
    return any(label.startswith(f"{name}/") for label in record_of(notebook).get("data", {}).get("sets", {}))


def sections_without_evidence(notebook: str, sections: set[str]) -> set[str]:
    return sections - set(record_of(notebook).get("parameters", {}).get("experiments", sections))


def other_parameters(notebook: str, parameters: Mapping[str, Any]) -> list[str]:
    """Those that make a run another design than the reference's."""
    recorded = record_of(notebook).get("parameters", {})
    given = record.plain({name: record.label(value) for name, value in parameters.items()})
    names = [name for name in given if name not in (*NOT_THE_DESIGN, "offline")]
    return [name for name in names if recorded.get(name, given[name]) != given[name]]


def root() -> Path:
    """The folder that holds the reference's papermill_runs/ and figures/."""
    return folder().resolve().parents[1]
