"""Finding finished runs, and telling whether their notebook has changed since."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.core import record
from sentlab.core.notebooks import Cell, difference, lessons, read_cells
from sentlab.core.profiles import SIZES

# An --out folder, the papermill_runs in it, one run's folder, or a folder that holds everyone's --out.
PLACES = ("papermill_runs/*/*.json", "*/*.json", "*.json", "*/papermill_runs/*/*.json")


@dataclass
class Finished:
    label: str  # the run's folder, after its owner's if there are several
    path: Path  # of the record
    record: dict[str, Any]

    @property
    def notebook(self) -> str:
        return str(self.record["notebook"])

    @property
    def replay(self) -> bool:
        """Was it computed from committed evidence, with nothing trained?"""
        return bool(self.record.get("replay"))

    @cached_property
    def cells(self) -> list[Cell]:
        """Empty if only the record was handed in."""
        executed = self.path.with_suffix(".ipynb")
        return read_cells(executed) if executed.exists() else []

    @cached_property
    def changed(self) -> str:
        """What differs today: "code", "text" or nothing. A notebook beside the runs counts first."""
        out, name = self.path.absolute().parent.parent.parent, f"{self.path.stem}.ipynb"
        copies = [out / "notebooks" / name, out / name, lessons().get(self.path.stem)]
        if not self.cells or not (today := next((path for path in copies if path and path.exists()), None)):
            return ""
        return difference(read_cells(today), self.cells)


def _is_record(path: Path) -> bool:
    """Other JSON files may lie about, but one beside its notebook or among the runs must be a record."""
    if path.absolute().parent.parent.name == "papermill_runs":
        return True
    return path.with_suffix(".ipynb").exists() or (path.stem in lessons() and path.parent.name != "evidence")


def find(folders: Sequence[Path]) -> list[Finished]:
    """Each profile's plain run first, and `laptop` before the others."""
    paths: dict[Path, Path] = {}
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"There is no folder {str(folder)!r}.")
        places = ([path for path in sorted(folder.glob(place)) if _is_record(path)] for place in PLACES)
        if not (found := next(filter(None, places), None)):
            raise InputError(
                f"{folder} holds no finished runs. `sentlab run` writes them to papermill_runs/."
            )
        paths |= {path.resolve(): path for path in found}
    owners = {
        path: path.parents[1].parent if path.parents[1].name == "papermill_runs" else path.parents[1]
        for path in paths
    }
    several = len(set(owners.values())) > 1
    runs = []
    for path, given in paths.items():
        label = f"{owners[path].name}/{path.parent.name}" if several else path.parent.name
        runs.append(Finished(label, path, record.read(given)))
    order = {"laptop": 0, "reference": 1, "gpu": 2, "paper": 3, "quick": 4}
    return sorted(
        runs, key=lambda run: (order.get(run.record["profile"], 5), run.path.parent.name not in SIZES)
    )
