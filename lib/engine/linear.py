"""Faster linear layers for fp32 inference on x86 CPUs.

torch's default matrix product re-arranges the weights on every call. oneDNN, which ships inside
torch, can do that once and keep the result for all the batches that follow.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn


def _supported() -> bool:
    return (
        torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and hasattr(torch.ops.mkldnn, "_reorder_linear_weight")
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    )


def _multiply(weight: Tensor, bias: Tensor | None, x: Tensor) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


@contextmanager
def prepacked(model: nn.Module, rows: int) -> Iterator[None]:
    """Inside the block, the model's linear layers use weights laid out for about `rows` rows."""
    layers = [
        layer
        for layer in model.modules()
        if type(layer) is nn.Linear
        and layer.weight.is_cpu
        and layer.weight.dtype == torch.float32
        and "forward" not in vars(layer)
        and _supported()
    ]
    try:
        for layer in layers:
            weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), rows)
            vars(layer)["forward"] = partial(_multiply, weight, layer.bias)
        yield
    finally:
        for layer in layers:
            vars(layer).pop("forward", None)
