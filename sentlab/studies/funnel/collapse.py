"""Whether a Funnel's last block still says anything about its text."""

import numpy as np
import torch

from lib.engine.device import device_of, evaluating
from lib.funnel.model import Funnel, Inputs


def varying_share(model: Funnel, rows: np.ndarray) -> float:
    """The variance of the last block's states over their mean square. At 0, they are all one vector."""
    with evaluating(model):
        blocks = model.encode(Inputs.whole(torch.tensor(rows, dtype=torch.long, device=device_of(model))))
    states = blocks[-1].states[:, 1:].flatten(0, 1).float()
    return float(states.var(0, correction=0).sum() / states.square().mean(0).sum())
