"""Checks for the exercises of notebooks 03 and 04."""

from collections.abc import Callable

import numpy as np

from sentlab.lesson.marking import Answer, expect, returns


def _honest_f1(answer: Answer) -> None:
    dev = np.array([0.1, 0.4, 0.5, 0.9]), np.array([0, 0, 1, 1])
    test = np.array([0.1, 0.2, 0.3, 0.6, 0.7]), np.array([0, 1, 1, 1, 1])
    expect(
        answer(*dev, *test),
        2 / 3,
        (1.0, "that is the F1 of dev, or of a threshold chosen on test. Choose on dev, report on test"),
        (0.6, "that is the accuracy, not F1"),
    )


def _negatives_to_keep(answer: Answer) -> None:
    gold, silver = np.array([1, 0, 0, 0, 1, 0, 0, 0]), np.array([0.9, 0.6, 0.7, *[0.1] * 20])
    expect(
        answer(gold, silver),
        9,
        (12, "that is the size of the whole silver set. Count only its negatives"),
        (1, "your ratio is upside down: gold has three negatives for each positive"),
        (15, "you kept gold's share of the negatives. Start from the number of positives"),
    )
    expect(answer(gold, silver[:8]), 5, (9, "there are only five negatives to keep"))


def _best_of(answer: Answer) -> None:
    early, final = np.array([0.3, 0.1, 0.4, 0.2]), np.array([70.0, 64.0, 67.0, 76.0])
    expect(
        answer(early, final, 2),
        69.5,
        (67.0, "that is the best start of all. Choose within each set, and average over the sets"),
        (72.5, "you chose by the final scores, which nobody knows at that point"),
        (69.25, "that is the average run, with no choosing"),
    )


@returns("a list of indices into the test pairs")
def _leaking_pairs(answer: Answer) -> None:
    train = [("oak", "elm"), ("ash", "yew")]
    test = [("fir", "pine"), ("elm", "lime"), ("box", "ash"), ("oak", "elm")]
    expect(
        sorted(answer(train, test)),
        [1, 2, 3],
        ([3], "you found only whole pairs. One shared question is enough to leak"),
        ([1, 3], "you looked at only one column of the test pairs"),
        ([2, 3], "you looked at only one column of the pairs"),
    )


def _recall_at(answer: Answer) -> None:
    scores = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1])
    labels = np.array([1, 0, 1, 1, 0, 1, 0, 0, 1])
    expect(
        answer(scores, labels, 0.25),
        0.6,
        (0.2, "you stopped at the first false alarm, but one of four negatives is allowed"),
        (0.75, "that is the precision. Divide by the number of true duplicates"),
        (0.8, "you allowed a quarter of all the pairs to be false alarms. It is a quarter of the negatives"),
    )


def _gap_closed(answer: Answer) -> None:
    expect(
        answer(20.0, 35.0, 80.0),
        0.25,
        (0.4375, "you measured from zero. Measure from the source-only score"),
        (0.75, "that is the share still open, or the gain relative to the start"),
    )


CHECKS: dict[str, Callable[[Answer], None]] = {
    "honest_f1": _honest_f1,
    "negatives_to_keep": _negatives_to_keep,
    "best_of": _best_of,
    "leaking_pairs": _leaking_pairs,
    "recall_at": _recall_at,
    "gap_closed": _gap_closed,
}
