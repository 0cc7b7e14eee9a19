"""A table as plain texts and footnotes, which each format then escapes and arranges."""

from dataclasses import dataclass
from string import ascii_lowercase

from sentlab.tables.table import DIFFERENCE, PUBLISHED, Cell, Table

INTERVALS = "Brackets hold 95% intervals."
SPREADS = "After ± stands the paper's standard deviation between its runs."
EMPTY = "–"


@dataclass
class Entry:
    text: str
    below: str = ""  # an interval or a spread
    mark: str = ""  # a footnote's letter


@dataclass
class Line:
    label: Entry
    entries: list[Entry]
    published: bool


def _number(value: float, digits: int, sign: str = "") -> str:
    digits = 0 if abs(value) >= 1_000 else digits
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


class Layout:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._letters: dict[str, str] = {}
        self.lines = []
        for row in table.rows:
            cells = [table.cell(row, column) for column in table.columns]
            notes = {cell.note for cell in cells}
            of_all = notes.pop() if len(notes) == 1 else ""  # which then stands once, by the row's name
            label = Entry(
                row.label, mark=",".join(sorted(map(self._letter, filter(None, [row.note, of_all]))))
            )
            entries = [self._entry(cell, row.source, marked=not of_all) for cell in cells]
            self.lines.append(Line(label, entries, row.source == PUBLISHED))

    def _letter(self, note: str) -> str:
        rounds, place = divmod(len(self._letters), len(ascii_lowercase))
        return self._letters.setdefault(note, ascii_lowercase[place] * (rounds + 1))

    def _entry(self, cell: Cell, source: str, marked: bool) -> Entry:
        entry = Entry(EMPTY, mark=self._letter(cell.note) if cell.note and marked else "")
        digits = self.table.digits
        if cell.value is not None:
            entry.text = _number(cell.value, digits, "+" if source == DIFFERENCE else "")
        if cell.spread is not None:
            entry.below = f"± {_number(cell.spread, digits)}"
        if cell.interval:
            narrow = cell.interval[1] - cell.interval[0] < 1
            low, high = (_number(end, digits if narrow else min(digits, 1)) for end in cell.interval)
            entry.below = f"[{low}, {high}]"
        return entry

    @property
    def caption(self) -> str:
        return f"{self.table.title}. {self.table.unit}."

    @property
    def footnotes(self) -> list[tuple[str, str]]:
        """Each with its letter, if it has one."""
        cells = [cell for row in self.table.rows for cell in row.cells.values()]
        general = []
        if any(cell.interval for cell in cells):
            general.append(INTERVALS)
        if any(cell.spread is not None for cell in cells):
            general.append(SPREADS)
        lettered = [(letter, note) for note, letter in self._letters.items()]
        general += filter(None, [*self.table.notes, self.table.missing])
        return lettered + ([("", " ".join(general))] if general else [])

    def blocks(self, most: int) -> list[tuple[list[str], list[Line]]]:
        """A wide table in parts of about equal width, as the LASER paper prints its languages."""
        count = len(self.table.columns)
        parts = max(1, -(-count // most))
        edges = [-(-count * part // parts) for part in range(parts + 1)]
        found = []
        for start, end in zip(edges, edges[1:], strict=False):
            lines = [Line(line.label, line.entries[start:end], line.published) for line in self.lines]
            lines = [x for x in lines if not x.published or any(e.text != EMPTY for e in x.entries)]
            found.append((self.table.columns[start:end], lines))
        return found
