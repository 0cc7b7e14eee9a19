"""Checks for the exercises of notebook 09."""

from collections.abc import Callable

import numpy as np

from sentlab.lesson.marking import Answer, expect


def _rescale(answer: Answer) -> None:
    expect(
        answer(np.array([2.0, 3, 4]), 1, 5),
        [0.25, 0.5, 0.75],
        ([0.4, 0.6, 0.8], "this scale starts at 1, not at 0"),
        ([0.2, 0.4, 0.6], "divide by the scale's length, not by its top"),
        ([0, 0.5, 1], "use the scale's ends, not the lowest and highest label that happen to occur"),
    )


def _count_groups(answer: Answer) -> None:
    expect(
        answer([("oak", "elm"), ("fir", "yew"), ("elm", "yew"), ("cod", "eel")]),
        2,
        (3, "a later pair can join two groups that you had already made"),
    )


def _gain_interval(answer: Answer) -> None:
    old = np.linspace(40, 80, 201)
    new = old + np.linspace(3, 1, 201)
    apart = np.percentile(new, [2.5, 97.5]) - np.percentile(old, [97.5, 2.5])
    expect(
        answer(new, old),
        [1.05, 2.95],
        (apart, "subtract first: the two scores of one resample belong together"),
        ([1.1, 2.9], "a 95% interval leaves out 2.5% at each end"),
        ([-2.95, -1.05], "the gain is new minus old"),
    )


CHECKS: dict[str, Callable[[Answer], None]] = {
    "rescale": _rescale,
    "count_groups": _count_groups,
    "gain_interval": _gain_interval,
}
