"""Exact nearest neighbours by cosine, one block of the similarity matrix at a time."""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import ArrayLike

from lib.engine.device import pick_device
from lib.errors import InputError


def top_k(
    queries: ArrayLike, corpus: ArrayLike | None = None, k: int = 1, block: int = 2_048
) -> tuple[np.ndarray, np.ndarray]:
    """Cosines and indices of each query's k nearest corpus rows, best first.

    Without a corpus, the queries are searched among themselves and none finds itself. Fewer than k
    columns come back if there are fewer candidates. Working memory is about block² numbers.
    """
    left = np.asarray(queries)
    right = left if corpus is None else np.asarray(corpus)
    if left.ndim != 2 or right.ndim != 2 or left.shape[1] != right.shape[1]:
        raise InputError(f"Expected two matrices of equal width, not shapes {left.shape} and {right.shape}.")
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
    k = max(0, min(k, len(right) - (corpus is None)))
    device = pick_device()

    def unit_block(vectors: np.ndarray, start: int) -> torch.Tensor:
        return F.normalize(
            torch.tensor(np.ascontiguousarray(vectors[start : start + block], np.float32), device=device)
        )

    scores, indices = np.empty((len(left), k), np.float32), np.empty((len(left), k), np.int64)
    for row in range(0, len(left), block):
        these = unit_block(left, row)
        best = these.new_empty((len(these), 0))
        where = best.long()
        for column in range(0, len(right), block):
            cosines = these @ unit_block(right, column).T
            if corpus is None and row == column:
                cosines.fill_diagonal_(-torch.inf)
            found = cosines.topk(min(k, cosines.shape[1]))
            best, where = torch.cat([best, found.values], 1), torch.cat([where, found.indices + column], 1)
            best, kept = best.topk(min(k, best.shape[1]))
            where = where.gather(1, kept)
        scores[row : row + block], indices[row : row + block] = best.cpu().numpy(), where.cpu().numpy()
    return scores, indices
