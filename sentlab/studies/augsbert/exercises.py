"""The exercises of notebooks 03 and 04: their inputs, and the usual mistakes."""

import numpy as np
from numpy.random import Generator

from sentlab.evaluation.binary import f1
from sentlab.lesson.exercises import Arguments, Exercise, clear_winner, solutions

solved = solutions("03_augsbert_sampling", "04_augsbert_domains")
QUESTIONS = ["who?", "why?", "how?", "when?", "what?", "where?", "which?", "whose?", "how far?", "why not?"]


def _labels(rng: Generator, count: int) -> np.ndarray:
    """Of both classes."""
    return rng.permutation([0, 1, *rng.integers(0, 2, count - 2)])


def _scores(rng: Generator, count: int) -> np.ndarray:
    """Coarse, so that some are equal."""
    return rng.integers(0, 11, count) / 10


def _wanted(gold: np.ndarray, silver: np.ndarray) -> float:
    return (silver >= 0.5).sum() * (gold == 0).sum() / gold.sum()


def _runs(rng: Generator, size: int) -> Arguments:
    early, final = rng.choice(np.arange(40.0, 90), (2, size + 1), replace=False)
    return early, final, int(rng.integers(1, size + 2))


def _dev_and_test(rng: Generator, size: int) -> Arguments:
    dev = _scores(rng, size + 2)
    tests = int(rng.integers(2, size + 3))
    # No test score lies between two dev scores, so a threshold may stand anywhere in that gap.
    return dev, _labels(rng, len(dev)), rng.choice(dev, tests), _labels(rng, tests)


def _one_best_threshold(scores: np.ndarray, labels: np.ndarray, *test: np.ndarray) -> bool:
    return clear_winner([f1(scores >= cut, labels) for cut in np.unique(scores)])


def _train_and_test(rng: Generator, size: int) -> Arguments:
    def pairs(count: int) -> list[tuple[str, ...]]:
        return [tuple(rng.choice(QUESTIONS, 2, replace=False).tolist()) for _ in range(count)]

    return pairs(int(rng.integers(1, 4))), pairs(size)


def _three_scores(rng: Generator, size: int) -> Arguments:
    source_only, gain, gap = rng.integers([10, -size, 1], [50, 5 * size, 5 * size])
    return float(source_only), float(source_only + gain), float(source_only + gap)


EXERCISES = [
    Exercise(
        solved.negatives_to_keep,
        lambda rng, size: (_labels(rng, size + 1), (_scores(rng, 2 * size) * 0.7).round(1)),
        fair=lambda gold, silver: _wanted(gold, silver) % 1 != 0.5,  # a half may be rounded either way
        mistakes={
            "you keep more negatives than there are": lambda *given: round(_wanted(*given)),
            "round to the nearest whole number": (
                lambda gold, silver: min(int(_wanted(gold, silver)), (silver < 0.5).sum())
            ),
            "your ratio is upside down. It is gold's negatives for each positive": (
                lambda gold, silver: solved.negatives_to_keep(1 - gold, silver)
            ),
            "a score of exactly 0.5 is a positive": (
                lambda gold, silver: solved.negatives_to_keep(gold, silver - 0.01)
            ),
            "that is the size of the whole silver set. Count only its negatives": (
                lambda gold, silver: solved.negatives_to_keep(gold, silver) + (silver >= 0.5).sum()
            ),
            "you kept gold's share of the negatives. Start from the number of positives": (
                lambda gold, silver: round((silver < 0.5).sum() * (gold == 0).mean())
            ),
        },
    ),
    Exercise(
        solved.best_of,
        _runs,
        mistakes={
            "that is the best start of all. Choose within each set, and average over the sets": (
                lambda early, final, size: final[early.argmax()]
            ),
            "you chose by the final scores, which nobody knows at that point": (
                lambda early, final, size: solved.best_of(final, final, size)
            ),
            "you averaged the early scores. Choose by them, but report the final ones": (
                lambda early, final, size: solved.best_of(early, early, size)
            ),
            "that is the average run, with no choosing": lambda early, final, size: final.mean(),
        },
    ),
    Exercise(
        solved.honest_f1,
        _dev_and_test,
        edges=[  # no fixed grid of thresholds tells these scores apart
            (
                np.array([0.7112, 0.7114, 0.7116, 0.7118]),
                np.array([0, 0, 1, 1]),
                np.array([0.7114, 0.7116, 0.7118]),
                np.array([0, 1, 1]),
            )
        ],
        fair=_one_best_threshold,
        mistakes={
            "0.5 need not be a good threshold. Choose the one with the best F1 on dev": (
                lambda dev, dev_labels, test, labels: f1(test >= 0.5, labels) / 100
            ),
            "a fixed threshold need not be a good one. Choose the one with the best F1 on dev": (
                lambda dev, dev_labels, test, labels: f1(test > 0.5, labels) / 100
            ),
            "you chose the threshold on test, which flatters the model. Choose it on dev": (
                lambda dev, dev_labels, *test: solved.honest_f1(*test, *test)
            ),
            "that is the F1 of dev. Choose on dev, and report on test": (
                lambda dev, labels, *test: solved.honest_f1(dev, labels, dev, labels)
            ),
            "a score that equals the threshold passes it, on test as on dev": (
                lambda dev, dev_labels, test, labels: solved.honest_f1(dev, dev_labels, test - 1e-6, labels)
            ),
            "return F1 from 0 to 1, not as a percentage": lambda *given: 100 * solved.honest_f1(*given),
        },
    ),
    Exercise(
        solved.leaking_pairs,
        _train_and_test,
        edges=[([], [("who?", "why?")])],
        tidy=sorted,
        mistakes={
            "you found only whole pairs. One shared question is enough to leak": (
                lambda train, test: [i for i, pair in enumerate(test) if pair in train]
            ),
            "one known question is enough to leak, even if the other is new": (
                lambda train, test: [i for i, pair in enumerate(test) if set(pair) <= set().union(*train)]
            ),
            "you looked at only the first question of each test pair": (
                lambda train, test: solved.leaking_pairs(train, [pair[:1] for pair in test])
            ),
            "a question may come first in one pair and second in another": lambda train, test: [
                i for i, (a, b) in enumerate(test) if any(a == c or b == d for c, d in train)
            ],
        },
    ),
    Exercise(
        solved.recall_at,
        # These rates are exact in binary, so "at most" does not depend on the order of the arithmetic.
        lambda rng, size: (_scores(rng, 2 * size), _labels(rng, 2 * size), int(rng.integers(0, 5)) / 8),
        edges=[(np.array([0.2, 0.8]), np.array([1, 0]), 1.0)],
        mistakes={
            "you stopped at the first false alarm, but some are allowed": (
                lambda scores, labels, rate: solved.recall_at(scores, labels, 0)
            ),
            "the rate is a share of the pairs with label 0, not of all the pairs": (
                lambda scores, labels, rate: solved.recall_at(scores, labels, rate / (labels == 0).mean())
            ),
            "exactly that share of false alarms is still allowed": (
                lambda scores, labels, rate: solved.recall_at(scores, labels, rate - 1e-6)
            ),
            "no threshold can part two pairs with equal scores": (
                lambda scores, labels, rate: solved.recall_at(scores + labels / 1e6, labels, rate)
            ),
        },
    ),
    Exercise(
        solved.gap_closed,
        _three_scores,
        mistakes={
            "you measured from zero. Measure from the source-only score": (
                lambda source, adapted, goal: adapted / goal
            ),
            "that is the share still open": lambda *scores: 1 - solved.gap_closed(*scores),
            "that is the gain relative to the start. Divide by the gap": (
                lambda source, adapted, goal: (adapted - source) / source
            ),
            "adaptation may do harm or overshoot, so don't clip the share": (
                lambda *scores: np.clip(solved.gap_closed(*scores), 0, 1)
            ),
            "return a share, not a percentage": lambda *scores: 100 * solved.gap_closed(*scores),
        },
    ),
]
