"""Two measures of whether a Funnel's last block still says anything about its text."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lib.engine.device import device_of, evaluating
from lib.funnel.model import Funnel, Inputs


def varying_share(model: Funnel, rows: np.ndarray) -> float:
    """The variance of the last block's states over their mean square. At 0, they are all one vector."""
    with evaluating(model):
        blocks = model.encode(Inputs.whole(torch.tensor(rows, dtype=torch.long, device=device_of(model))))
    states = blocks[-1].states[:, 1:].flatten(0, 1).float()
    return float(states.var(0, correction=0).sum() / states.square().mean(0).sum())


@contextmanager
def silenced(model: Funnel) -> Iterator[None]:
    """Inside the block, the encoder's last layer gives every token of a batch their mean state."""

    def flatten(_: Any, __: Any, output: tuple[Tensor, Any]) -> tuple[Tensor, Any]:
        return output[0].mean(dim=(0, 1)).expand_as(output[0]), output[1]

    with [*model.blocks[-1].children()][-1].register_forward_hook(flatten):
        yield
