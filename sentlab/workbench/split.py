"""Train, dev and test from a user's pairs, with no sentence on two sides."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from lib.errors import InputError
from sentlab.data.splits import linked, sentences, without
from sentlab.readers.cells import in_rows

SHARES = {"train": 0.6, "dev": 0.15, "test": 0.25}
FEWEST = 5  # pairs on a side


@dataclass
class Split:
    train: pd.DataFrame
    dev: pd.DataFrame
    test: pd.DataFrame
    left_out: list[int]  # rows
    why: str

    def sides(self) -> dict[str, pd.DataFrame]:
        return {"train": self.train, "dev": self.dev, "test": self.test}

    def lines(self) -> list[str]:
        sizes = ", ".join(f"{len(pairs):,} {side}" for side, pairs in self.sides().items())
        lost = f"{self.why} {len(self.left_out):,} left out: {in_rows(self.left_out)}."
        return [f"Split: {sizes}. No sentence is on two sides.", *[lost] * bool(self.left_out)]


def groups_of(pairs: pd.DataFrame) -> np.ndarray:
    """A number for each pair. Pairs that a chain of shared sentences joins get the same one."""
    a, _, graph = _graph(pairs)
    return connected_components(graph, directed=False)[1][a]


def _graph(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, csr_array]:
    a, b, count = linked(pairs)
    return a, b, csr_array((np.ones(len(a)), (a, b)), shape=(count, count))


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


def _cut(pairs: pd.DataFrame, shares: np.ndarray) -> np.ndarray:
    """Line the sentences up so that partners lie close, and cut the line. A pair across a cut gets -1."""
    a, b, graph = _graph(pairs)
    place = np.argsort(reverse_cuthill_mckee(graph, symmetric_mode=False))
    first, last = np.minimum(place[a], place[b]), np.maximum(place[a], place[b])
    for surviving in np.arange(1, 0, -0.05):  # the share of all pairs that we hope to keep
        dev_end = np.quantile(last, shares[1] * surviving)
        test_start = np.quantile(first, 1 - shares[2] * surviving) if len(shares) > 2 else np.inf
        inside = [(first > dev_end) & (last < test_start), last <= dev_end, first >= test_start]
        inside[2] &= first > dev_end
        if inside[0].mean() >= shares[0] * surviving:
            break
    return np.select(inside, [0, 1, 2], -1)


def make_split(pairs: pd.DataFrame, test: pd.DataFrame | None = None) -> Split:
    """With the user's own `test`, that stays whole and the other pairs give way."""
    usable, why = pairs, []
    if test is not None:
        usable = without(pairs, sentences(test))
        why += ["Some pairs share a sentence with the test file."] * (len(usable) < len(pairs))
        if len(usable) < 2 * FEWEST:
            raise InputError(
                "Nearly every pair shares a sentence with the test file, so none is left to train."
            )
    shares = np.array(list(SHARES.values())[: 3 if test is None else 2])
    shares, groups = shares / shares.sum(), groups_of(usable)
    side = _deal(groups, usable["label"].to_numpy(), shares)
    if (np.bincount(side, minlength=len(shares)) < len(side) * shares / 2).any():
        side = _cut(usable, shares)
        why.append(
            f"Shared sentences chain {np.bincount(groups).max():,} of {len(usable):,} pairs into one giant "
            "group, which had to be cut."
        )
    train, dev, rest = (usable[side == i].reset_index(drop=True) for i in range(3))
    left_out = sorted(set(pairs["row"]) - set(usable["row"][side >= 0]))
    split = Split(train, dev, rest if test is None else test, left_out, " ".join(why))
    for name, part in split.sides().items():
        if len(part) < FEWEST or part["label"].nunique() < 2:
            problem = f"{len(part)} pairs" if len(part) < FEWEST else "only one label"
            raise InputError(
                f"With no sentence on two sides, {name} would have {problem}. {split.why} Add pairs of "
                "other sentences, with varied labels.".replace("  ", " ")
            )
    return split
