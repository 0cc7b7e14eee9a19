"""Train, dev and test from a user's pairs, with no sentence on two sides."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lib.errors import InputError
from sentlab.data.splits import ACROSS, assign_sides, groups_of, sentences, without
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
    side, was_cut = assign_sides(usable, shares / shares.sum(), balanced=True)
    if was_cut:
        largest = np.bincount(groups_of(usable)).max()
        why.append(
            f"Shared sentences chain {largest:,} of {len(usable):,} pairs into one giant "
            "group, which had to be cut."
        )
    train, dev, rest = (usable[side == i].reset_index(drop=True) for i in range(3))
    left_out = sorted(set(pairs["row"]) - set(usable["row"][side != ACROSS]))
    split = Split(train, dev, rest if test is None else test, left_out, " ".join(why))
    for name, part in split.sides().items():
        if len(part) < FEWEST or part["label"].nunique() < 2:
            problem = f"{len(part)} pairs" if len(part) < FEWEST else "only one label"
            raise InputError(
                f"With no sentence on two sides, {name} would have {problem}. {split.why} Add pairs of "
                "other sentences, with varied labels.".replace("  ", " ")
            )
    return split
