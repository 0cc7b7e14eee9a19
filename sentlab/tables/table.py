"""A table of scores: who measured each row, and what a reader must know about each cell."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self, TypeAlias

if TYPE_CHECKING:  # the papers' figures are read at every start, and SciPy is slow to import
    from sentlab.evaluation.intervals import Arm, Estimate

Score: TypeAlias = "Arm | Estimate | float"
PUBLISHED, OURS, CHECKPOINT, LATER = "published", "ours", "authors' checkpoint", "a later model"
MEASURED, DIFFERENCE = "measured", "paired difference"


@dataclass(frozen=True)
class Cell:
    value: float | None = None
    interval: tuple[float, float] | None = None  # ours, at 95%
    spread: float | None = None  # a paper's standard deviation between its runs
    note: str = ""  # why it is empty, or what limits it


@dataclass(frozen=True)
class Row:
    name: str
    source: str
    cells: dict[str, Cell]
    note: str = ""  # its scale

    @property
    def label(self) -> str:
        return self.name if self.source == MEASURED else f"{self.name} ({self.source})"


def _cell(score: Score, note: str) -> Cell:
    if isinstance(score, int | float):
        return Cell(round(float(score), 4), note=note)
    found = score.estimate() if hasattr(score, "estimate") else score
    return Cell(round(found.value, 4), (round(found.low, 4), round(found.high, 4)), note=note)


@dataclass
class Table:
    key: str  # such as sbert-1, which names its files
    title: str
    unit: str
    columns: list[str]
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    missing: str = ""  # what we do not reproduce of it
    why_empty: dict[str, str] = field(default_factory=dict)  # by column, or "*" for any other
    digits: int = 2
    heading: str = "model"  # of the first column

    def add(
        self,
        name: str,
        scores: Mapping[str, Score],
        source: str = OURS,
        note: str = "",
        caveats: Mapping[str, str] | None = None,
    ) -> None:
        """`caveats` are notes on single columns. A column that the paper lacks goes at the end."""
        caveats = caveats or {}
        self.columns += [column for column in scores if column not in self.columns]
        cells = {column: Cell(note=caveat) for column, caveat in caveats.items()}
        cells |= {column: _cell(score, caveats.get(column, "")) for column, score in scores.items()}
        self.rows.append(Row(name, source, cells, note))

    def cell(self, row: Row, column: str) -> Cell:
        """One that we could not fill says why."""
        if column in row.cells or row.source == PUBLISHED:
            return row.cells.get(column, Cell())
        return Cell(note=self.why_empty.get(column, self.why_empty.get("*", "")))

    def values(self, name: str) -> dict[str, float]:
        """Of the first row with this name, which is the published one."""
        cells = next(row.cells for row in self.rows if row.name == name)
        return {x: value for x in self.columns if (value := cells.get(x, Cell()).value) is not None}

    def column(self, column: str) -> dict[str, float]:
        """The published figures in it, by row."""
        cells = {row.name: self.cell(row, column) for row in self.rows if row.source == PUBLISHED}
        return {name: cell.value for name, cell in cells.items() if cell.value is not None}

    def only(self, columns: Iterable[str]) -> Self:
        """With these columns, and the rows that have a figure in one of them."""
        kept = list(columns)
        rows = [row for row in self.rows if any(self.cell(row, x).value is not None for x in kept)]
        return replace(self, columns=kept, rows=rows)

    def merged(self, later: "Table") -> Self:
        """Several experiments may each fill a part of one table."""
        rows = {(row.name, row.source): row for row in self.rows + later.rows}
        columns = list(dict.fromkeys(self.columns + later.columns))
        notes = list(dict.fromkeys(self.notes + later.notes))
        whole = sorted(rows.values(), key=lambda row: row.source != PUBLISHED)
        return replace(self, columns=columns, rows=whole, notes=notes, missing=self.missing or later.missing)
