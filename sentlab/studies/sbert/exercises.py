"""Checks for the exercises of notebooks 01 and 02."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from sentlab.lesson.marking import Answer, Wrong, expect, same


def _pooling(answer: Answer, short: list[float], long: list[float]) -> None:
    words = [[-1.0, -2.0], [-3.0, -4.0]]
    expect(answer(torch.tensor([words]), torch.tensor([[1, 1]])), [short])
    batch = torch.tensor([[*words, [9.0, 9.0]], [[1.0, 0.0], [2.0, 9.0], [6.0, 3.0]]])
    result = answer(batch, torch.tensor([[1, 1, 0], [1, 1, 1]]))
    if np.shape(result) == (2, 2) and not same(result[0], short):
        hint = ". A zero beats every negative number" if same(result[0], [0, 0]) else ""
        raise Wrong(f"your result changes when I add padding: {short} became {result[0].tolist()}{hint}")
    expect(result, [short, long])


def _closest_pair(answer: Answer) -> None:
    for vectors, pair, by_dot_product in (
        ([[9.0, 9.0], [1.0, 0.0], [0.0, 8.0], [1.0, 0.1]], [1, 3], [0, 2]),
        ([[1.0, 0.0], [-0.6, 0.8], [-0.4, -0.9]], [0, 2], [0, 2]),  # every cosine is negative
    ):
        i, j = sorted(map(int, answer(torch.tensor(vectors))))
        if i == j:
            raise Wrong(f"you matched vector {i} with itself. Put the diagonal below any possible cosine")
        expect([i, j], pair, (by_dot_product, "that pair has the largest dot product. Normalise first"))


def _features(answer: Answer) -> None:
    expect(
        answer(torch.tensor([[1.0, 5.0]]), torch.tensor([[3.0, 2.0]])),
        [[1, 5, 3, 2, 2, 3]],
        ([[1, 5, 3, 2, -2, 3]], "your difference changes sign when I swap u and v. Take its absolute value"),
        ([[1, 5], [3, 2], [2, 3]], "you stacked the parts as more rows. Join them along the last dimension"),
    )


def _regression_loss(answer: Answer) -> None:
    u, v = (
        torch.tensor([[3.0, 4.0], [2.0, 0.0]]),
        torch.tensor([[4.0, 3.0], [0.0, 1.0]]),
    )  # cosines 0.96 and 0
    expect(
        answer(u, v, torch.tensor([5.0, 2.5])),
        0.1258,
        (11.2858, "a cosine can't reach 5. Bring the scores to the range 0 to 1"),
        (264.625, "your loss changes when I make a vector longer. Use the cosine, not the dot product"),
        (0.2516, "you summed over the batch. Take the mean"),
        (0.27, "you took the absolute error. Square it"),
    )


def _triplet_loss(answer: Answer) -> None:
    anchor = torch.zeros(2, 2)
    positive, negative = torch.tensor([[3.0, 4.0], [1.0, 0.0]]), torch.tensor([[0.0, 2.0], [0.0, 9.0]])
    expect(
        answer(anchor, positive, negative),
        2.0,
        (-1.5, "a triplet that is already right lowers your loss. Stop each at zero"),
        (0.0, "you stopped at zero after averaging. Do it for each triplet first"),
        (1.5, "the margin of 1 is missing"),
        (11.0, "your distances are squared. Take the root"),
        (4.5, "positive and negative are swapped"),
        (4.0, "you summed over the batch. Take the mean"),
    )


CHECKS: dict[str, Callable[[Answer], None]] = {
    "masked_mean": partial(_pooling, short=[-2, -3], long=[3, 4]),
    "masked_max": partial(_pooling, short=[-1, -2], long=[6, 9]),
    "closest_pair": _closest_pair,
    "features": _features,
    "regression_loss": _regression_loss,
    "triplet_loss": _triplet_loss,
}
