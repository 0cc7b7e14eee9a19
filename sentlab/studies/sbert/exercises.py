"""The exercises of notebooks 01 and 02: their inputs, and the usual mistakes."""

import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from sentlab.lesson.exercises import Arguments, Exercise, clear_winner, decimals, solutions

solved = solutions("01_sbert_embeddings", "02_sbert_objectives")


def _batches(rng: Generator, count: int, rows: int) -> Arguments:
    width = int(rng.integers(2, 3 + rows // 2))
    return tuple(torch.tensor(decimals(rng, rows, width), dtype=torch.float32) for _ in range(count))


def _padded_states(rng: Generator, size: int) -> Arguments:
    sentences, tokens, width = rng.integers(1, size + 1, 3).clip(max=5)
    lengths = torch.tensor(rng.integers(1, tokens + 1, (sentences, 1)))
    states = torch.tensor(decimals(rng, sentences, tokens, width), dtype=torch.float32)
    return states, (torch.arange(tokens) < lengths).long()


def _cosines(u: Tensor, v: Tensor) -> Tensor:
    return F.normalize(u) @ F.normalize(v).T


def _best_cell(scores: Tensor) -> tuple[int, int]:
    return divmod(int(scores.argmax()), len(scores))


def _one_closest_pair(vectors: Tensor) -> bool:
    above_diagonal = torch.ones(len(vectors), len(vectors)).triu(1).bool()
    return clear_winner([-1, *_cosines(vectors, vectors)[above_diagonal].tolist()])  # -1 may mask the rest


def _either_order(pair: list[int]) -> list[int] | str:
    i, j = sorted(pair)
    return "itself" if i == j else [i, j]  # rounding decides which cell of the diagonal is highest


def _mean_of_shares(lengths: list[int], batch_size: int) -> float:
    starts = range(0, len(lengths), batch_size)
    return sum(solved.padding_share(lengths[at : at + batch_size], batch_size) for at in starts) / len(starts)


def _with_full_last_batch(lengths: list[int], batch_size: int) -> float:
    slots = sum(max(lengths[at : at + batch_size]) * batch_size for at in range(0, len(lengths), batch_size))
    return 1 - sum(lengths) / slots


def _lead(anchor: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    return (anchor - negative).norm(dim=1) - (anchor - positive).norm(dim=1)


def _row_loss(logits: Tensor) -> Tensor:
    return F.cross_entropy(logits, torch.arange(len(logits)))


EXERCISES = [
    Exercise(
        solved.masked_max,
        _padded_states,
        edges=[(torch.tensor([[[-500.0], [500.0]]]), torch.tensor([[1, 0]]))],
        mistakes={
            "the padding takes part in your maximum": lambda states, mask: states.amax(1),
            "you set the padding to zero, and a zero beats every negative number": (
                lambda states, mask: (states * mask[..., None]).amax(1)
            ),
            "torch's max returns the values and their indices. Return only the values": (
                lambda states, mask: states.masked_fill(mask[..., None] == 0, -torch.inf).max(1)
            ),
        },
    ),
    Exercise(
        solved.closest_pair,
        lambda rng, size: _batches(rng, 1, size + 1),
        edges=[
            (torch.tensor([[1.0, 0], [-3, 4], [-2, -5]]),),  # every cosine is negative
            (torch.tensor([[1.0, 0], [2, 1], [3, 0]]),),  # a cosine of 1 lies off the diagonal
        ],
        fair=_one_closest_pair,
        tidy=_either_order,
        mistakes={
            "you matched a vector with itself. Put the diagonal below any possible cosine": lambda x: (0, 0),
            "a zero on the diagonal still beats a negative cosine": (
                lambda x: _best_cell(_cosines(x, x).fill_diagonal_(0))
            ),
            "that pair has the largest dot product. Normalise first": (
                lambda x: _best_cell((x @ x.T).fill_diagonal_(-torch.inf))
            ),
            "that pair is the nearest by Euclidean distance. Use the cosine, which ignores lengths": (
                lambda x: _best_cell(-torch.cdist(x, x).fill_diagonal_(torch.inf))
            ),
        },
    ),
    Exercise(
        solved.padding_share,
        lambda rng, size: (rng.integers(1, 10, size + 1).tolist(), int(rng.integers(1, size + 3))),
        mistakes={
            "you padded every sentence to the longest of all. Each batch has its own longest": (
                lambda lengths, size: solved.padding_share(lengths, len(lengths))
            ),
            "you divided by the real tokens. Divide by all the slots, padding included": (
                lambda *given: 1 / (1 - solved.padding_share(*given)) - 1
            ),
            "that is the share of real tokens": lambda *given: 1 - solved.padding_share(*given),
            "you sorted the sentences. Take them in the order given": (
                lambda lengths, size: solved.padding_share(sorted(lengths), size)
            ),
            "you averaged the batches' shares, but a longer batch is more of the work": _mean_of_shares,
            "the last batch may hold fewer sentences than the others": _with_full_last_batch,
        },
    ),
    Exercise(
        solved.triplet_accuracy,
        lambda rng, size: _batches(rng, 3, size),
        edges=[(torch.tensor([[1.0, 0]]), torch.tensor([[2.0, 1]]), torch.tensor([[2.0, 1]]))],
        fair=lambda *triplets: _lead(*triplets).abs().min() > 1e-3,
        mistakes={
            "you counted the triplets in which the negative is nearer": (
                lambda *triplets: (_lead(*triplets) < 0).float().mean()
            ),
            "in a tie, the positive is not nearer": lambda *triplets: (_lead(*triplets) >= 0).float().mean(),
            "the margin belongs to the loss. Here any lead counts": (
                lambda *triplets: (_lead(*triplets) > 1).float().mean()
            ),
            "you compared cosines. Use the Euclidean distance": (
                lambda a, p, n: (F.cosine_similarity(a, p) > F.cosine_similarity(a, n)).float().mean()
            ),
            "you counted the triplets. Return their share": lambda *triplets: (_lead(*triplets) > 0).sum(),
            "return a share from 0 to 1, not a percentage": (
                lambda *triplets: 100 * solved.triplet_accuracy(*triplets).double()
            ),
        },
    ),
    Exercise(
        solved.hardest_negatives,
        lambda rng, size: _batches(rng, 2, size + 1),
        fair=lambda u, v: clear_winner(_cosines(u, v).fill_diagonal_(-1).numpy()),
        mistakes={
            "you searched along the wrong axis. Each row of u chooses among the rows of v": (
                lambda u, v: solved.hardest_negatives(v, u)
            ),
            "a row may choose its right partner. Put the diagonal below any possible cosine": (
                lambda u, v: _cosines(u, v).argmax(1)
            ),
            "a zero on the diagonal still beats a negative cosine": (
                lambda u, v: _cosines(u, v).fill_diagonal_(0).argmax(1)
            ),
            "those have the largest dot products. Normalise first": (
                lambda u, v: (u @ v.T).fill_diagonal_(-torch.inf).argmax(1)
            ),
            "those are the easiest negatives. The hardest has the highest cosine": (
                lambda u, v: solved.hardest_negatives(-u, v)
            ),
        },
    ),
    Exercise(
        solved.in_batch_loss,
        lambda rng, size: (*_batches(rng, 2, size + 1), float(rng.choice([2, 5, 20]))),
        mistakes={
            "you summed over the batch. Take the mean": (
                lambda u, v, scale: len(u) * solved.in_batch_loss(u, v, scale)
            ),
            "the scale is missing": lambda u, v, scale: solved.in_batch_loss(u, v, 1),
            "the scale multiplies the cosines. It is not a temperature": (
                lambda u, v, scale: solved.in_batch_loss(u, v, 1 / scale)
            ),
            "your softmax runs down the columns. Each row of u chooses among the rows of v": (
                lambda u, v, scale: solved.in_batch_loss(v, u, scale)
            ),
            "use cosines, not dot products": lambda u, v, scale: _row_loss(scale * u @ v.T),
            "the sign is wrong. A loss falls as the right partner becomes more likely": (
                lambda *given: -solved.in_batch_loss(*given)
            ),
        },
    ),
]
