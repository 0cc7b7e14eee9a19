"""Splits that we make ourselves. They share no sentence."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from lib.engine.sentences import number_sentences, sentence_key
from lib.errors import InputError

ACROSS = -1  # the side of a pair whose sentences lie on two


def sentences(pairs: pd.DataFrame) -> list[str]:
    """The distinct texts of both columns, in order."""
    return list(dict.fromkeys([*pairs["text_a"], *pairs["text_b"]]))


def uses_any(pairs: pd.DataFrame, texts: Iterable[str]) -> np.ndarray:
    """Which pairs have one of these sentences, in text_a and text_b or else in their first two columns."""
    banned = set(map(sentence_key, texts))
    columns = pairs[["text_a", "text_b"]] if "text_a" in pairs else pairs.iloc[:, :2]
    return np.array([not banned.isdisjoint(map(sentence_key, pair)) for pair in columns.to_numpy()], bool)


def without(pairs: pd.DataFrame, held_out: Iterable[str]) -> pd.DataFrame:
    """The pairs that use none of the held-out sentences."""
    return pairs[~uses_any(pairs, held_out)].reset_index(drop=True)


def cross_topic(pairs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """(topic, train, test) with each topic held out in turn."""
    for topic, test in pairs.groupby("topic"):
        yield str(topic), without(pairs[pairs["topic"] != topic], sentences(test)), test


def linked(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, int]:
    """The number of each pair's first and second sentence, and how many sentences there are."""
    numbers = number_sentences([*pairs["text_a"], *pairs["text_b"]])
    a, b = numbers.reshape(2, -1)
    return a, b, int(numbers.max(initial=-1)) + 1


def groups_of(pairs: pd.DataFrame) -> np.ndarray:
    """A number for each pair. Pairs that a chain of shared sentences joins get the same one."""
    a, b, count = linked(pairs)
    return _groups(a, b, count)[a]


def assign_sides(
    pairs: pd.DataFrame, shares: ArrayLike, *, balanced: bool = False
) -> tuple[np.ndarray, bool]:
    """Each pair's side or `ACROSS`, with no sentence on two sides, and whether a group had to be cut.

    Sentences that pairs link together move as a group. A benchmark is large enough to draw its groups
    at random, and a cut there spares the rare duplicates. `balanced` is for a small file, in two or three
    shares that sum to 1: it evens out sizes and labels, and a cut spares as many pairs as it can.
    """
    (a, b, count), labels, wanted = linked(pairs), pairs["label"].to_numpy(), np.asarray(shares, float)
    if not balanced:
        return _draw(a, b, count, labels, wanted)
    side = _deal(_groups(a, b, count)[a], labels, wanted)
    if (np.bincount(side, minlength=len(wanted)) < len(side) * wanted / 2).any():
        return _cut(a, b, count, wanted), True
    return side, False


def disjoint_split(
    pairs: pd.DataFrame, shares: tuple[float, ...] = (0.625, 0.125, 0.25)
) -> list[pd.DataFrame]:
    """A benchmark's train, dev and test. Pairs that would span two sides are dropped."""
    side, _ = assign_sides(pairs, shares)
    sides = [pairs[side == i].reset_index(drop=True) for i in range(len(shares))]
    if any(part.empty for part in sides):
        raise InputError(
            f"{len(pairs)} pairs are too few, or too interlinked, for splits that share no sentence."
        )
    return sides


def _graph(a: np.ndarray, b: np.ndarray, count: int) -> csr_array:
    return csr_array((np.ones(len(a)), (a, b)), shape=(count, count))


def _groups(a: np.ndarray, b: np.ndarray, count: int) -> np.ndarray:
    """The group of each sentence."""
    return connected_components(_graph(a, b, count), directed=False)[1]


def _draw(
    a: np.ndarray, b: np.ndarray, count: int, labels: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Groups in random order. If one is too large, only duplicates count as links, or failing that none."""
    for links in (np.ones(len(a), bool), labels == 1, np.zeros(len(a), bool)):
        group = _groups(a[links], b[links], count)
        sizes = np.bincount(group)
        if sizes.max() <= max(2, count * shares.min()):
            break
    # A pair that is no link survives only if both its sentences happen to land on one side.
    weights = shares if links.all() else np.sqrt(shares)
    order = np.random.default_rng(0).permutation(len(sizes))
    side = np.empty(len(sizes), int)
    side[order] = np.searchsorted(
        weights.cumsum() / weights.sum(), (sizes[order].cumsum() - sizes[order] / 2) / count
    )
    first, second = side[group[a]], side[group[b]]
    return np.where(first == second, first, ACROSS), not links.all()


def _deal(groups: np.ndarray, labels: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Large groups first, each to the side that lacks most. Then by label, so that a rare one is spread."""
    sizes = np.bincount(groups)
    means = np.bincount(groups, labels) / sizes
    order = np.lexsort((np.random.default_rng(0).random(len(sizes)), means.round(1), -sizes))
    side, filled = np.empty(len(sizes), int), np.zeros(len(shares))
    for group in order:
        side[group] = np.argmin((filled + sizes[group] / 2) / shares)
        filled[side[group]] += sizes[group]
    return side[groups]


def _cut(a: np.ndarray, b: np.ndarray, count: int, shares: np.ndarray) -> np.ndarray:
    """Line the sentences up so that partners lie close, and cut the line."""
    place = np.argsort(reverse_cuthill_mckee(_graph(a, b, count), symmetric_mode=False))
    first, last = np.minimum(place[a], place[b]), np.maximum(place[a], place[b])
    for surviving in np.arange(1, 0, -0.05):  # the share of all pairs that we hope to keep
        dev_end = np.quantile(last, shares[1] * surviving)
        test_start = np.quantile(first, 1 - shares[2] * surviving) if len(shares) > 2 else np.inf
        inside = [(first > dev_end) & (last < test_start), last <= dev_end, first >= test_start]
        inside[2] &= first > dev_end
        if inside[0].mean() >= shares[0] * surviving:
            break
    return np.select(inside, [0, 1, 2], ACROSS)
