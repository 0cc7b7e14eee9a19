"""Checks for the exercises of notebooks 01 and 02."""

from collections.abc import Callable

import numpy as np
import torch

from sentlab.lesson.marking import Answer, Wrong, expect, returns, same


def _masked_max(answer: Answer) -> None:
    short, long = [-1, -2], [6, 9]
    words = [[-1.0, -2.0], [-3.0, -4.0]]
    expect(answer(torch.tensor([words]), torch.tensor([[1, 1]])), [short])
    batch = torch.tensor([[*words, [9.0, 9.0]], [[1.0, 0.0], [2.0, 9.0], [6.0, 3.0]]])
    result = answer(batch, torch.tensor([[1, 1, 0], [1, 1, 1]]))
    if np.shape(result) == (2, 2) and not same(result[0], short):
        hint = ". A zero beats every negative number" if same(result[0], [0, 0]) else ""
        raise Wrong(f"your result changes when I add padding: {short} became {result[0].tolist()}{hint}")
    expect(result, [short, long])


@returns("two indices, such as (0, 3)")
def _closest_pair(answer: Answer) -> None:
    for vectors, pair, by_dot_product in (
        ([[9.0, 9.0], [1.0, 0.0], [0.0, 8.0], [1.0, 0.1]], [1, 3], [0, 2]),
        ([[1.0, 0.0], [-0.6, 0.8], [-0.4, -0.9]], [0, 2], [0, 2]),  # every cosine is negative
    ):
        i, j = sorted(map(int, answer(torch.tensor(vectors))))
        if i == j:
            raise Wrong(f"you matched vector {i} with itself. Put the diagonal below any possible cosine")
        expect([i, j], pair, (by_dot_product, "that pair has the largest dot product. Normalise first"))


def _padding_share(answer: Answer) -> None:
    expect(
        answer([2, 6, 3, 3], 2),
        2 / 9,
        (10 / 24, "you padded every sentence to the longest of all. Each batch has its own longest"),
        (4 / 14, "you divided by the real tokens. Divide by all the slots, padding included"),
        (7 / 9, "that is the share of real tokens"),
        (1 / 6, "you averaged the batches' shares, but a longer batch is more of the work"),
    )
    expect(answer([1, 3, 4], 2), 0.2, (6 / 14, "the last batch may hold fewer sentences than the others"))


def _triplet_accuracy(answer: Answer) -> None:
    anchor = torch.tensor([[1.0, 0.0]] * 4)
    positive = torch.tensor([[1.0, 1.0], [2.0, 0.5], [9.0, 0.0], [1.0, 0.5]])
    negative = torch.tensor([[5.0, 0.0], [4.0, 0.0], [1.0, 1.0], [1.0, 1.0]])
    expect(
        answer(anchor, positive, negative),
        0.75,
        (0.25, "you counted the triplets in which the negative is nearer"),
        (0.5, "use the Euclidean distance, with no margin"),
        (3, "you counted the triplets. Return their share"),
        (75, "return a share from 0 to 1, not a percentage"),
    )


def _hardest_negatives(answer: Answer) -> None:
    u = torch.tensor([[1.0, 0.0], [0.0, 1.0], [1.0, 0.9]])
    v = torch.tensor([[1.0, 0.1], [1.0, 9.0], [0.6, 0.5]])
    expect(
        answer(u, v),
        [2, 2, 0],
        ([0, 1, 2], "those are the right partners. Put the diagonal below any possible cosine"),
        ([1, 2, 1], "those have the largest dot products. Normalise first"),
        ([1, 0, 1], "those are the easiest negatives. The hardest has the highest cosine"),
    )
    opposed = torch.tensor([[1.0, 0.0], [-1.0, 0.0]])
    expect(answer(opposed, opposed), [1, 0], ([0, 1], "a zero on the diagonal still beats a negative cosine"))


def _in_batch_loss(answer: Answer) -> None:
    u, v = torch.tensor([[2.0, 0.0], [0.0, 1.0]]), torch.tensor([[4.0, 3.0], [0.0, 5.0]])
    expect(  # the cosines are [[0.8, 0], [0.6, 1]], so this is the mean of ln(1 + e^-1.6) and ln(1 + e^-0.8)
        answer(u, v, 2.0),
        0.2775,
        (0.555, "you summed over the batch. Take the mean"),
        (0.4421, "the scale is missing"),
        (0.32, "your softmax runs down the columns. Each row of u chooses among the rows of v"),
        (0.0091, "your loss changes when I make a vector longer. Use cosines, not dot products"),
        (-0.2775, "the sign is wrong. A loss falls as the right partner becomes more likely"),
    )


CHECKS: dict[str, Callable[[Answer], None]] = {
    "masked_max": _masked_max,
    "closest_pair": _closest_pair,
    "padding_share": _padding_share,
    "triplet_accuracy": _triplet_accuracy,
    "hardest_negatives": _hardest_negatives,
    "in_batch_loss": _in_batch_loss,
}
