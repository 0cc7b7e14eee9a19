"""CSV and TSV, by the `csv` module. It is wrong for our users in two ways, which are mended here.

Its sniffer takes spaces or letters for the separator of prose. And it takes every quotation mark at the start
of a cell for quoting, so that a stray one swallows rows: 260 of the 1,379 in the STS benchmark's test file.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lib.errors import InputError
from sentlab.readers import limits
from sentlab.readers.cells import commonest, number

SEPARATORS = "\t;,"  # rarest in prose first
ONE_COLUMN = "\0"  # a separator that no text holds
SAMPLE = 300  # rows from which the layout is guessed
QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
WHOLE_TSV_CELL = re.compile(rf"(?<![^\t\n]){QUOTED.pattern}(?![^\t\n])")

Record = tuple[list[str] | None, list[str]]  # its cells, unless its quotes are not CSV's, and its lines


def _records(lines: list[str], separator: str) -> Iterator[Record]:
    spaced = any(f'{separator} "' in line for line in lines[:SAMPLE])  # as typed by hand: a, "b", 1
    start = 0
    while start < len(lines):
        rest = (lines[i] + "\n" for i in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=spaced, strict=True)
        done = 0
        try:
            for cells in reader:
                yield cells, lines[start + done : start + reader.line_num]
                done = reader.line_num
        except csv.Error:
            yield None, [lines[start + done]]
        start += done + 1


def _split(line: str, separator: str) -> list[str]:
    """For a line that is not CSV. Quotes count only where they enclose a whole cell."""
    cells = line.split(separator)
    return [whole[1].replace('""', '"') if (whole := QUOTED.fullmatch(cell)) else cell for cell in cells]


def _sample(lines: list[str], separator: str) -> list[list[str]]:
    records = islice(_records(lines, separator), SAMPLE)
    rows = [cells or _split(source[0], separator) for cells, source in records]
    return [row for row in rows if any(row)] or [[""]]


def _usual_width(rows: list[list[str]], separator: str) -> int:
    """The commonest number of cells, if most rows from the first of that width fit it. Otherwise 1."""
    widths = list(map(len, rows))
    width = commonest(widths)

    def fits(row: list[str]) -> bool:
        if separator == "," and abs(len(row) - width) == 1:  # a decimal comma, which is refused by row later
            return any(number(cell) is not None for cell in row)
        return len(row) >= width if separator == "\t" else len(row) == width

    fitting = list(map(fits, rows[widths.index(width) :]))
    return width if sum(fitting) >= 0.7 * len(fitting) else 1


def _layout(lines: list[str], separators: str) -> tuple[str, int]:
    widths = {separator: _usual_width(_sample(lines, separator), separator) for separator in separators}
    fitting = [(separator, width) for separator, width in widths.items() if width > 1]
    return max(fitting, key=lambda layout: layout[1] > 2, default=(ONE_COLUMN, 1))


def _never_quotes(lines: list[str]) -> bool:
    """TSV and plain lists are mostly written without quoting. There, a whole quotation keeps its marks."""
    head = "\n".join(lines[: 10 * SAMPLE])
    quoted = WHOLE_TSV_CELL.findall(head)
    stray = sum('"' in cell for cell in re.split("[\t\n]", WHOLE_TSV_CELL.sub("", head)))
    return stray > len(quoted) and not any('""' in cell for cell in quoted)


def _check_widths(path: Path, lines: list[str]) -> None:
    """Before any line is split, since one of ten million cells would take the memory."""
    for line in lines:
        if len(line) > 2 * limits.MAX_TEXT:
            unquoted = re.sub('"[^"]*"', "", line)
            limits.check_size(path, columns=max(map(unquoted.count, SEPARATORS)))


def read_delimited(path: Path, lines: list[str]) -> tuple[list[list[str]], str]:
    """The rows that a spreadsheet would show, and their separator. A blank line is a row of no cells."""
    csv.field_size_limit(limits.MAX_BYTES)  # or a long cell would pass for a stray quote
    _check_widths(path, lines)
    separators = SEPARATORS
    if lines and (hint := re.fullmatch(r"sep=([\t;,|])", lines[0])):  # for Excel, which does not show it
        lines, separators = lines[1:], hint[1]
    separator, width = _layout(lines, separators)
    literal = separator in ("\t", ONE_COLUMN) and _never_quotes(lines)
    if literal and separator == ONE_COLUMN:
        return [[line] for line in lines], separator

    def shape(cells: list[str]) -> tuple[bool, ...]:
        return tuple(number(cell) is not None for cell in (cells[:width] if separator == "\t" else cells))

    shapes = Counter(shape(row) for row in _sample(lines, separator) if len(row) == width)
    usual = shapes.most_common(1)[0][0] if width > 1 else None
    rows: list[list[str]] = []
    for cells, source in _records(lines, separator):
        found = [_split(source[0], separator) if cells is None else cells]
        if '"' in source[0] and (literal or len(source) > 1 or len(found[0]) < width):
            # If each line is a full row as it stands, two stray quotes have happened to pair up.
            apart = [line.split(separator) for line in source]
            if all(shape(row) == usual for row in apart if row != [""]):
                found = apart
        if cells is None and len(found[0]) > width and _cuts_a_quote(source[0], separator):
            raise InputError(
                f"{path}, row {len(rows) + 1} has both quoted cells and stray quotation marks. "
                "Put quotes around each cell that has such a mark, and double the marks inside it."
            )
        rows += found
        limits.check_size(path, columns=len(found[0]))
    return rows, separator


def _cuts_a_quote(line: str, separator: str) -> bool:
    return bool(re.search(f'(?:^|[{separator}]) *"[^"]*[{separator}][^"]*" *(?:[{separator}]|$)', line))
