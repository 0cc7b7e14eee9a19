"""Attention under dropout on a CPU, where torch has no fused kernel and its plain one copies much."""

import torch
from torch import Tensor

from lib.engine.fast.pointwise import dropout_mask


@torch.autocast("cpu", enabled=False)  # products this small gain nothing from bf16
def attention_with_dropout(
    q: Tensor, k: Tensor, v: Tensor, runs: list[tuple[int, int]], p: float, scale: float | None
) -> Tensor:
    """(N, heads, d) in and out. `runs` has the length and count of each run of equally long sentences."""
    _, heads, d = q.shape
    sizes, scores = [n * count for n, count in runs], [heads * n * n * count for n, count in runs]
    parts = (x.split(sizes) for x in (q.float() * (scale or d**-0.5), k.float(), v.float()))
    outputs = []
    for (n, count), mask, *run in zip(runs, dropout_mask(sum(scores), p).split(scores), *parts, strict=True):
        queries, keys, values = (x.view(count, n, heads, d).transpose(1, 2).reshape(-1, n, d) for x in run)
        weights = torch.bmm(queries, keys.mT).softmax(dim=2) * mask.view(-1, n, n)
        outputs.append(torch.bmm(weights, values).view(count, heads, n, d).transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs).to(q.dtype)
