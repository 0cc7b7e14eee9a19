"""The KDE sampler's rule (§3.1): which scored random pairs to keep.

`gold` and `silver` are arrays of scores s. Each `keep_` function returns a bool for every silver score.
"""

import numpy as np
from sklearn.neighbors import KernelDensity

GRID = np.linspace(0, 1, 201)
BANDWIDTH = 0.05  # the same for gold and silver, so that their ratio is not an artefact of smoothing


def density(scores: np.ndarray) -> np.ndarray:
    """F(s): a Gaussian kernel estimate of the scores' density, at each s of `GRID`.

    Random pairs pile up at 0, where half of a kernel would fall off the scale. Mirroring the scores
    at both ends folds that half back.
    """
    mirrored = np.concatenate([scores, -scores, 2 - scores])
    estimate = KernelDensity(bandwidth=BANDWIDTH).fit(mirrored[:, None])
    return 3 * np.exp(estimate.score_samples(GRID[:, None]))


def acceptance(gold: np.ndarray, silver: np.ndarray, share: float = 1) -> np.ndarray:
    """Q(s) = min(1, share · F_gold(s) / F_silver(s)) on `GRID`.

    The paper's share is 1, which leaves the scores far from gold's however large the pool is: where
    Q stops at 1, pairs are missing. A smaller share keeps about that share of the pool, and matches gold.
    """
    return np.minimum(1, share * density(gold) / density(silver).clip(min=1e-300))


def keep_by_density(
    gold: np.ndarray, silver: np.ndarray, rng: np.random.Generator, share: float = 1
) -> np.ndarray:
    """Keep a pair of score s with probability Q(s)."""
    return rng.random(len(silver)) < np.interp(silver, GRID, acceptance(gold, silver, share))


def keep_in_sequence(gold: np.ndarray, silver: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same rule, pair by pair: F_silver is the density of the pairs kept so far."""
    wanted, kernels, kept = density(gold), np.zeros(len(GRID)), 0
    keep = np.zeros(len(silver), bool)
    for i, (score, chance) in enumerate(zip(silver, rng.random(len(silver)), strict=True)):
        so_far = np.interp(score, GRID, kernels) / max(1, kept)
        if chance * so_far <= np.interp(score, GRID, wanted):  # chance < F_gold / F_silver, and no 0 / 0
            keep[i] = True
            kernels = kernels + density(silver[i : i + 1])
            kept += 1
    return keep


def keep_by_ratio(gold: np.ndarray, silver: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For yes/no labels: all of the class that is too rare, and as many others as gold's ratio allows."""
    positive, share = silver >= 0.5, gold.mean()
    rare, rare_share = (positive, share) if positive.mean() < share else (~positive, 1 - share)
    allowed = round(rare.sum() * (1 - rare_share) / rare_share) if rare_share else len(silver)
    keep = rare.copy()
    keep[rng.permutation(np.flatnonzero(~rare))[:allowed]] = True
    return keep
