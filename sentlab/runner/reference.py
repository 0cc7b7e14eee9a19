"""Where the committed `laptop` run lies, and which notebooks have evidence in it."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def folder() -> Path:
    """`SENTLAB_REFERENCE`; else inside the package once installed, and beside it in a checkout."""
    if chosen := os.environ.get("SENTLAB_REFERENCE"):
        return Path(chosen).expanduser()
    packaged = PACKAGE / "reference"
    return packaged if packaged.is_dir() else PACKAGE.parent / "papermill_runs" / "laptop"


def has_evidence(notebook: str, *others: Path) -> bool:
    return any(any(Path(run, "evidence", notebook).glob("*/*.parquet")) for run in (folder(), *others))
