"""Finding finished runs, and telling whether their notebook has changed since."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lib.engine.manifest import manifest
from lib.errors import InputError
from sentlab.core import record
from sentlab.core.notebooks import Cell, difference, lessons, read_cells
from sentlab.core.profiles import SIZES
from sentlab.tables.recorded import in_records

KIND = "report"
ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")


@dataclass
class Finished:
    label: str  # the run's folder, after its owner's if there are several
    path: Path  # of the record
    record: dict[str, Any]
    name: str = ""  # of its file, from the folder that was given
    damage: str = ""  # why its notebook can't be shown

    @property
    def notebook(self) -> str:
        return str(self.record["notebook"])

    @property
    def replay(self) -> bool:
        """Was it computed from committed evidence, with nothing trained?"""
        return bool(self.record.get("replay"))

    @cached_property
    def cells(self) -> list[Cell]:
        """Empty if only the record was handed in, or the notebook is damaged."""
        executed = self.path.with_suffix(".ipynb")
        try:
            return read_cells(executed) if executed.exists() else []
        except InputError as error:
            self.damage = str(error).replace(str(executed), "Its notebook")
            return []

    @cached_property
    def changed(self) -> str:
        """What differs today: "code", "text" or nothing. A notebook beside the runs counts first."""
        out, name = self.path.absolute().parent.parent.parent, f"{self.path.stem}.ipynb"
        copies = [out / "notebooks" / name, out / name, lessons().get(self.path.stem)]
        if not self.cells or not (today := next((path for path in copies if path and path.exists()), None)):
            return ""
        with suppress(InputError, AttributeError, TypeError):  # either may be damaged
            return difference(read_cells(today), self.cells)
        return ""


@dataclass
class Found:
    runs: list[Finished] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # each file's reason, by its name


def _files(folder: Path) -> Iterator[Path]:
    """At any depth. A run's evidence and figures, hidden folders and earlier reports are not looked into."""
    seen = set()
    for here, folders, files in os.walk(folder, followlinks=True):
        place = Path(here)
        if place.resolve() in seen or manifest(place).get("kind") == KIND:
            folders.clear()
            continue
        seen.add(place.resolve())
        folders[:] = sorted(x for x in folders if x not in ("evidence", "figures") and not x.startswith("."))
        yield from (place / name for name in sorted(files))


def _why_no_record(path: Path) -> str:
    """Empty if it should be one."""
    if path.name.startswith("._") or path.name == ".DS_Store":
        return "It is a file that a Mac adds."
    if path.suffix.lower() in ARCHIVES:
        return "It is an archive. Unpack it first."
    if path.name.endswith(".failed.ipynb"):
        return "Its run failed."
    if path.suffix.lower() == ".ipynb":
        return f"There is no record {path.stem}.json beside it."
    return "" if path.suffix.lower() == ".json" else "It is no record or notebook of a run."


def _label(path: Path, paths: Collection[Path]) -> str:
    """The run's folder, and as much above it as tells the runs' owners apart."""
    above = os.path.commonpath([one.parent.parent for one in paths])
    return "/".join(part for part in path.parent.relative_to(above).parts if part != "papermill_runs")


def gather(folders: Sequence[Path]) -> Found:
    """Each profile's plain run first, and `laptop` before the others."""
    found, records = Found(), dict[Path, tuple[str, dict[str, Any]]]()
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"There is no folder {str(folder)!r}.")
        for path in _files(folder):
            name = (Path(folder.resolve().name) / path.relative_to(folder)).as_posix()
            if why := _why_no_record(path):
                if (
                    path.name.startswith(".")
                    or not path.with_suffix(".json").exists()
                    or path.suffix != ".ipynb"
                ):
                    found.skipped[name] = why
                continue
            try:
                read = record.read(path)
                in_records([read])
                records[Path(os.path.abspath(path))] = name, read  # noqa: PTH100 (a link keeps its own name)
            except InputError as error:
                found.skipped[name] = str(error).replace(str(path), "It")
    found.runs = [Finished(_label(path, records), path, read, name) for path, (name, read) in records.items()]
    order = {"laptop": 0, "reference": 1, "gpu": 2, "paper": 3, "quick": 4}
    found.runs.sort(key=lambda run: (order.get(run.record["profile"], 5), run.path.parent.name not in SIZES))
    return found
