"""The apostrophe that keeps a spreadsheet from running a text in a CSV or TSV file as a formula."""

import re

SIGN = re.compile(r"\s*[=+\-@]")
# A number followed by a word, as in "-5 degrees", is no valid formula, so spreadsheets show it as it is.
HARMLESS = re.compile(r"\s*[+-](?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][+-]?\d+)?%?(?: +[^\W\d][^(|=]*)?\s*")


def could_run(text: str) -> bool:
    return bool(SIGN.match(text)) and not HARMLESS.fullmatch(text)


def guard(text: str) -> str:
    """A text that only looks guarded gets an apostrophe too, so that taking one off restores any text."""
    if could_run(text.lstrip("'")):
        return "'" + text
    return text
