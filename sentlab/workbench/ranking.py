"""The student's loss. It is not the papers', which pull each cosine onto its label."""

import torch.nn.functional as F
from torch import Tensor

from lib.sbert.objectives import Batch, Siamese, labels_of

SHARPNESS = 20


class Ranking(Siamese):
    """Of any two pairs in a batch, the one with the higher label should have the higher cosine.

    A ready-made encoder rightly puts two questions on one subject near each other, though their label
    is "not a duplicate". Pulling that cosine to 0 would undo what it knows. This asks only for the order.
    """

    def forward(self, batch: Batch) -> Tensor:
        u, v = self.embed(batch)
        cosines = F.cosine_similarity(u, v)
        labels = labels_of(batch, cosines.device)
        weights = (labels[:, None] - labels).relu()  # how far pair i should lie above pair j
        losses = F.softplus(SHARPNESS * (cosines - cosines[:, None]))
        return (weights * losses).sum() / weights.sum().clamp(min=1e-6)
