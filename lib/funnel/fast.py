"""`Layer` again, arranged for `torch.compile`. It is no part of the paper, and gives the same numbers.

A narrow layer spends most of its time between small kernels. We compile one layer and not the model, so
that the layouts of an ablation share a few graphs, each of which takes a quarter of a minute to build.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.fast.pointwise import CUBIC, SLOPE
from lib.funnel.attention import Layer, Relation

SHAPES = 64  # so many are compiled, and any further one runs as it is
Weights = dict[str, Tensor]


def _layer(
    w: Weights, eps: float, queries: Tensor, keys: Tensor, padding: Tensor, *relative: Tensor
) -> tuple[Tensor, Tensor]:
    """The heads come first in every shape, so that no product needs a transposed copy."""
    (texts, _, width), (heads, _, d) = queries.shape, w["content_bias"].shape
    scale = d**-0.5

    def project(states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        rows = states.reshape(1, -1, width).expand(heads, -1, -1)
        return rows @ weight.view(heads, d, width).mT + bias.view(heads, 1, d)  # (heads, B × T, d)

    def linear(name: str, states: Tensor) -> Tensor:
        return states @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(name: str, states: Tensor) -> Tensor:
        return F.layer_norm(states, (width,), w[f"{name}.weight"], w[f"{name}.bias"], eps)

    q = scale * project(queries, w["q.weight"], w["content_bias"])
    k, v = (project(keys, w[f"{x}.weight"], w[f"{x}.bias"]).view(heads, texts, -1, d) for x in "kv")
    scores = q.view(heads, texts, -1, d) @ k.mT + padding
    if relative:  # within one text the segment's term is the same at every distance, so one table has both
        table, rows = relative
        r = F.linear(table, w["relative.distance.weight"]).view(-1, heads, d).permute(1, 2, 0)
        same = w["relative.segment"][:, :, 1:]
        fixed = (w["relative.u"] - w["content_bias"]) @ r
        fixed = fixed + (w["relative.segment_bias"] - w["content_bias"]) @ same
        terms = q @ F.pad(r + same, (0, 1)) + scale * F.pad(fixed, (0, 1))  # the last column is for [CLS]
        scores = scores + terms.view(*scores.shape[:3], -1).gather(3, rows.expand_as(scores))
    attention = scores.softmax(dim=3)
    mixed = (attention @ v).permute(1, 2, 0, 3).flatten(2)
    states = norm("norm_1", queries + linear("out", mixed))
    inner = linear("expand", states)
    inner = inner * torch.sigmoid(SLOPE * inner * (1 + CUBIC * inner * inner))  # GELU's tanh form
    return norm("norm_2", states + linear("shrink", inner)), attention.detach()


@cache
def _kernel() -> Callable[..., tuple[Tensor, Tensor]]:
    if not shutil.which(os.environ.get("CXX", "g++")):
        return _layer
    return torch.compile(
        _layer, dynamic=False, options={"cpp_wrapper": True, "compile_threads": 1, "size_asserts": False}
    )


def _rows(relation: Relation) -> Tensor:
    """(B or 1, queries, keys): each pair's row of the table. [CLS] gets the one after its last."""
    rows = relation.distance[:, 0].clone()
    if relation.layout.separate_cls:
        rows[:, 0] = rows[:, :, 0] = len(relation.table)
    return rows


def _forward(
    layer: Layer, weights: Weights, queries: Tensor, keys: Tensor, relation: Relation, watch: bool = False
) -> tuple[Tensor, Tensor | None]:
    layout = relation.layout
    if not (layer.training and queries.is_cpu) or layout.dropout or layout.gelu != "tanh":
        return Layer.forward(layer, queries, keys, relation, watch)
    relative = (relation.table, _rows(relation)) if layer.relative else ()
    keys = keys.view_as(keys)  # another object than the queries, or that case would need a graph of its own
    states, attention = _kernel()(weights, layout.eps, queries, keys, relation.padding[:, 0], *relative)
    return states, attention.transpose(0, 1) if watch else None


@contextmanager
def compiled(model: nn.Module) -> Iterator[None]:
    """Inside the block, training on a CPU takes the fast path. It is for single texts of one length."""
    layers = [layer for layer in model.modules() if type(layer) is Layer]
    for layer in layers:
        vars(layer)["forward"] = partial(_forward, layer, dict(layer.named_parameters()))
    try:
        # A compiler may lack Python's headers.
        with torch._dynamo.config.patch(suppress_errors=True, recompile_limit=SHAPES):
            yield
    finally:
        for layer in layers:
            del vars(layer)["forward"]
