"""From rows of cells to a table: where its title ends, and where its rows and columns do."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lib.errors import InputError
from sentlab.readers.cells import commonest, in_rows, is_value, plain, reach, some
from sentlab.readers.columns import Column, columns_of
from sentlab.readers.formats import read_grid
from sentlab.readers.header import find_header
from sentlab.readers.limits import check_size

Header = int | str | None  # a row's number; 0 or "none" for no header; None to find it


@dataclass
class Table:
    path: Path
    columns: list[Column]
    rows: list[int]  # as the file numbers them; empty rows are here too
    heading: str  # what was taken as the header, in words
    encoding_remark: str
    titles: list[int] = field(default_factory=list)  # filled rows above the table
    overlong: dict[int, list[str]] = field(default_factory=dict)  # by row: cells beyond the last column
    doubt: str = ""  # the question to ask, if the first row may be a header too

    def remarks(self) -> list[str]:
        """How the file was read."""
        remarks = [self.heading]
        if self.titles:
            remarks.append(f"above the table, left out: {in_rows(self.titles)}")
        if self.encoding_remark:
            remarks.append(self.encoding_remark)
        if self.overlong:
            remarks.append(f"cells beyond the last column were ignored in {in_rows(self.overlong)}")
        return remarks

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


def _quoted(row: list[str]) -> str:
    return some(repr(cell.strip()[:40]) for cell in row if cell.strip())


def header_row(header: Header) -> int | None:
    word = str(header).strip().lower()
    if header is not None and word != "none" and not word.isdecimal():
        raise InputError(f"--header takes a row's number, or none, not {header!r}.")
    return None if header is None else 0 if word == "none" else int(word)


def _check_commas(path: Path, rows: list[list[str]], start: int, names: list[str]) -> None:
    """An unquoted comma, as in the label 4,4, cuts a cell in two and shifts the rest of its row."""
    body = [row for row in rows[start:] if any(row)]
    width = len(names) or commonest(map(len, body))
    ends = [row[width - 1] for row in body[:200] if len(row) >= width]
    label_last = sum(map(is_value, ends)) > len(ends) / 2
    for number, row in enumerate(rows[start:], start + 1):
        if len(row) <= width:
            continue
        if (filled := reach(row)) > width:  # a remark after the label shifts nothing
            cut = row[width][:1].isdecimal() or not (label_last and is_value(row[width - 1]))
        else:  # an empty last cell may have been pushed out
            cut = filled > 1 and all(map(str.isdecimal, row[filled - 2 : filled]))
        if cut:
            raise InputError(
                f"{path}, row {number} has {len(row)} cells where {width} are expected, and ends "
                f"{','.join(row)[-30:]!r}. Put quotes around a text or a number that holds a comma."
            )


def read_table(
    path: Path,
    sheet: str | None = None,
    expected: Iterable[str | int | None] = (),
    *,
    header: Header = None,
    encoding: str | None = None,
) -> Table:
    """`expected` are column names that the user gave, by which a header can be told."""
    stated, grid = header_row(header), read_grid(path, sheet, encoding)
    rows = grid.rows
    if grid.names is not None:
        columns = columns_of(grid.names, rows, len(grid.names))
        if not any(any(column.cells) for column in columns):
            raise InputError(f"{path} is empty.")
        for column in columns:
            column.classes = grid.classes.get(column.name, [])
        heading = f"named columns: {_quoted(grid.names)}"
        return Table(path, columns, list(range(1, len(rows) + 1)), heading, grid.encoding_remark)

    reaches = list(map(reach, rows))
    if not any(reaches):
        raise InputError(f"{path} is empty.")
    width = commonest(filter(None, reaches))
    if stated is None:
        given = {plain(name) for name in expected if isinstance(name, str) and not name.isdecimal()}
        found, start, doubtful = find_header(rows, width, given)
    else:
        found, start, doubtful = stated - 1 if stated else None, stated, False
    if not any(reaches[start:]):
        raise InputError(f"{path} has no rows below its header, row {start}.")
    names = [] if found is None else rows[found]
    if grid.separator == ",":
        _check_commas(path, rows, start, names)
    width = max(width, reach(names))
    check_size(path, cells=max(reaches) * len(rows))  # short rows are filled up
    table = Table(
        path,
        columns_of(names, rows[start:], width),
        rows=list(range(start + 1, len(rows) + 1)),
        heading="no header" if found is None else f"header in row {start}: {_quoted(names)}",
        encoding_remark=grid.encoding_remark,
        titles=[i + 1 for i in range(start) if i != found and reaches[i]],
        overlong={i + 1: rows[i][width : reaches[i]] for i in range(start, len(rows)) if reaches[i] > width},
    )
    if doubtful:
        first = next(i for i in range(start, len(rows)) if reaches[i])
        table.doubt = (
            f"{path}: row {first + 1} ({_quoted(rows[first])}) could be a header or data. "
            f"Say --header {first + 1} or --header none."
        )
    return table
