"""One estimate from runs that differ in their seeds.

The runs share their test items, so only the seeds' part of the interval shrinks.
"""

import math
from statistics import fmean, variance
from typing import Any

from scipy.stats import t

from sentlab.evaluation.intervals import Estimate

Z = 1.96
Outcome = dict[str, Any]  # a condition, as a record holds it


def _t(freedom: int) -> float:
    return float(t.ppf(0.975, freedom))


def _squared_reach(outcomes: list[Outcome], interval: str, end: int) -> float:
    """From the effect to one end of its interval. The whole interval stands in for a part that is missing."""
    return fmean(((one.get(interval) or one["interval"])[end] - one["effect"]) ** 2 for one in outcomes)


def _by_seeds(outcomes: list[Outcome]) -> Estimate:
    """As if one run had all the seeds: their variance is rebuilt from that within and between the runs."""
    counts = [one["seeds"] for one in outcomes]
    total, mean = sum(counts), fmean([one["effect"] for one in outcomes], counts)
    squares = sum(
        n * ((n - 1) * one.get("seed_error", 0) ** 2 + (one["effect"] - mean) ** 2)
        for n, one in zip(counts, outcomes, strict=True)
    )
    error = math.sqrt(squares / (total - 1) / total)
    below, above = (
        math.sqrt(_squared_reach(outcomes, "item_interval", end) + (_t(total - 1) * error) ** 2)
        for end in (0, 1)
    )
    return Estimate(mean, mean - below, mean + above, error, seeds=total)


def _by_runs(outcomes: list[Outcome]) -> Estimate:
    """With no count of seeds: format 1, or nothing trained.

    The seeds' part is the wider of what the runs estimated and what they show between them. Format 1 took
    its estimate from three seeds, which is two degrees of freedom, and added it as a normal error.
    """
    effects, runs = [one["effect"] for one in outcomes], len(outcomes)
    mean, own = fmean(effects), fmean(one.get("seed_error", 0) ** 2 for one in outcomes)
    seeds = max(_t(2 * runs) ** 2 * own, _t(runs - 1) ** 2 * variance(effects)) / runs
    below, above = (
        math.sqrt(max(0, _squared_reach(outcomes, "interval", end) - Z**2 * own) + seeds) for end in (0, 1)
    )
    return Estimate(mean, mean - below, mean + above, math.sqrt(max(own, variance(effects)) / runs))


def pooled(outcomes: list[Outcome]) -> Estimate:
    """The mean effect of runs with different seeds."""
    if len(outcomes) == 1:
        (one,) = outcomes
        low, high = one["interval"]
        return Estimate(one["effect"], low, high, one.get("seed_error", 0), seeds=one.get("seeds"))
    return _by_seeds(outcomes) if all(one.get("seeds") for one in outcomes) else _by_runs(outcomes)
