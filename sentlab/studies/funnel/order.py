"""A synthetic task that needs nothing but word order: of two marked tokens, which comes first?"""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.device import device_of, evaluating
from lib.engine.training import Objective
from lib.funnel.model import Funnel, Inputs

CLS, A, B, FILLER, VOCABULARY = 1, 2, 3, 4, 5


def order_rows(count: int, length: int, widest: int, seed: int) -> np.ndarray:
    """Filler after [CLS], with one A and one B from 1 to `widest` places apart."""
    rng, every = np.random.default_rng(seed), np.arange(count)
    rows, gaps = np.full((count, length), FILLER), rng.integers(1, widest + 1, count)
    first, marks = rng.integers(1, length - gaps), rng.choice([A, B], count)
    rows[:, 0], rows[every, first], rows[every, first + gaps] = CLS, marks, A + B - marks
    return rows


def gaps(rows: np.ndarray) -> np.ndarray:
    """B's place less A's."""
    return (rows == B).argmax(axis=1) - (rows == A).argmax(axis=1)


class WhichFirst(Objective):
    def __init__(self, model: Funnel) -> None:
        super().__init__()
        self.model, self.head = model, nn.Linear(model.layout.width, 1)

    def _logits(self, rows: np.ndarray) -> Tensor:
        return self.head(self.model(Inputs.whole(torch.from_numpy(rows).to(device_of(self)))))[:, 0]

    def forward(self, batch: Sequence[np.ndarray]) -> Tensor:
        logits = self._logits(rows := np.stack(batch)).float()
        return F.binary_cross_entropy_with_logits(logits, logits.new_tensor(gaps(rows) > 0))

    def hits(self, rows: np.ndarray) -> np.ndarray:
        with evaluating(self):
            return (self._logits(rows) > 0).cpu().numpy() == (gaps(rows) > 0)
