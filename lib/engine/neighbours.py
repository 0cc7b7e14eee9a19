"""Exact nearest neighbours, one block of the similarity matrix at a time."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import ArrayLike

from lib.engine.device import pick_device
from lib.engine.fast.linear import dot_products
from lib.engine.measures import DISTANCES, all_against_all
from lib.engine.progress import progress
from lib.errors import InputError

Found = tuple[np.ndarray, np.ndarray]  # cosines and indices, (queries, k), best first


@dataclass(frozen=True)
class Chosen:
    """Some rows of a matrix, which are read only when they are asked for."""

    matrix: np.ndarray
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.matrix.shape[1]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, some: slice | np.ndarray) -> np.ndarray:
        return self.matrix[self.rows[some]]


Matrix = ArrayLike | Chosen
GROUP = 16


def _highest(cosines: torch.Tensor, k: int) -> tuple[torch.Tensor, torch.Tensor]:
    """As `topk`, which is slow on a CPU. The k highest lie in the k groups with the highest maxima."""
    rows, columns = cosines.shape
    if columns % GROUP or columns < 4 * k * GROUP or not cosines.is_cpu:
        return cosines.topk(min(k, columns))
    groups = columns // GROUP
    if cosines.is_contiguous():
        maxima = cosines.view(rows, GROUP, groups).amax(1)
    else:  # a transposed block is read in the order in which it is stored
        maxima = cosines.T.view(GROUP, groups, rows).amax(0).T.contiguous()
    members = (maxima.topk(k).indices[:, :, None] + groups * torch.arange(GROUP)).flatten(1)
    best, where = cosines.gather(1, members).topk(k)
    return best, members.gather(1, where)


class _Best:
    """The k highest cosines so far for each of a block of queries."""

    def __init__(self, queries: int, k: int, device: torch.device) -> None:
        self.k, self.cosines = k, torch.empty((queries, 0), device=device)
        self.where = self.cosines.long()

    def add(self, cosines: torch.Tensor, offset: int) -> None:
        best, where = _highest(cosines, self.k)
        both = torch.cat([self.cosines, best], 1)
        self.cosines, kept = both.topk(min(self.k, both.shape[1]))
        self.where = torch.cat([self.where, where + offset], 1).gather(1, kept)


def _joined(blocks: list[_Best], k: int) -> Found:
    cosines = [np.empty((0, k), np.float32), *(block.cosines.cpu().numpy() for block in blocks)]
    where = [np.empty((0, k), np.int64), *(block.where.cpu().numpy() for block in blocks)]
    return np.concatenate(cosines), np.concatenate(where)


def _search(
    queries: Matrix, corpus: Matrix | None, k: int, block: int, back: bool, measure: str = "cosine"
) -> list[Found]:
    sides = queries, queries if corpus is None else corpus
    left, right = (side if isinstance(side, Chosen) else np.asarray(side) for side in sides)
    if len(left.shape) != 2 or left.shape[1:] != right.shape[1:]:
        raise InputError(f"Expected two matrices of equal width, not shapes {left.shape} and {right.shape}.")
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
    device = pick_device()
    compare = partial(all_against_all, measure=measure) if measure in DISTANCES else dot_products

    def block_of(vectors: np.ndarray | Chosen, index: int) -> torch.Tensor:
        part = np.ascontiguousarray(vectors[index * block : (index + 1) * block], np.float32)
        if len(bad := np.flatnonzero(~np.isfinite(part).all(axis=1))):  # topk would rank NaN first
            raise InputError(f"Vector {index * block + bad[0]} is NaN or infinite, so it can't be searched.")
        tensor = torch.tensor(part, device=device)
        return F.normalize(tensor) if measure == "cosine" else tensor

    widths = max(0, min(k, len(right) - (corpus is None))), min(k, len(left))
    rows, columns = (
        [_Best(min(block, len(side) - start), width, device) for start in range(0, len(side), block)]
        for side, width in zip((left, right), widths, strict=True)
    )
    with progress("searching", len(rows), unit="block") as bar:
        for i, row in enumerate(rows):
            these = block_of(left, i)
            for j, column in enumerate(columns):
                cosines = compare(these, block_of(right, j))
                if corpus is None and i == j:
                    cosines.fill_diagonal_(-torch.inf)
                row.add(cosines, j * block)
                if back:
                    column.add(cosines.T, i * block)
            bar.update()
    return [_joined(rows, widths[0]), *([_joined(columns, widths[1])] if back else [])]


def top_k(
    queries: Matrix, corpus: Matrix | None = None, k: int = 1, block: int = 2_048, *, measure: str = "cosine"
) -> Found:
    """Similarities and indices of each query's k nearest corpus rows, best first.

    Without a corpus, the queries are searched among themselves and none finds itself. Fewer than k
    columns come back if there are fewer candidates. Working memory is about block² numbers.
    """
    return _search(queries, corpus, k, block, back=False, measure=measure)[0]


def both_ways(left: Matrix, right: Matrix, k: int, block: int = 2_048) -> tuple[Found, Found]:
    """`top_k(left, right)` and `top_k(right, left)`, from one pass over the matrix."""
    forward, backward = _search(left, right, k, block, back=True)
    return forward, backward
