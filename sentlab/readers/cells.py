"""What a cell's text means. Cells stay text until a column is known to hold labels."""

import re
from collections.abc import Iterable

NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,2})?\s*%?", re.IGNORECASE)
NO_LABEL = {"", "-", "?", "na", "n/a", "nan", "null", "none", "#n/a", "#div/0!", "#value!", "#ref!"}
MATCHES = ["duplicate", "dup", "paraphrase", "similar", "match", "same", "equivalent", "related", "relevant"]
YES = ["yes", "y", "true", "t", "positive", "pos", "wahr", "vrai", "verdadero", "ja", "oui", "sí", *MATCHES]
NO = ["no", "n", "false", "f", "negative", "neg", "falsch", "faux", "falso", "nein", "non", "different"]
NO += ["dissimilar", "mismatch", "irrelevant", "unrelated"]
NO += [denial + word for denial in ("no", "non", "not") for word in MATCHES]
WORDS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)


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


def some(items: Iterable[object], limit: int = 8) -> str:
    """The first few, for a message."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def in_rows(numbers: Iterable[int | str]) -> str:
    rows = list(numbers)
    return f"row{'s' * (len(rows) > 1)} {some(rows)}"
