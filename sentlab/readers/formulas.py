"""The apostrophe that keeps a spreadsheet from running a text in a CSV or TSV file as a formula."""

import re

SIGN = re.compile(r"\s*[=+\-@]")
QUOTED_SIGN = re.compile(r"'[=+\-@]+'(?:\W|$)")  # as in: '=' means equal
# A number followed by a word, as in "-5 degrees", is no valid formula, so spreadsheets show it as it is.
HARMLESS = re.compile(r"\s*[+-](?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][+-]?\d+)?%?(?: +[^\W\d][^(|=]*)?\s*")


def could_run(text: str) -> bool:
    return bool(SIGN.match(text)) and not HARMLESS.fullmatch(text)


def unguard(rows: list[list[str]]) -> None:
    """Undo `guard`. A file that has an unguarded formula was not written by it, and keeps its apostrophes."""
    guarded = [
        (row, i) for row in rows for i, cell in enumerate(row) if cell[:1] == "'" and _is_guarded(cell)
    ]
    if guarded and not any(could_run(cell) for row in rows for cell in row):
        for row, i in guarded:
            row[i] = row[i][1:]


def _is_guarded(cell: str) -> bool:
    return could_run(cell.lstrip("'")) and not QUOTED_SIGN.match(cell)


def guard(text: str) -> str:
    """A text that only looks guarded gets an apostrophe too, so that taking one off restores any text."""
    if could_run(text.lstrip("'")):
        return "'" + text
    return text
