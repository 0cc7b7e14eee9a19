"""The exercises of notebook 09: their inputs, and the usual mistakes."""

import numpy as np
from numpy.random import Generator

from sentlab.lesson.exercises import Arguments, Exercise, solutions

solved = solutions("09_your_pairs")
TEXTS = ["oak", "elm", "fir", "yew", "ash", "box", "bay", "fig", "cod", "eel", "ant", "bee"]


def _labels_and_scale(rng: Generator, size: int) -> Arguments:
    low = int(rng.integers(-2, 3))
    high = low + int(rng.integers(1, 8))
    return rng.integers(2 * low, 2 * high + 1, size + 1) / 2, low, high


def _pairs(rng: Generator, size: int) -> Arguments:
    return ([tuple(rng.choice(TEXTS[: size + 4], 2, replace=False).tolist()) for _ in range(size)],)


def _groups_never_joined(pairs: list[tuple[str, str]]) -> int:
    return sum(set(pair).isdisjoint(set().union(*pairs[:at])) for at, pair in enumerate(pairs))


def _resampled_scores(rng: Generator, size: int) -> Arguments:
    # With 41 or 81 scores both ends fall on a score, so counting to them agrees with interpolating.
    old = rng.integers(40, 80, 41 if size < 5 else 81).astype(float)
    return old + rng.integers(-9, 20, len(old)), old


EXERCISES = [
    Exercise(
        solved.rescale,
        _labels_and_scale,
        mistakes={
            "the scale need not start at 0": lambda values, low, high: values / high,
            "divide by the scale's length, not by its top": lambda values, low, high: (values - low) / high,
            "use the scale's ends, not the lowest and highest label that happen to occur": (
                lambda values, low, high: solved.rescale(values, values.min(), values.max())
            ),
        },
    ),
    Exercise(
        solved.count_groups,
        _pairs,
        edges=[([],), ([("oak", "oak")],), ([("oak", "elm"), ("fir", "yew"), ("elm", "yew")],)],
        mistakes={
            "a later pair can join two groups that you had already made": _groups_never_joined,
            "a pair whose texts are in one group already joins nothing": (
                lambda pairs: len(set().union(*pairs)) - len(pairs)
            ),
        },
    ),
    Exercise(
        solved.gain_interval,
        _resampled_scores,
        mistakes={
            "subtract first: the two scores of one resample belong together": (
                lambda new, old: np.percentile(new, [2.5, 97.5]) - np.percentile(old, [97.5, 2.5])
            ),
            "take the percentiles of the gains, not the difference of two models' percentiles": (
                lambda new, old: np.percentile(new, [2.5, 97.5]) - np.percentile(old, [2.5, 97.5])
            ),
            "a 95% interval leaves out 2.5% at each end": lambda new, old: np.percentile(new - old, [5, 95]),
            "the gain is new minus old": lambda new, old: solved.gain_interval(old, new),
            "the gains need not be normal. Read the ends off their percentiles": (
                lambda new, old: np.mean(new - old) + np.array([-1.96, 1.96]) * np.std(new - old)
            ),
        },
    ),
]
