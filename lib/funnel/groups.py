"""A batch of mixed lengths as a few passes, each padded only to its own longest text."""

from collections.abc import Callable

import torch
from torch import Tensor

from lib.funnel.model import Inputs


def cuts(lengths: list[int], price: float) -> list[int]:
    """Where to cut falling `lengths` so that fewest tokens are computed, if a pass costs `price` more."""
    best: list[tuple[float, list[int]]] = [(0, [])]  # for the first so many texts
    for end in range(1, len(lengths) + 1):
        starts = (i for i in range(end) if i == 0 or lengths[i] < lengths[i - 1])
        cost, start = min((best[i][0] + price + lengths[i] * (end - i), i) for i in starts)
        best.append((cost, [*best[start][1], start]))
    return best[-1][1][1:]


def in_groups(function: Callable[[Inputs], Tensor], inputs: Inputs, width: int) -> Tensor:
    """`function(inputs)`, which has a row for each text."""
    # Every pass reads all the weights and pays for Python, which weighs more in a narrow model or on a GPU.
    price = (128 + 2**24 / width**2) * (1 if inputs.ids.is_cpu else 32)
    if inputs.ids.numel() - int(inputs.lengths.sum()) <= price:
        return function(inputs)
    lengths, order = inputs.lengths.sort(descending=True, stable=True)
    rows = []
    for some in order.tensor_split(cuts(lengths.tolist(), price)):
        size = int(inputs.lengths[some[0]])
        rows.append(
            function(Inputs(inputs.ids[some, :size], inputs.segments[some, :size], inputs.lengths[some]))
        )
    return torch.cat(rows).index_select(0, order.argsort())
