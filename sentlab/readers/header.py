"""Which row is a table's header: each cell is compared with the column below it, and the votes add up."""

import re

from sentlab.readers.cells import VERDICTS, commonest, is_value, missing, number, plain, reach
from sentlab.readers.columns import LABEL_NAME, TEXT_NAME, Column, columns_of

TOP = 20  # filled rows within which a title and a header must lie
USUAL_NAME = re.compile("(?:answer|document|response|title|description|comment|feedback|review|content)s?")


def _vote(cell: str, column: Column, expected: set[str]) -> int:
    """Above 0 for a name, below 0 for data."""
    word, below = plain(cell), column.filled
    if missing(cell):
        return 0
    if word in expected or TEXT_NAME.fullmatch(word) or USUAL_NAME.fullmatch(word):
        return 2
    if column.kind == "text":
        if cell[-1] in ".!。" or cell[-1] in "?？" and any(text[-1] == cell[-1] for text in below):
            return -1
        return int(cell.isidentifier() and all(" " in text for text in below))
    if column.kind == "id":
        numbered = number(below[-1]) is not None
        return -2 if (number(cell) is not None if numbered else re.search(r"\d", cell)) else 1
    if column.kind == "value" and not is_value(cell):
        return 3 if LABEL_NAME.search(word) or len(cell.split()) > 4 else 2
    if LABEL_NAME.search(word):  # "match" is a name above 0 and 1, but may be a label above "mismatch"
        return 0 if any(LABEL_NAME.search(plain(label)) for label in below) else 3
    if word in VERDICTS and not any(plain(label) in VERDICTS for label in below):
        return 2  # "different" above yes and no
    if column.kind == "value":
        return 0 if (number(cell) or 0) > 100 else -2  # a year in a title is no label
    if cell in below:
        return -2
    return (
        3 if cell.endswith("?") and not any(label.endswith("?") for label in below) else 0
    )  # a form's question


def _votes(row: list[str], below: list[Column], expected: set[str]) -> int:
    """Above 0 for a header, below 0 for data, and 0 where the row could be either."""
    cells = [cell.strip() for cell in row]
    names = list(filter(None, cells))
    if len(names) > 1 and names == [str(n) for n in range(len(names))]:  # pandas numbers unnamed columns
        return 3
    return sum(_vote(cell, column, expected) for cell, column in zip(cells, below, strict=False))


def find_header(rows: list[list[str]], width: int, expected: set[str]) -> tuple[int | None, int, bool]:
    """The header's index, that of the table's first row, and whether that row may be a header after all."""
    filled = [i for i, row in enumerate(rows[: 50 * TOP]) if reach(row)] or [0]
    size = {i: len({cell.strip() for cell in rows[i]} - {""}) for i in filled}
    usual = commonest(size.values())
    headers: dict[int, int] = {}
    data: dict[int, int] = {}
    for place, i in enumerate(filled[:TOP]):
        votes = _votes(rows[i], columns_of([], [rows[j] for j in filled[place + 1 :][:200]], width), expected)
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
