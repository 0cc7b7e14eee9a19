"""Which row is a table's header: each cell is compared with the column below it, and the votes add up."""

import re

from sentlab.readers.cells import is_value, missing, number, plain
from sentlab.readers.columns import LABEL_NAME, TEXT_NAME, Column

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
        return 3 if LABEL_NAME.search(word) else 2
    if LABEL_NAME.search(word):  # "match" is a name above 0 and 1, but may be a label above "mismatch"
        return 0 if any(LABEL_NAME.search(plain(label)) for label in below) else 3
    if column.kind == "value":
        return 0 if (number(cell) or 0) > 100 else -2  # a year in a title is no label
    return -2 * (cell in below)


def score(row: list[str], below: list[Column], expected: set[str]) -> int:
    """Above 0 for a header, below 0 for data, and 0 where the row could be either."""
    cells = [cell.strip() for cell in row]
    names = list(filter(None, cells))
    if len(names) > 1 and names == [str(n) for n in range(len(names))]:  # pandas numbers unnamed columns
        return 3
    return sum(_vote(cell, column, expected) for cell, column in zip(cells, below, strict=False))
