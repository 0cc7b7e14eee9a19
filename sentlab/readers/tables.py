"""From rows of cells to a table: where its title ends, whether it has a header, what its columns hold."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lib.errors import InputError
from sentlab.readers.cells import is_value, missing, number, plain, some
from sentlab.readers.formats import read_grid

TOP = 20  # filled rows within which a title and a header must lie
TEXT_WORDS = "text|sentence|sent|question|argument|string|query|passage|premise|hypothesis|anchor|s|q"
TEXT_NAME = re.compile(rf"\d?(?:first|second|left|right)?(?:{TEXT_WORDS})s?(?:\d|a|b|left|right)?")
LABEL_NAME = re.compile(
    "label|score|similar|^sim$|related|relevan|judg|quality|duplicate|paraphrase|match|gold|rating|^class$|^y$"
)
ID_NAME = re.compile(r"(?:^|[\W_])(?:[a-z]?id|idx|index|row|unnamed)(?:$|[\W_\d])|^(?:#|no\.?|nr\.?)$")


@dataclass
class Column:
    name: str  # empty where the file gives none
    position: int  # from 1
    cells: list[str]

    def __str__(self) -> str:
        return repr(self.name) if self.name else f"column {self.position}"

    @cached_property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if not missing(cell)]

    @cached_property
    def kind(self) -> str:
        """One of empty, id, value (numbers or yes/no), category and text."""
        cells, distinct = self.filled, len(set(self.filled))
        if not cells:
            return "empty"
        if ID_NAME.search(re.sub("(?<=[a-z])(?=I[Dd])", "_", self.name).lower()):
            return "id"
        if sum(map(is_value, cells)) > 0.5 * len(cells):
            numbers = [x for x in map(number, cells) if x is not None]
            counting = distinct == len(numbers) > 3 and numbers == sorted(numbers)
            large = sum(x > 100 for x in numbers) > 0.1 * len(cells)
            is_id = all(cell.isdecimal() for cell in cells) and counting or large
            return "id" if is_id and not LABEL_NAME.search(plain(self.name)) else "value"
        if TEXT_NAME.fullmatch(plain(self.name)):
            return "text"
        if sum(bool(re.fullmatch(r"(?=.*\d)[!-~]+|[\d\W_T]+", cell)) for cell in cells) > 0.9 * len(cells):
            return "id"  # codes and dates
        wordy = sum(len(cell.split()) > 2 or len(cell) > 24 for cell in cells) > 0.3 * len(cells)
        few = distinct <= min(30, len(cells) / 3) or LABEL_NAME.search(plain(self.name))
        return "category" if few and not wordy else "text"

    def option(self) -> str:
        """How a message offers it."""
        return f"{self} (such as {self.filled[0][:30]!r})" if self.filled else str(self)


@dataclass
class Table:
    path: Path
    columns: list[Column]
    rows: list[int]  # as the file numbers them; empty rows are here too
    header: int | None  # its row, in a format that keeps it in one
    titles: list[int]  # filled rows above the table
    overlong: list[int]  # rows with cells beyond the last column

    def of_kind(self, *kinds: str) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]

    def choose(self, candidates: Iterable[Column], problem: str, flags: str) -> InputError:
        options = some((column.option() for column in candidates), 12)
        return InputError(f"{self.path} {problem}. Use {flags} with a name or a number. Choices: {options}.")

    def find(self, wanted: str | int, flag: str) -> Column:
        """By name, in any letter case, or else by its number from 1."""
        name = str(wanted).strip()
        for found in (
            [column for column in self.columns if name and column.name == name],
            [column for column in self.columns if plain(name) and plain(column.name) == plain(name)],
            [column for column in self.columns if str(column.position) == name],
        ):
            if len(found) == 1:
                return found[0]
            if found:
                numbers = some(column.position for column in found)
                raise InputError(f"{self.path} has several columns {name!r}. Give {flag} one of {numbers}.")
        raise self.choose(self.columns, f"has no column {name!r}", flag)


def _columns(names: list[str], rows: list[list[str]], width: int) -> list[Column]:
    names = [*names, *[""] * width]
    return [
        Column(names[i].strip(), i + 1, [row[i] if i < len(row) else "" for row in rows])
        for i in range(width)
    ]


def _reach(row: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)


def _find_header(rows: list[list[str]], width: int, expected: set[str]) -> tuple[int | None, int]:
    """The header's index, and that of the table's first row. Rows are judged by the ones below them."""
    filled = [i for i, row in enumerate(rows) if _reach(row)]
    below = _columns([], [rows[i] for i in filled[min(TOP, len(filled) // 2) :][:1_000]], width)
    used = [column for column in below if len(column.filled) > len(column.cells) / 2]
    for i in filled[:TOP]:
        cells = [(column, [*rows[i], *[""] * width][column.position - 1].strip()) for column in used]
        words = [cell for _, cell in cells if cell]
        if len(words) < min(2, len(used)):
            continue
        named = sum(plain(w) in expected or bool(TEXT_NAME.fullmatch(plain(w))) for w in words)
        fits = [
            is_value(cell) if column.kind == "value" else cell in column.filled
            for column, cell in cells
            if cell and column.kind in ("value", "category")
        ]
        # Above prose, names stand out by being short. pandas numbers the columns that have no name.
        prose = [
            cell for column, cell in cells if sum(" " in c for c in column.filled) > 0.9 * len(column.cells)
        ]
        terse = bool(prose) and all(re.fullmatch(r"[A-Za-z_]\w*", cell) for cell in prose)
        numbered = len(words) > 1 and words == [str(n) for n in range(len(words))]
        if numbered or named >= min(2, len(used)):
            return i, i + 1
        if any(fits):
            break
        if len(words) >= len(used) - 1 and max(map(len, words), default=0) <= 60 and (fits or named or terse):
            return i, i + 1
    starts = (i for i in filled[:TOP] if sum(bool(cell.strip()) for cell in rows[i]) >= min(2, len(used)))
    first = next(starts, filled[0])
    return None, 0 if first == filled[0] else first


def read_table(path: Path, sheet: str | None = None, expected: Iterable[str | int | None] = ()) -> Table:
    """`expected` are column names that the user gave, by which a header can be told."""
    names, rows = read_grid(path, sheet)
    while rows and not _reach(rows[-1]) and names is None:
        rows.pop()
    if not any(map(_reach, rows)):
        raise InputError(f"{path} is empty.")
    if names is not None:
        return Table(path, _columns(names, rows, len(names)), list(range(1, len(rows) + 1)), None, [], [])
    width = max(Counter(filter(None, map(_reach, rows))).items(), key=lambda item: item[::-1])[0]
    given = {plain(name) for name in expected if isinstance(name, str) and not name.isdecimal()}
    header, start = _find_header(rows, width, given)
    names = [] if header is None else rows[header]
    width, body = max(width, _reach(names)), rows[start:]
    if not body:
        raise InputError(f"{path} has a header and no rows.")
    return Table(
        path,
        _columns(names, body, width),
        list(range(start + 1, len(rows) + 1)),
        None if header is None else header + 1,
        [i + 1 for i in range(start) if i != header and _reach(rows[i])],
        [start + i + 1 for i, row in enumerate(body) if _reach(row) > width],
    )
