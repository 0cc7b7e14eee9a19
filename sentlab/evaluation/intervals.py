"""95% intervals for a score and for the difference between two, over test items and seeds."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import f, t

from lib.errors import InputError
from sentlab.evaluation.binary import f1
from sentlab.evaluation.counted import COUNTED
from sentlab.evaluation.similarity import spearman

DRAWS = 1_000
WORTH_KEEPING = 20_000  # groups, whose draws take 20 MB


def rounded(value: float) -> str:
    """Alike in a lesson, the report and the docs, so that one quantity never reads as two."""
    value = round(value, 4)  # as a record holds it, or a tie could go either way
    if abs(value) >= 1_000:
        return f"{value:,.0f}"
    return f"{value:z.3f}" if 0 < abs(value) < 0.0995 else f"{value:.2f}"


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    seed_error: float = 0.0  # the standard error that more seeds would shrink
    seeds: int | None = None  # the fewest of any trained arm behind it; None if nothing was trained
    per_seed: tuple[float, ...] = ()  # a single arm's score with each seed
    items: tuple[float, float] | None = None  # the interval over the test items alone, if there are seeds

    def __str__(self) -> str:
        return f"{rounded(self.value)} [{rounded(self.low)}, {rounded(self.high)}]"


class SeedNoise(NamedTuple):
    """What the seeds add to the variance of one arm's mean score."""

    variance: float  # beyond what resampling the items shows already
    seeds: int


def _around(value: float, draws: np.ndarray, noise: Sequence[SeedNoise] = ()) -> Estimate:
    """The percentile interval over items, and Welch's over seeds, added as independent errors.

    Giving each part its own quantile keeps the coverage at three seeds. One t for their sum does not.
    """
    low, high = map(float, np.percentile(draws, [2.5, 97.5]))
    seeds, variance = min((part.seeds for part in noise), default=None), sum(part.variance for part in noise)
    if not variance:
        return Estimate(float(value), low, high, seeds=seeds, items=(low, high) if noise else None)
    freedom = variance**2 / sum(part.variance**2 / max(1, part.seeds - 1) for part in noise)
    reach = t.ppf(0.975, freedom) * math.sqrt(variance)
    value = float(value)
    below, above = (math.hypot(max(0, side), reach) for side in (value - low, high - value))
    return Estimate(value, value - below, value + above, math.sqrt(variance), seeds, items=(low, high))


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

    def by(self, metric: Callable[[np.ndarray, np.ndarray], float]) -> "Arm":
        """The same predictions on one set, under another metric."""
        return Arm(self.runs, self.gold, metric=metric, trained=self.trained, groups=self.groups)

    @property
    def spread(self) -> float | None:
        """The standard deviation between seeds, if there are several."""
        return float(self.scores.std(ddof=1)) if len(self.scores) > 1 else None

    @cached_property
    def seed_draws(self) -> np.ndarray:
        """(DRAWS, seeds): scores on resampled test sets. Every arm draws the same sets, which pairs them."""
        return np.array([self._scores_on(copies) for copies in _copies(self.groups, seed=0)])

    @property
    def draws(self) -> np.ndarray:
        return self.seed_draws.mean(axis=1)

    def _scores_on(self, copies: np.ndarray) -> np.ndarray:
        if self.gold is None:
            return 100 * (self.runs @ copies) / copies.sum()
        if counted := COUNTED.get(self.metric):
            return counted(self._places[0], self._places[1:], copies)
        items = np.repeat(np.arange(len(copies)), copies.astype(int))
        return np.array([self.metric(run[items], self.gold[items]) for run in self.runs])

    @cached_property
    def _places(self) -> list[np.ndarray]:
        """For gold and then each seed, every item's place among the distinct values."""
        return [np.unique(values, return_inverse=True)[1] for values in (np.asarray(self.gold), *self.runs)]

    def seed_variance(self) -> float:
        """How far the mean over seeds may be off, on the test set as it is."""
        return (self.spread or 0.0) ** 2 / len(self.scores) if self.trained else 0.0

    @property
    def noise(self) -> list[SeedNoise]:
        """Seeds also scatter by erring on different items. The draws hold that part, so it is taken off."""
        if not self.trained:
            return []
        seeds = len(self.scores)
        counted = (self.seed_draws - self.scores).var(axis=1, ddof=1).mean() / seeds if seeds > 1 else 0
        return [SeedNoise(max(0.0, self.seed_variance() - float(counted)), seeds)]

    def estimate(self) -> Estimate:
        """With one seed, the interval is over the items alone."""
        estimate = _around(self.score, self.draws, self.noise)
        return replace(estimate, per_seed=tuple(self.scores.tolist()) if self.trained else ())

    def __sub__(self, baseline: "Arm") -> Estimate:
        return compare(self, baseline)


class ThresholdArm(Arm):
    """F1 × 100 at a threshold that each seed chose on dev. Dev is resampled too, and chooses again."""

    def __init__(
        self,
        runs: ArrayLike,
        gold: ArrayLike,
        dev_runs: ArrayLike,
        dev_gold: ArrayLike,
        *,
        trained: bool = True,
        groups: ArrayLike | None = None,
    ) -> None:
        self._raw, self._dev = (np.atleast_2d(np.asarray(some, float)) for some in (runs, dev_runs))
        self._dev_gold = np.asarray(dev_gold, float)
        decisions = self._raw >= _thresholds(self._dev, self._dev_gold)
        super().__init__(decisions, gold, metric=f1, trained=trained, groups=groups)

    @cached_property
    def seed_draws(self) -> np.ndarray:
        draws, gold = [], np.asarray(self.gold)
        devs = _resamples(np.arange(len(self._dev_gold)), seed=3)
        for items, dev in zip(_resamples(self.groups, seed=0), devs, strict=True):
            decisions = self._raw[:, items] >= _thresholds(self._dev[:, dev], self._dev_gold[dev])
            draws.append([f1(run, gold[items]) for run in decisions])
        return np.array(draws)


def _thresholds(runs: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """`best_threshold` of every run at once, (seeds, 1), which a thousand resamples need."""
    order = np.argsort(-runs, axis=1, kind="stable")
    ranked = np.take_along_axis(runs, order, axis=1)
    below = np.hstack([ranked[:, 1:], ranked[:, -1:]])
    quality = gold[order].cumsum(axis=1) / (np.arange(1, len(gold) + 1) + gold.sum())
    quality[:, :-1][ranked[:, :-1] == below[:, :-1]] = -1  # no threshold parts equal scores
    best = len(gold) - 1 - quality[:, ::-1].argmax(axis=1, keepdims=True)
    return np.take_along_axis((ranked + below) / 2, best, axis=1)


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
    def seed_draws(self) -> np.ndarray:
        rng = np.random.default_rng(2)  # makes the sets independent, in the same way for every model
        return np.mean([rng.permutation(arm.seed_draws) for arm in self.arms], axis=0)


class Paired(Arm):
    """An arm's lead over a baseline, seed by seed. For arms whose seeds share, say, their gold pairs."""

    def __init__(self, arm: Arm, baseline: Arm) -> None:
        if len(arm.scores) != len(baseline.scores) or not np.array_equal(arm.groups, baseline.groups):
            raise InputError("A comparison seed by seed needs the same seeds and items for both arms.")
        self.arm, self.baseline = arm, baseline
        self.gold, self.groups, self.trained = arm.gold, arm.groups, True
        self.scores = arm.scores - baseline.scores
        self.score = float(self.scores.mean())

    @cached_property
    def seed_draws(self) -> np.ndarray:
        return self.arm.seed_draws - self.baseline.seed_draws


class TaskMean(Suite):
    """A method's mean score over several tasks. Each has models of its own, whose seeds err independently."""

    @property
    def noise(self) -> list[SeedNoise]:
        parts = (part for arm in self.arms for part in arm.noise)
        return [SeedNoise(part.variance / len(self.arms) ** 2, part.seeds) for part in parts]


def _draws(count: int, seed: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(seed)
    for _ in range(DRAWS):
        yield np.bincount(rng.integers(count, size=count), minlength=count).astype(np.uint8)


@lru_cache(maxsize=16)
def _kept_draws(count: int, seed: int, draws: int) -> list[np.ndarray]:
    return list(_draws(count, seed))


def _copies(groups: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """For each resampled test set, how many copies it has of each item. A set's arms share the drawing."""
    names, group_of_item = np.unique(groups, return_inverse=True)
    draws = _kept_draws(len(names), seed, DRAWS) if len(names) <= WORTH_KEEPING else _draws(len(names), seed)
    for copies in draws:
        yield copies[group_of_item].astype(float)


def _resamples(groups: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """The same as lists of items."""
    for copies in _copies(groups, seed):
        yield np.repeat(np.arange(len(copies)), copies.astype(int))


def compare(arm: Arm, baseline: Arm) -> Estimate:
    """arm − baseline by a paired bootstrap, widened by each arm's own seeds."""
    if not np.array_equal(arm.groups, baseline.groups) or not np.array_equal(arm.gold, baseline.gold):  # type: ignore[arg-type]
        raise InputError("A paired comparison needs both arms scored on the same items.")
    return _around(arm.score - baseline.score, arm.draws - baseline.draws, arm.noise + baseline.noise)


def contrast(plus: Sequence[Arm], minus: Sequence[Arm], per: int = 1) -> Estimate:
    """(the sum of `plus` − the sum of `minus`) / per. Arms that share test items stay paired.

    A model may appear in several arms, so the seed errors of one side are taken to add up fully.
    """
    value = sum(arm.score for arm in plus) - sum(arm.score for arm in minus)
    draws = np.sum([arm.draws for arm in plus], axis=0) - np.sum([arm.draws for arm in minus], axis=0)
    sides = ([part for arm in side for part in arm.noise] for side in (plus, minus))
    noise = [
        SeedNoise((sum(part.variance**0.5 for part in side) / per) ** 2, min(part.seeds for part in side))
        for side in sides
        if side
    ]
    return _around(value / per, draws / per, noise)


def spread_ratio(arm: Arm, baseline: Arm) -> Estimate:
    """How many times more `arm` varies between seeds, by the F distribution."""
    if arm.spread is None or baseline.spread is None:
        raise InputError("A spread needs at least two seeds.")
    value = arm.spread / max(baseline.spread, 1e-9)
    high, low = value / np.sqrt(f.ppf([0.025, 0.975], len(arm.scores) - 1, len(baseline.scores) - 1))
    return Estimate(value, float(low), float(high), seeds=min(len(arm.scores), len(baseline.scores)))


def over_seeds(values: ArrayLike) -> Estimate:
    """The mean of one number from each seed, with Student's t."""
    each = np.asarray(values, float)
    variance = float(each.var(ddof=1)) / len(each) if len(each) > 1 else 0.0
    estimate = _around(each.mean(), each.mean(keepdims=True), [SeedNoise(variance, len(each))])
    return replace(estimate, per_seed=tuple(each.tolist()))


def ratio(numerators: ArrayLike, denominators: ArrayLike) -> Estimate:
    """The ratio of two times measured in turns: its geometric mean over rounds, with Student's t."""
    logs = np.log(np.asarray(numerators, float) / np.asarray(denominators, float))
    middle, rounds = float(logs.mean()), len(logs)
    reach = float(t.ppf(0.975, rounds - 1) * logs.std(ddof=1)) / math.sqrt(rounds) if rounds > 1 else 0
    return Estimate(math.exp(middle), math.exp(middle - reach), math.exp(middle + reach))
