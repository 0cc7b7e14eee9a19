"""Finding the lessons, reading a notebook's cells, and telling whether two notebooks are the same lesson."""

import json
import re
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.core.kinds import one_of

Cell = dict[str, Any]
INJECTED = "injected-parameters"
NOT_THE_LESSON = {INJECTED, "exercise", "play"}  # tags of cells that are there to be changed
WIDGET = re.compile(r"\bshow\.playground\(")  # a Play cell, in a notebook that does not tag it


def read_cells(path: Path, content: bytes | None = None) -> list[Cell]:
    """Of the file, or of another version's `content`."""
    try:
        cells = json.loads(path.read_bytes() if content is None else content)["cells"]
        return [cell | {"source": "".join(cell["source"]), "kind": cell["cell_type"]} for cell in cells]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} can't be read as a notebook: {error}") from None


def tags(cell: Cell) -> set[str]:
    return set(cell.get("metadata", {}).get("tags", []))


def _lesson(cells: list[Cell], kind: str) -> list[str]:
    own = (cell["source"] for cell in cells if cell["kind"] == kind and not tags(cell) & NOT_THE_LESSON)
    return [source for source in own if source.strip() and not (kind == "code" and WIDGET.search(source))]


def difference(ours: list[Cell], theirs: list[Cell]) -> str:
    """What differs: "code", "text" or nothing. Outputs, answers to exercises and Play don't count."""
    words = {"code": "code", "markdown": "text"}
    return next((word for kind, word in words.items() if _lesson(ours, kind) != _lesson(theirs, kind)), "")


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
