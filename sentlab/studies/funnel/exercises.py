"""The exercises of notebooks 07 and 08: their inputs, and the usual mistakes."""

from itertools import combinations

import numpy as np
from numpy.random import Generator

from sentlab.lesson.exercises import Arguments, Exercise, clear_winner, decimals, solutions

solved = solutions("07_funnel_architecture", "08_funnel_ablations")


def _blocks(rng: Generator, size: int) -> list[int]:
    return rng.integers(1, 9, min(size, 5)).tolist()


def _length_and_blocks(rng: Generator, size: int) -> Arguments:
    blocks = _blocks(rng, size)
    return 2 ** (len(blocks) + int(rng.integers(0, 4))), blocks


def _with_long_keys(length: int, blocks: list[int]) -> int:
    later = sum(layers * 2 * (length // 2**index) ** 2 for index, layers in enumerate(blocks[1:], 1))
    return blocks[0] * length**2 + later


def _attention(rng: Generator, size: int) -> Arguments:
    states = 2 * min(size, 5)
    return (rng.multinomial(100, rng.dirichlet(np.ones(states), states)) / 100,)


def _one_top_half(attention: np.ndarray) -> bool:
    """The last state that stays must be clear of the first that goes."""
    return clear_winner(np.sort(attention.sum(axis=0)[1:])[: len(attention) // 2 + 1])


def _mean_length(odds: np.ndarray) -> float:
    return np.average(np.arange(1, len(odds) + 1), weights=odds)


def _one_best_span(starts: np.ndarray, ends: np.ndarray) -> bool:
    return clear_winner((starts[:, None] + ends)[np.triu_indices(len(starts))])


def _best_longer_span(starts: np.ndarray, ends: np.ndarray) -> tuple[int, int]:
    spans = combinations(range(len(starts)), 2)
    return max(spans, key=lambda span: starts[span[0]] + ends[span[1]], default=(0, 0))


EXERCISES = [
    Exercise(
        solved.layer_equivalents,
        lambda rng, size: (_blocks(rng, size),),
        mistakes={
            "you counted every layer at full length": sum,
            "the length halves with each block: 1, 1/2, 1/4, 1/8": (
                lambda blocks: sum(layers / number for number, layers in enumerate(blocks, 1))
            ),
            "the first block runs at full length": lambda blocks: solved.layer_equivalents(blocks) / 2,
            "by the paper's rule, a layer's cost follows its length, not the square of it": (
                lambda blocks: sum(layers / 4**index for index, layers in enumerate(blocks))
            ),
            "keep the fractions of a layer": (
                lambda blocks: sum(layers // 2**index for index, layers in enumerate(blocks))
            ),
        },
    ),
    Exercise(
        solved.attention_scores,
        _length_and_blocks,
        mistakes={
            "a block's first layer has short queries, but its keys are still long": (
                lambda length, blocks: sum(n * (length // 2**index) ** 2 for index, n in enumerate(blocks))
            ),
            "only a block's first layer has the long keys": _with_long_keys,
            "you counted every layer at full length": lambda length, blocks: sum(blocks) * length**2,
        },
    ),
    Exercise(
        solved.top_attention,
        _attention,
        fair=_one_top_half,
        mistakes={
            "[CLS] stays, however little attention it gets": (
                lambda weights: np.sort(np.argsort(-weights.sum(axis=0))[: len(weights) // 2])
            ),
            "keep the states in the order of the sentence": (
                lambda weights: [0, *1 + np.argsort(-weights.sum(axis=0)[1:])[: len(weights) // 2 - 1]]
            ),
            "every row sums to 1. What a state receives is the sum of its column": (
                lambda weights: solved.top_attention(weights.T)
            ),
            "[CLS] is one of the half that stays, not one more": (
                lambda weights: [0, *np.sort(1 + np.argsort(-weights.sum(axis=0)[1:])[: len(weights) // 2])]
            ),
        },
    ),
    Exercise(
        solved.constant_loss,
        lambda rng, size: (int(rng.integers(1, 100)) / 100,),
        mistakes={
            "saying a half is not the best that it can do. It knows the share": lambda share: np.log(2),
            "it is judged on the original tokens too": lambda share: -share * np.log(share),
            "that is in bits. Nats take the natural logarithm": (
                lambda share: solved.constant_loss(share) / np.log(2)
            ),
            "the sign is wrong. A loss is minus the logarithm": lambda share: -solved.constant_loss(share),
        },
    ),
    Exercise(
        solved.mean_span,
        lambda rng, size: (int(rng.integers(1, 3 * size)),),
        mistakes={
            "short spans are drawn more often than long ones": lambda longest: (1 + longest) / 2,
            "the odds must be scaled to sum to 1": lambda longest: sum(
                n / (n + 1) for n in range(longest + 1)
            ),
            "the odds are 1 / (n + 1), not 1 / n": lambda longest: _mean_length(
                1 / np.arange(1, longest + 1)
            ),
            "a span of the longest length is drawn too": lambda longest: solved.mean_span(longest - 1),
        },
    ),
    Exercise(
        solved.answer_span,
        lambda rng, size: tuple(decimals(rng, 2, size)),
        fair=_one_best_span,
        mistakes={
            "your span may end before it starts": lambda starts, ends: (starts.argmax(), ends.argmax()),
            "you fixed the start first. Compare the sums of all the spans": (
                lambda starts, ends: (starts.argmax(), starts.argmax() + ends[starts.argmax() :].argmax())
            ),
            "you fixed the end first. Compare the sums of all the spans": (
                lambda starts, ends: (starts[: ends.argmax() + 1].argmax(), ends.argmax())
            ),
            "a span may be a single token": _best_longer_span,
        },
    ),
]
