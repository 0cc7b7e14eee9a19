"""The KDE sampler's rule: which scored random pairs to keep."""

import numpy as np
from sklearn.neighbors import KernelDensity

GRID = np.linspace(0, 1, 201)
BANDWIDTH = 0.05  # the same for gold and silver, so that their ratio is not an artefact of smoothing


def density(scores: np.ndarray) -> np.ndarray:
    """A Gaussian kernel estimate on `GRID`.

    Random pairs pile up at 0, where half of a kernel would fall off the scale. Mirroring the scores
    at both ends folds that half back.
    """
    mirrored = np.concatenate([scores, -scores, 2 - scores])
    estimate = KernelDensity(bandwidth=BANDWIDTH).fit(mirrored[:, None])
    return 3 * np.exp(estimate.score_samples(GRID[:, None]))


def acceptance(gold: np.ndarray, silver: np.ndarray) -> np.ndarray:
    """Q(s) = min(1, F_gold(s) / F_silver(s)) on `GRID`."""
    return np.minimum(1, density(gold) / density(silver).clip(min=1e-300))


def keep_by_density(gold: np.ndarray, silver: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.random(len(silver)) < np.interp(silver, GRID, acceptance(gold, silver))


def keep_by_ratio(gold: np.ndarray, silver: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For yes/no labels: all of the class that is too rare, and as many others as gold's ratio allows."""
    positive, share = silver >= 0.5, gold.mean()
    rare, rare_share = (positive, share) if positive.mean() < share else (~positive, 1 - share)
    allowed = round(rare.sum() * (1 - rare_share) / rare_share) if rare_share else len(silver)
    keep = rare.copy()
    keep[rng.permutation(np.flatnonzero(~rare))[:allowed]] = True
    return keep
