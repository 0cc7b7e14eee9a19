"""Splits that we make ourselves. They share no sentence."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd


def _key(text: str) -> str:
    """Copies of a sentence differ in case and in the spaces around punctuation."""
    return re.sub(r"\W+", "", text.casefold())


def sentences(pairs: pd.DataFrame) -> list[str]:
    """The distinct texts of both columns, in order."""
    return list(dict.fromkeys([*pairs["text_a"], *pairs["text_b"]]))


def without(pairs: pd.DataFrame, held_out: Iterable[str]) -> pd.DataFrame:
    """The pairs that use none of the held-out sentences."""
    banned = set(map(_key, held_out))
    clean = [
        _key(a) not in banned and _key(b) not in banned
        for a, b in zip(pairs["text_a"], pairs["text_b"], strict=True)
    ]
    return pairs.loc[clean].reset_index(drop=True)


def cross_topic(pairs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """(topic, train, test) with each topic held out in turn."""
    for topic, test in pairs.groupby("topic"):
        yield str(topic), without(pairs[pairs["topic"] != topic], sentences(test)), test
