"""Train, dev and test from a user's pairs, with no sentence on two sides."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lib.errors import InputError
from sentlab.data.splits import ACROSS, assign_sides, groups_of, sentences, uses_any, without
from sentlab.readers.cells import in_rows

SHARES = {"train": 0.6, "dev": 0.15, "test": 0.25}
FEWEST = 5  # pairs on a side
LOPSIDED = 0.25  # by how much a value's share of one side may exceed its share of all the pairs


@dataclass
class Split:
    train: pd.DataFrame
    dev: pd.DataFrame
    test: pd.DataFrame
    left_out: list[int]  # rows
    why: str
    test_groups: np.ndarray | None = None  # the user's, if the split was made by them
    warnings: list[str] = field(default_factory=list)

    def sides(self) -> dict[str, pd.DataFrame]:
        return {"train": self.train, "dev": self.dev, "test": self.test}

    def lines(self) -> list[str]:
        sizes = ", ".join(f"{len(pairs):,} {side}" for side, pairs in self.sides().items())
        kept_apart = "sentence" if self.test_groups is None else "sentence or group"
        lines = [f"Split: {sizes}. No {kept_apart} is on two sides."]
        if self.left_out:
            lines.append(f"{self.why} {len(self.left_out):,} left out: {in_rows(self.left_out)}.")
        return lines


def _by_groups(pairs: pd.DataFrame, groups: pd.Series, shares: np.ndarray) -> np.ndarray:
    """Each pair's side. Where two groups share a sentence, test keeps it, and failing that dev."""
    codes, names = pd.factorize(groups[pairs["row"]])
    if len(names) < len(shares):
        raise InputError(f"--group needs at least {len(shares)} groups, and {groups.name} has {len(names)}.")
    sizes, filled, sides = np.bincount(codes), np.zeros(len(shares)), np.empty(len(names), int)
    order = np.lexsort((np.random.default_rng(0).random(len(names)), -sizes))
    for place, group in enumerate(order):
        lack = (filled + sizes[group] / 2) / shares
        if len(names) - place <= (filled == 0).sum():  # the last groups go to sides that have none
            lack[filled > 0] = np.inf
        sides[group] = lack.argmin()
        filled[sides[group]] += sizes[group]
    side = sides[codes]
    for held_out in range(len(shares) - 1, 0, -1):
        side[(side < held_out) & uses_any(pairs, sentences(pairs[side == held_out]))] = ACROSS
    return side


def lopsided(
    sides: dict[str, pd.DataFrame], pairs: pd.DataFrame, categories: pd.DataFrame, grouped: bool
) -> list[str]:
    """Warnings of a side that is much too small, or is mostly of one kind. `categories` go by row."""
    found = []
    total, chains = sum(map(len, sides.values())), pd.Series(groups_of(pairs), pairs["row"])
    for name, part in sides.items():
        if len(part) < total * SHARES[name] / 2:
            found.append(f"{name} has only {len(part) / total:.0%} of the pairs")
        for column, values in [*categories.items(), (None, chains)]:
            shares = values[part["row"]].value_counts(normalize=True)
            value, share = shares.index[0], shares.iloc[0]
            if name != "train" and share > max(0.5, (values == value).mean() + LOPSIDED):
                kind = f"have {value!r:.40} in {column}" if column else "form one chain of shared sentences"
                found.append(f"{share:.0%} of the {name} pairs {kind}")
                break
    advice = (
        "Smaller groups would even it out"
        if grouped
        else "--group COLUMN or --test FILE gives you a say in it"
    )
    warning = f"The split is lopsided: {'; '.join(found)}. Scores there may not hold for the rest. {advice}."
    return [warning] if found else []


def make_split(
    pairs: pd.DataFrame, test: pd.DataFrame | None = None, groups: pd.Series | None = None
) -> Split:
    """With the user's own `test`, that stays whole and the other pairs give way. `groups` go by row."""
    usable, why = pairs, []
    if test is not None:
        usable = without(pairs, sentences(test))
        if len(usable) < len(pairs):
            why.append("Some pairs share a sentence with the test file.")
        if len(usable) < 2 * FEWEST:
            raise InputError(
                "Nearly every pair shares a sentence with the test file, so none is left to train."
            )
    shares = np.array(list(SHARES.values())[: 3 if test is None else 2])
    if groups is None:
        side, was_cut = assign_sides(usable, shares / shares.sum(), balanced=True)
    else:
        side, was_cut = _by_groups(usable, groups, shares / shares.sum()), False
        if ACROSS in side:
            why.append("Some pairs share a sentence with a group on another side.")
    if was_cut:
        largest = np.bincount(groups_of(usable)).max()
        why.append(
            f"Shared sentences chain {largest:,} of {len(usable):,} pairs into one giant "
            "group, which had to be cut."
        )
    train, dev, rest = (usable[side == i].reset_index(drop=True) for i in range(3))
    left_out = sorted(set(pairs["row"]) - set(usable["row"][side != ACROSS]))
    split = Split(train, dev, rest if test is None else test, left_out, " ".join(why))
    if groups is not None and test is None:
        split.test_groups = pd.factorize(groups[rest["row"]])[0]
    labelled = (pairs["label"] != 1).any()
    for name, part in split.sides().items():
        if len(part) < FEWEST or (labelled and part["label"].nunique() < 2):
            problem = f"{len(part)} pairs" if len(part) < FEWEST else "only one label"
            kept_apart = "sentence" if groups is None else "group"
            cause = f"With no {kept_apart} on two sides, {name} would have {problem}."
            wanted = "other sentences, with varied labels" if labelled else "other sentences"
            raise InputError(" ".join([cause, *why, f"Add pairs of {wanted}."]))
    return split
