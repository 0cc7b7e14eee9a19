"""Splits that we make ourselves. They share no sentence."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lib.errors import InputError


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


def linked(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, int]:
    """The number of each pair's first and second sentence, and how many sentences there are."""
    numbers, distinct = pd.factorize(pd.Series([*pairs["text_a"], *pairs["text_b"]]).map(_key))
    a, b = numbers.reshape(2, -1)
    return a, b, len(distinct)


def disjoint_split(
    pairs: pd.DataFrame, shares: tuple[float, ...] = (0.625, 0.125, 0.25)
) -> list[pd.DataFrame]:
    """Train, dev and test, with every sentence on one side only.

    Sentences that pairs link together move as a group. If one group is too large for that, only
    duplicates count as links, or failing that none, and the pairs that then span two sides are dropped.
    """
    a, b, count = linked(pairs)
    for links in (np.ones(len(pairs), bool), (pairs["label"] == 1).to_numpy(), np.zeros(len(pairs), bool)):
        graph = coo_array((np.ones(links.sum()), (a[links], b[links])), shape=(count, count))
        group = connected_components(graph, directed=False)[1]
        sizes = np.bincount(group)
        if sizes.max() <= max(2, count * min(shares)):
            break
    # A pair that is no link survives only if both its sentences happen to land on one side.
    weights = np.array(shares) if links.all() else np.sqrt(shares)
    order = np.random.default_rng(0).permutation(len(sizes))
    side = np.empty(len(sizes), int)
    side[order] = np.searchsorted(
        weights.cumsum() / weights.sum(), (sizes[order].cumsum() - sizes[order] / 2) / count
    )
    sides = [
        pairs[(side[group[a]] == i) & (side[group[b]] == i)].reset_index(drop=True)
        for i in range(len(shares))
    ]
    if any(part.empty for part in sides):
        raise InputError(
            f"{len(pairs)} pairs are too few, or too interlinked, for splits that share no sentence."
        )
    return sides
