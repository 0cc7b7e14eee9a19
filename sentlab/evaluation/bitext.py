"""Scoring mined pairs as BUCC does: F1 above a threshold that was tuned on other pairs."""

import numpy as np
import pandas as pd

from sentlab.evaluation.intervals import Arm


def is_gold(mined: pd.DataFrame, gold: np.ndarray) -> np.ndarray:
    return pd.MultiIndex.from_frame(mined[["source", "target"]]).isin(list(map(tuple, gold.tolist())))


def tuned_threshold(mined: pd.DataFrame, gold: np.ndarray) -> float:
    """The threshold of the best F1, midway between two scores. `mined` is sorted, best first."""
    scores = np.append(mined["score"].to_numpy(float), -np.inf)
    if len(scores) == 1:
        return np.inf
    f1 = 2 * is_gold(mined, gold).cumsum() / (np.arange(1, len(mined) + 1) + len(gold))
    last = int(np.where(scores[:-1] > scores[1:], f1, -1).argmax())  # no threshold parts equal scores
    return float(scores[last] if last == len(mined) - 1 else (scores[last] + scores[last + 1]) / 2)


def held_out_counts(mined: pd.DataFrame, gold: np.ndarray, sources: int) -> tuple[np.ndarray, float]:
    """Tune on the even source sentences and score the odd ones.

    Returns the threshold too. The counts are (3, odd sentences): pairs accepted, accepted and gold, gold.
    """
    tuning, gold_tuning = mined["source"] % 2 == 0, gold[:, 0] % 2 == 0
    threshold = tuned_threshold(mined[tuning], gold[gold_tuning])
    accepted = mined[mined["score"] >= threshold]
    rows = accepted["source"], accepted["source"][is_gold(accepted, gold)], gold[:, 0]
    return np.stack([np.bincount(some, minlength=sources)[1::2] for some in rows]), threshold


def f1_of(counts: np.ndarray) -> float:
    """× 100. Recall is over all gold pairs, found or not."""
    accepted, right, gold = counts.sum(axis=1)
    return float(200 * right / max(1, accepted + gold))


class MiningArm(Arm):
    """F1 as an arm of a comparison, whose items are the source sentences."""

    def __init__(self, counts: np.ndarray, trained: bool = False) -> None:
        """`counts` are those of `held_out_counts`, perhaps with an axis in front for the seeds."""
        seeds = counts.reshape(-1, *counts.shape[-2:])
        self.outcomes = seeds[0, 0] + seeds[0, 1]  # of the first seed: 0 no pair, 1 a wrong one, 2 a gold one
        joined = np.hstack(list(seeds))
        super().__init__(
            np.arange(joined.shape[1]).reshape(len(seeds), -1),
            seeds[0, 2],
            metric=lambda rows, _: f1_of(joined.take(rows.astype(int), axis=1)),
            trained=trained,
        )
