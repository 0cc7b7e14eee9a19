"""Checks for the exercises of notebooks 07 and 08."""

from collections.abc import Callable

import numpy as np

from sentlab.lesson.marking import Answer, expect


def _halve(answer: Answer) -> None:
    expect(
        answer(np.array([9.0, 1, 3, 5, 7, 2])),
        [9, 2, 6],
        ([5, 4, 4.5], "you pooled [CLS] with the first word"),
        ([9, 2, 6, 2], "the last state has no partner, so truncation drops it"),
        ([2, 6], "[CLS] skips the pooling, but it stays in the sequence"),
    )


def _layer_equivalents(answer: Answer) -> None:
    expect(
        answer([6, 4, 8, 8]),
        11,
        (26, "you counted every layer at full length"),
        (6 + 4 / 2 + 8 / 3 + 8 / 4, "the length halves with each block: 1, 1/2, 1/4, 1/8"),
        (5.5, "the first block runs at full length"),
    )


def _distances(answer: Answer) -> None:
    wanted = np.array([[0, -1, -2, -3], [2, 1, 0, -1]])
    expect(
        answer(4),
        wanted,
        (-wanted, "the distance is the query's position less the key's"),
        (np.abs(wanted), "a distance has a sign, or left and right would look alike"),
        ([[0, -1, -2, -3], [1, 0, -1, -2]], "positions count tokens, so the second query stands at 3"),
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


def _stretch(answer: Answer) -> None:
    expect(
        answer(np.array([9, 1, 2]), np.full(5, 10), 2),
        [19, 11, 11, 12, 12],
        ([9, 1, 1, 2, 2], "you left out the skip connection, so both tokens of a window look alike"),
        ([19, 19, 11, 11, 12], "[CLS] stands for one token, so it is not repeated"),
        ([19, 11, 12, 11, 12], "repeat each state in place, not the whole sequence"),
    )


def _replaced(answer: Answer) -> None:
    expect(
        answer(np.array([4, 5, 6, 7]), [1, 3], [5, 9]),
        [0, 0, 0, 1],
        ([0, 1, 0, 1], "where the generator guessed right, the token counts as the original"),
        ([1, 1, 1, 0], "1 means replaced"),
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
    "halve": _halve,
    "layer_equivalents": _layer_equivalents,
    "distances": _distances,
    "attention_scores": _attention_scores,
    "top_attention": _top_attention,
    "stretch": _stretch,
    "replaced": _replaced,
    "constant_loss": _constant_loss,
    "mean_span": _mean_span,
    "answer_span": _answer_span,
}
