"""What a cell's text means. Cells stay text until a column is known to hold labels."""

import json
import re
from collections import Counter
from collections.abc import Iterable

NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,2})?\s*%?", re.IGNORECASE)
NO_LABEL = {"", "-", "?", "na", "n/a", "nan", "null", "none", "#n/a", "#div/0!", "#value!", "#ref!"}
NO_LABEL |= {"#name?", "#num!", "#null!"}
YES = ["yes", "y", "true", "t", "positive", "pos", "wahr", "vrai", "verdadero", "ja", "oui", "sí"]
NO = ["no", "n", "false", "f", "negative", "neg", "falsch", "faux", "falso", "nein", "non"]
MATCHES = ["duplicate", "dup", "paraphrase", "similar", "match", "same", "equivalent", "related", "relevant"]
MISMATCHES = ["different", "dissimilar", "mismatch", "irrelevant", "unrelated"]
MISMATCHES += [denial + word for denial in ("no", "non", "not") for word in MATCHES]
ANSWERS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)  # to whatever the column's name asks
VERDICTS = dict.fromkeys(MATCHES, 1.0) | dict.fromkeys(MISMATCHES, 0.0)  # these mean the same under any name
WORDS = ANSWERS | VERDICTS


class SheetError(str):
    """A workbook's cell that shows an error, such as #N/A. It is neither a text nor a label."""


def spelt(value: object) -> str:
    """A typed cell of JSON or Parquet, as a CSV file would have it. That does not make it a text."""
    if value is None or value != value:  # NaN is pandas' empty cell
        return ""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=spelt)
    if isinstance(value, bytes):
        return value.hex()
    return str(value)


def words_of(name: str) -> list[str]:
    """The words of "searchQuery2" are search and query."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", spaced.casefold())


def plain(text: str) -> str:
    """Without case, spaces and punctuation, so that "Text A" is "text_a"."""
    return re.sub(r"[\W_]+", "", text.casefold())


def number(text: str) -> float | None:
    """A comma is a decimal mark, since no label runs into the thousands. 50% is 50."""
    text = text.strip().replace("−", "-")
    return float(text.rstrip("%").replace(",", ".")) if NUMBER.fullmatch(text) else None


def missing(text: str) -> bool:
    return text.strip().casefold() in NO_LABEL


def is_value(text: str) -> bool:
    return len(text) < 40 and (number(text) is not None or plain(text) in WORDS)


def reach(row: list[str]) -> int:
    """The position of a row's last filled cell, from 1."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def commonest(numbers: Iterable[int]) -> int:
    """In a tie, the largest."""
    return max(Counter(numbers).items(), key=lambda item: item[::-1])[0]


def some(items: Iterable[object], limit: int = 8) -> str:
    """The first few, for a message."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def in_rows(numbers: Iterable[int | str]) -> str:
    rows = list(numbers)
    return f"rows {some(rows)}" if len(rows) > 1 else f"row {some(rows)}"
