"""Checks for the exercises of notebooks 07 and 08."""

from collections.abc import Callable

import numpy as np

from sentlab.lesson.marking import Answer, expect


def _layer_equivalents(answer: Answer) -> None:
    expect(
        answer([6, 4, 8, 8]),
        11,
        (26, "you counted every layer at full length"),
        (6 + 4 / 2 + 8 / 3 + 8 / 4, "the length halves with each block: 1, 1/2, 1/4, 1/8"),
        (5.5, "the first block runs at full length"),
    )


def _attention_scores(answer: Answer) -> None:
    expect(
        answer(16, [2, 3, 1]),
        800,
        (720, "a block's first layer has short queries, but its keys are still long"),
        (928, "only a block's first layer has the long keys"),
        (1_536, "you counted every layer at full length"),
    )


def _top_attention(answer: Answer) -> None:
    attention = np.tile([0.02, 0.08, 0.2, 0.15, 0.45, 0.1], (6, 1))
    expect(
        answer(attention),
        [0, 2, 4],
        ([2, 3, 4], "[CLS] stays, however little attention it gets"),
        ([0, 4, 2], "keep the states in the order of the sentence"),
        ([0, 1, 2], "every row sums to 1. What a state receives is the sum of its column"),
    )


def _constant_loss(answer: Answer) -> None:
    expect(
        answer(0.25),
        -(0.25 * np.log(0.25) + 0.75 * np.log(0.75)),
        (np.log(2), "saying a half is not the best that it can do: most tokens are original"),
        (-0.25 * np.log(0.25), "it is judged on the original tokens too"),
        (-(0.25 * np.log2(0.25) + 0.75 * np.log2(0.75)), "that is in bits. Nats take the natural logarithm"),
    )


def _mean_span(answer: Answer) -> None:
    expect(
        answer(3),
        23 / 13,
        (2, "short spans are drawn more often than long ones"),
        (23 / 12, "the odds must be scaled to sum to 1"),
        (18 / 11, "the odds are 1 / (n + 1), not 1 / n"),
    )


def _answer_span(answer: Answer) -> None:
    expect(
        answer(np.array([1.0, 0, 5, 0]), np.array([0.0, 6, 1, 3])),
        [2, 3],
        ([2, 1], "your span ends before it starts"),
        ([0, 1], "you fixed the end first. Compare the sums of all spans"),
    )


CHECKS: dict[str, Callable[[Answer], None]] = {
    "layer_equivalents": _layer_equivalents,
    "attention_scores": _attention_scores,
    "top_attention": _top_attention,
    "constant_loss": _constant_loss,
    "mean_span": _mean_span,
    "answer_span": _answer_span,
}
