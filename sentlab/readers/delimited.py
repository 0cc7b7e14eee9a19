"""CSV and TSV with an unknown separator, in which a quotation mark may be only a quotation mark.

The `csv` module takes all quotes as quoting or none, and so swallows rows after a stray one.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sentlab.readers.cells import number
from sentlab.readers.lines import line_end

SEPARATORS = "\t;,"  # rarest in prose first
SAMPLE = 300  # rows from which the layout is guessed
HEAD = 10**6  # characters from which the line end is


def _record(text: str, start: int, field: re.Pattern[str]) -> tuple[list[re.Match[str]], int]:
    """The fields from `start` to the end of their row, and where the next row starts."""
    fields = []
    while match := field.match(text, start):
        fields.append(match)
        start = match.end()
        if match["end"] in ("\n", ""):
            break
    return fields, start


def _field(separator: str) -> re.Pattern[str]:
    """Quotes count only if they enclose the whole field."""
    return re.compile(
        rf'(?: *"(?P<quoted>(?:[^"]++|"")*+)" *|(?P<bare>[^{separator}\n]*))(?P<end>[{separator}\n]|\Z)'
    )


def _records(text: str, separator: str) -> Iterator[list[re.Match[str]]]:
    start, field = 0, _field(separator)
    while start < len(text):
        fields, start = _record(text, start, field)
        yield fields


def _cells(fields: list[re.Match[str]]) -> list[str]:
    return [f["bare"] if f["quoted"] is None else f["quoted"].replace('""', '"') for f in fields]


def _usual_width(text: str, separator: str) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have at least so many."""
    rows = [row for row in map(_cells, islice(_records(text, separator), SAMPLE)) if any(row)] or [[""]]
    widths = list(map(len, rows))
    width = max(Counter(widths).items(), key=lambda item: item[::-1])[0]

    def fits(row: list[str]) -> bool:
        if separator == "," and abs(len(row) - width) == 1:  # a decimal comma, which is refused by row later
            return any(number(cell) is not None for cell in row)
        return len(row) >= width if separator == "\t" else len(row) == width

    fitting = list(map(fits, rows[widths.index(width) :]))
    return width, sum(fitting) / len(fitting)


def _layout(text: str, separators: str) -> tuple[str, int]:
    found = [(separator, *_usual_width(text, separator)) for separator in separators]
    fitting = [(separator, width) for separator, width, share in found if width > 1 and share >= 0.7]
    return max(fitting, key=lambda layout: layout[1] > 2, default=("\0", 1))


def _never_quotes(text: str) -> bool:
    """Most TSV writers know no quoting, so a text that is one quotation keeps its marks."""
    fields = [field for row in islice(_records(text, "\t"), 10 * SAMPLE) for field in row]
    stray = sum('"' in (field["bare"] or "") for field in fields)
    quoted = [field["quoted"] for field in fields if field["quoted"] is not None]
    escaped = sum('""' in cell for cell in quoted)
    return stray > len(quoted) and not escaped


def split_rows(text: str) -> list[list[str]]:
    return split_table(text)[0]


def split_table(text: str) -> tuple[list[list[str]], str]:
    """The rows that a spreadsheet would show, empty ones too, and their separator."""
    # Old Macs end rows with CR, and break lines inside a quoted cell with LF.
    ends = r"(?<!\r)\r+\n" if line_end([re.sub('"[^"]*"', '""', text[:HEAD])]) == "\n" else r"\r\n?"
    text, separators = re.sub(ends, "\n", text).removesuffix("\r"), SEPARATORS
    if hint := re.match(r"sep=([\t;,|])\n", text):  # a line for Excel, which does not show it
        text, separators = text[hint.end() :], hint[1]
    separator, width = _layout(text, separators)
    literal, field = separator == "\t" and _never_quotes(text), _field(separator)

    def shape(cells: list[str]) -> tuple[bool, ...]:
        return tuple(number(cell) is not None for cell in (cells[:width] if separator == "\t" else cells))

    sample = map(_cells, islice(_records(text, separator), SAMPLE))
    usual = Counter(shape(cells) for cells in sample if len(cells) == width).most_common(1)
    rows, start = [], 0
    while start < len(text):
        fields, end = _record(text, start, field)
        cells, lines = _cells(fields), text[start:end].removesuffix("\n").split("\n")
        apart = [line.split(separator) for line in lines]
        whole = width > 1 and all(shape(row) == usual[0][0] for row in apart if row != [""])
        # If each line is a full row as it stands, two stray quotes have happened to pair up.
        rows += apart if whole and (literal or len(lines) > 1 or len(cells) < width) else [cells]
        start = end
    return rows, separator
