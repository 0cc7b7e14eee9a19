"""Metrics of a resampled test set, from how many copies it has of each item. That saves sorting again.

A `place` is each item's position among the distinct values of its run, from the lowest.
"""

from collections.abc import Callable, Sequence

import numpy as np

from sentlab.evaluation.binary import area_below, average_precision, partial_auc
from sentlab.evaluation.similarity import spearman


def _spearman(gold: np.ndarray, runs: Sequence[np.ndarray], copies: np.ndarray) -> np.ndarray:
    def centred_ranks(place: np.ndarray) -> np.ndarray:
        tied = np.bincount(place, copies)
        return (tied.cumsum() - (tied + copies.sum()) / 2)[place]

    x, y = np.array([centred_ranks(run) for run in runs]), centred_ranks(gold)
    spreads = (x * x * copies).sum(-1) * (y * y * copies).sum()
    return 100 * (x * (y * copies)).sum(-1) / np.sqrt(spreads).clip(1e-12)


def _passing(gold: np.ndarray, run: np.ndarray, copies: np.ndarray) -> list[np.ndarray]:
    """How many positives, and how many negatives, pass each threshold from the highest down."""
    return [np.append(0, np.bincount(run, copies * (gold == kind))[::-1].cumsum()) for kind in (1, 0)]


def _average_precision(gold: np.ndarray, runs: Sequence[np.ndarray], copies: np.ndarray) -> np.ndarray:
    def one(true: np.ndarray, false: np.ndarray) -> float:
        return 100 * np.diff(true) @ (true / (true + false).clip(1))[1:] / max(1, true[-1])

    return np.array([one(*_passing(gold, run, copies)) for run in runs])


def _partial_auc(gold: np.ndarray, runs: Sequence[np.ndarray], copies: np.ndarray) -> np.ndarray:
    curves = (_passing(gold, run, copies) for run in runs)
    return np.array(
        [area_below(false / max(1, false[-1]), true / max(1, true[-1])) for true, false in curves]
    )


COUNTED: dict[Callable[..., float], Callable[[np.ndarray, Sequence[np.ndarray], np.ndarray], np.ndarray]] = {
    spearman: _spearman,
    average_precision: _average_precision,
    partial_auc: _partial_auc,
}
