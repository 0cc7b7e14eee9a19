"""The papers' own tables, from each study's published.toml.

There a table has a `title`, a `unit`, `columns` and `rows`. A cell is a figure, [a mean, its standard
deviation], or nan where there is none. `missing` says what we do not reproduce, and `why_empty` explains
the gaps in our rows. `lesson` is the notebook that fills it.
"""

import math
import tomllib
from functools import cache
from typing import Any

from sentlab.core.plugins import STUDIES
from sentlab.tables.table import PUBLISHED, Cell, Row, Table


@cache
def entries(study: str) -> dict[str, dict[str, Any]]:
    """By the table's number in the paper."""
    path = STUDIES / study / "published.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _row(name: str, columns: list[str], figures: list[Any]) -> Row:
    cells = {}
    for column, figure in zip(columns, figures, strict=True):
        value, spread = figure if isinstance(figure, list) else (figure, None)
        if not math.isnan(value):
            cells[column] = Cell(value, spread=spread)
    return Row(name, PUBLISHED, cells)


def published(study: str, number: str) -> Table:
    """A fresh copy, to which rows can be added."""
    entry = entries(study)[number]
    return Table(
        key=f"{study}-{number}",
        title=entry["title"],
        unit=entry["unit"],
        columns=list(entry["columns"]),
        rows=[_row(name, entry["columns"], figures) for name, figures in entry.get("rows", {}).items()],
        notes=[entry["note"]] if "note" in entry else [],
        missing=entry.get("missing", ""),
        why_empty=dict(entry.get("why_empty", {})),
        digits=entry.get("digits", 2),
        heading=entry.get("heading", "model"),
    )
