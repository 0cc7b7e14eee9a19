"""Choosing a threshold for mined pairs without gold, by comparing them with decoys.

A decoy is a pair that is mined when every sentence's nearest neighbour is hidden. It is hardly ever
a translation, so the decoys show what chance can score with this encoder and these files.
"""

import numpy as np

from lib.laser.mining import MARGINS, Neighbours, mine

WRONG = 0.1  # the largest share of the kept pairs that may, by the estimate, be wrong


def ranks(neighbours: Neighbours, start: int, stop: int) -> Neighbours:
    return Neighbours(*((cosines[:, start:stop], rows[:, start:stop]) for cosines, rows in neighbours))


def decoy_scores(neighbours: Neighbours, k: int, margin: str) -> np.ndarray:
    forward, backward = (cosines for cosines, _ in ranks(neighbours, 0, k))
    if min(forward.shape[1], backward.shape[1]) < 2:  # a lone neighbour has no lead over others
        return np.empty(0)
    decoys = mine(ranks(neighbours, 1, k + 1), "distance")
    # Hiding a neighbour lowers all the cosines, so each decoy's lead is put on its real neighbourhood.
    usual = (forward.mean(axis=1)[decoys["source"]] + backward.mean(axis=1)[decoys["target"]]) / 2
    return MARGINS[margin](usual + decoys["score"].to_numpy(), usual)


def _at_least(values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(values) - np.searchsorted(np.sort(values), thresholds)


def lowest_credible(scores: np.ndarray, decoys: np.ndarray) -> float:
    """The lowest threshold that leaves no more than WRONG of the pairs to chance. Infinite if none does."""
    if not len(decoys):
        return np.inf
    # Chance can beat the best decoy, so a lone pair must lead by twice as much.
    decoys = np.append(decoys, 2 * decoys.max() - np.median(decoys))
    # Half of the wrong pairs lie below the decoys' median, and few right ones do.
    all_wrong = min(len(scores), 2 * int((scores < np.median(decoys)).sum()))
    wrong = all_wrong * _at_least(decoys, scores) / len(decoys)
    return float(scores[wrong <= WRONG * _at_least(scores, scores)].min(initial=np.inf))


def choose_threshold(neighbours: Neighbours, k: int, margin: str) -> float:
    """`neighbours` holds k + 1 for each sentence. The threshold serves every retrieval."""
    scores = mine(ranks(neighbours, 0, k), margin)["score"].to_numpy()
    return lowest_credible(scores, decoy_scores(neighbours, k, margin))
