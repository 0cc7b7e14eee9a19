"""From rows of cells to a table: where its title ends, and where its rows and columns do."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lib.errors import InputError
from sentlab.readers.cells import in_rows, is_value, plain, some
from sentlab.readers.columns import ID_NAME, LABEL_NAME, TEXT_NAME, TEXT_WORDS, Column, columns_of
from sentlab.readers.formats import read_cells
from sentlab.readers.header import score

__all__ = ["ID_NAME", "LABEL_NAME", "TEXT_NAME", "TEXT_WORDS", "TOP", "Column", "Table", "read_table"]

TOP = 20  # filled rows within which a title and a header must lie
Header = int | str | None  # a row's number; 0 or "none" for no header; None to find it


@dataclass
class Table:
    path: Path
    columns: list[Column]
    rows: list[int]  # as the file numbers them; empty rows are here too
    header: int | None  # its row, in a format that keeps it in one
    titles: list[int]  # filled rows above the table
    overlong: list[int]  # rows with cells beyond the last column
    heading: str = ""  # what was taken as the header, in words
    doubt: str = ""  # the question to ask, if the first row may be a header too
    encoding_remark: str = ""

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


def _reach(row: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0)


def _commonest(numbers: Iterable[int]) -> int:
    return max(Counter(numbers).items(), key=lambda item: item[::-1])[0]


def _quoted(row: list[str]) -> str:
    return some(repr(cell.strip()[:40]) for cell in row if cell.strip())


def _find_header(rows: list[list[str]], width: int, expected: set[str]) -> tuple[int | None, int, bool]:
    """The header's index, that of the table's first row, and whether that row may be a header after all."""
    filled = [i for i, row in enumerate(rows[: 50 * TOP]) if _reach(row)] or [0]
    size = {i: len({cell.strip() for cell in rows[i]} - {""}) for i in filled}
    usual = _commonest(size.values())
    headers: dict[int, int] = {}
    data: dict[int, int] = {}
    for place, i in enumerate(filled[:TOP]):
        votes = score(rows[i], columns_of([], [rows[j] for j in filled[place + 1 :][:200]], width), expected)
        if size[i] < min(2, usual) and votes > -2:
            continue  # a title
        # Below what may be data, with no blank row between, it takes strong signs to make a header.
        needed = 3 if any(size[j] >= usual and j + 1 in size for j in data) else 1
        if votes <= 0:
            data[i] = votes
        elif votes >= needed and rows[i] not in [rows[j] for j in headers]:
            headers[i] = votes
        if sum(size[j] >= usual for j in data) == 2:
            break
    if headers:  # names of groups, above the header, are fewer than its own
        header = max(headers, key=lambda i: (min(size[i], usual, 3), headers[i], i))
        return header, header + 1, False
    first = next(iter(data), filled[0])
    return None, 0 if first == filled[0] else first, data.get(first) == 0 and first != filled[-1]


def header_row(header: Header) -> int | None:
    word = str(header).strip().lower()
    if header is not None and word != "none" and not word.isdecimal():
        raise InputError(f"--header takes a row's number, or none, not {header!r}.")
    return None if header is None else 0 if word == "none" else int(word)


def _check_commas(path: Path, rows: list[list[str]], start: int, names: list[str]) -> None:
    """An unquoted comma, as in the label 4,4, cuts a cell in two and shifts the rest of its row."""
    body = [row for row in rows[start:] if any(row)]
    width = len(names) or _commonest(map(len, body))
    ends = [row[width - 1] for row in body[:200] if len(row) >= width]
    label_last = sum(map(is_value, ends)) > len(ends) / 2
    for number, row in enumerate(rows[start:], start + 1):
        if len(row) <= width:
            continue
        if (reach := _reach(row)) > width:  # a remark after the label shifts nothing
            cut = row[width][:1].isdecimal() or not (label_last and is_value(row[width - 1]))
        else:  # an empty last cell may have been pushed out
            cut = reach > 1 and all(map(str.isdecimal, row[reach - 2 : reach]))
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
    stated, cells = header_row(header), read_cells(path, sheet, encoding)
    names, rows, remark = cells.names, cells.rows, cells.encoding_remark
    while rows and not _reach(rows[-1]) and names is None:
        rows.pop()
    if not any(map(_reach, rows)):
        raise InputError(f"{path} is empty.")
    if names is not None:
        columns, numbers = columns_of(names, rows, len(names)), list(range(1, len(rows) + 1))
        return Table(path, columns, numbers, None, [], [], f"named columns: {_quoted(names)}", "", remark)
    width = _commonest(filter(None, map(_reach, rows)))
    if stated is None:
        given = {plain(name) for name in expected if isinstance(name, str) and not name.isdecimal()}
        found, start, doubtful = _find_header(rows, width, given)
    else:
        found, start, doubtful = stated - 1 if stated else None, stated, False
    if not (body := rows[start:]):
        raise InputError(f"{path} has no rows below its header, row {start}.")
    names = [] if found is None else rows[found]
    if cells.separator == ",":
        _check_commas(path, rows, start, names)
    width = max(width, _reach(names))
    first = next(i for i in range(start, len(rows)) if _reach(rows[i]))
    doubt = (
        f"{path}: row {first + 1} ({_quoted(rows[first])}) could be a header or data. "
        f"Say --header {first + 1} or --header none."
    )
    return Table(
        path,
        columns_of(names, body, width),
        list(range(start + 1, len(rows) + 1)),
        None if found is None else found + 1,
        [i + 1 for i in range(start) if i != found and _reach(rows[i])],
        [start + i + 1 for i, row in enumerate(body) if _reach(row) > width],
        "no header" if found is None else f"header in {in_rows([start])}: {_quoted(names)}",
        doubt if doubtful else "",
        remark,
    )
