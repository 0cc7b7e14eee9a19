"""95% intervals for a score and for the difference between two, over test items and seeds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import f, rankdata

from lib.errors import InputError
from sentlab.evaluation.similarity import spearman

DRAWS = 1_000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    seed_error: float = 0.0  # the standard error that more seeds would shrink
    seeds: int | None = None  # the fewest of any trained arm behind it; None if nothing was trained
    per_seed: tuple[float, ...] = ()  # a single arm's score with each seed

    def __str__(self) -> str:
        digits = 0 if abs(self.value) >= 1_000 else 2
        return f"{self.value:,.{digits}f} [{self.low:,.{digits}f}, {self.high:,.{digits}f}]"


def _around(value: float, draws: np.ndarray, seed_variance: float = 0.0) -> Estimate:
    error = float(np.sqrt(seed_variance))
    low, high = np.percentile(draws + np.random.default_rng(1).normal(0, error, DRAWS), [2.5, 97.5])
    return Estimate(float(value), float(low), float(high), error)


class Arm:
    """One side of a comparison: for each training seed, an outcome for each test item.

    With `gold`, the outcomes are predicted scores and the metric is Spearman × 100 unless another is
    given. Without, they are hits and misses and the metric is accuracy in %. Items that share a `groups`
    value are resampled together. A model that we did not train has no seed to vary: mark it `trained=False`.
    """

    def __init__(
        self,
        runs: ArrayLike,
        gold: ArrayLike | None = None,
        *,
        metric: Callable[[np.ndarray, np.ndarray], float] = spearman,
        trained: bool = True,
        groups: ArrayLike | None = None,
    ) -> None:
        self.runs = np.atleast_2d(np.asarray(runs, float))  # (seeds, items)
        self.gold = None if gold is None else np.asarray(gold, float)
        self.groups = np.arange(self.runs.shape[1]) if groups is None else np.asarray(groups)
        self.metric, self.trained = metric, trained
        self.scores = np.array(
            [100 * run.mean() if self.gold is None else metric(run, self.gold) for run in self.runs]
        )
        self.score = float(self.scores.mean())

    @property
    def spread(self) -> float | None:
        """The standard deviation between seeds, if there are several."""
        return float(self.scores.std(ddof=1)) if len(self.scores) > 1 else None

    @cached_property
    def draws(self) -> np.ndarray:
        """The score on resampled test sets. Every arm draws the same sets, which pairs them."""
        rng = np.random.default_rng(0)
        names, group_of_item = np.unique(self.groups, return_inverse=True)
        draws = []
        for _ in range(DRAWS):
            copies = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
            items = np.repeat(np.arange(len(group_of_item)), copies[group_of_item])
            draws.append(self._score_on(items))
        return np.array(draws)

    def _score_on(self, items: np.ndarray) -> float:
        runs = self.runs[:, items]
        if self.gold is None:
            return 100 * runs.mean()
        if self.metric is spearman:
            return 100 * _rank_correlations(runs, self.gold[items]).mean()
        return float(np.mean([self.metric(run, self.gold[items]) for run in runs]))

    def seed_variance(self, borrowed: float | None) -> float:
        """How far the mean over seeds may be off. A single seed has to borrow a spread."""
        spread = borrowed if self.spread is None else self.spread
        return (spread or 0.0) ** 2 / len(self.scores) if self.trained else 0.0

    def estimate(self, spread: float | None = None) -> Estimate:
        return _around(self.score, self.draws, self.seed_variance(spread))


class Suite(Arm):
    """One model's mean score over several test sets, each of which counts equally."""

    def __init__(self, arms: Iterable[Arm]) -> None:
        self.arms = list(arms)
        self.gold = (
            None if self.arms[0].gold is None else np.concatenate([np.asarray(arm.gold) for arm in self.arms])
        )
        self.groups = np.concatenate([arm.groups for arm in self.arms])
        self.trained = self.arms[0].trained
        self.scores = np.mean([arm.scores for arm in self.arms], axis=0)
        self.score = float(self.scores.mean())

    @cached_property
    def draws(self) -> np.ndarray:
        rng = np.random.default_rng(2)  # makes the sets independent, in the same way for every model
        return np.mean([rng.permutation(arm.draws) for arm in self.arms], axis=0)


def _rank_correlations(runs: np.ndarray, gold: np.ndarray) -> np.ndarray:
    x, y = (rankdata(values, axis=-1) - (len(gold) + 1) / 2 for values in (runs, gold))
    return (x * y).sum(-1) / np.sqrt((x * x).sum(-1) * (y * y).sum()).clip(min=1e-12)


def compare(arm: Arm, baseline: Arm, spread: float | None = None) -> Estimate:
    """arm − baseline by a paired bootstrap, widened by the spread between seeds.

    A trained arm with one seed borrows `spread`, or else the other arm's.
    """
    if not np.array_equal(arm.groups, baseline.groups) or not np.array_equal(arm.gold, baseline.gold):  # type: ignore[arg-type]
        raise InputError("A paired comparison needs both arms scored on the same items.")
    variance = arm.seed_variance(spread or baseline.spread) + baseline.seed_variance(spread or arm.spread)
    return _around(arm.score - baseline.score, arm.draws - baseline.draws, variance)


def contrast(
    plus: Sequence[Arm], minus: Sequence[Arm], spread: float | None = None, per: int = 1
) -> Estimate:
    """(the sum of `plus` − the sum of `minus`) / per. Arms that share test items stay paired.

    A model may appear in several arms, so the seed errors of one side are taken to add up fully.
    """
    value = sum(arm.score for arm in plus) - sum(arm.score for arm in minus)
    draws = np.sum([arm.draws for arm in plus], axis=0) - np.sum([arm.draws for arm in minus], axis=0)
    variance = sum(sum(arm.seed_variance(spread) ** 0.5 for arm in side) ** 2 for side in (plus, minus))
    return _around(value / per, draws / per, variance / per**2)


def spread_ratio(arm: Arm, baseline: Arm) -> Estimate:
    """How many times more `arm` varies between seeds, by the F distribution."""
    if arm.spread is None or baseline.spread is None:
        raise InputError("A spread needs at least two seeds.")
    value = arm.spread / max(baseline.spread, 1e-9)
    high, low = value / np.sqrt(f.ppf([0.025, 0.975], len(arm.scores) - 1, len(baseline.scores) - 1))
    return Estimate(value, float(low), float(high))


def resampled(statistic: Callable[..., float], *samples: ArrayLike) -> Estimate:
    """A statistic of independent samples, each of which is resampled on its own."""
    rng, arrays = np.random.default_rng(0), [np.asarray(sample) for sample in samples]
    draws = [statistic(*(rng.choice(array, len(array)) for array in arrays)) for _ in range(DRAWS)]
    return _around(statistic(*arrays), np.array(draws))


def ratio(numerators: ArrayLike, denominators: ArrayLike) -> Estimate:
    """The ratio of two total times, measured in turns, with the rounds resampled."""
    top, bottom = np.asarray(numerators, float), np.asarray(denominators, float)
    rounds = np.random.default_rng(0).integers(len(top), size=(DRAWS, len(top)))
    return _around(top.sum() / bottom.sum(), top[rounds].sum(1) / bottom[rounds].sum(1))
