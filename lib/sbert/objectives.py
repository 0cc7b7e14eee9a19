"""The paper's three objectives (§3), and the cross-encoder's.

An example is a tuple: (a, b, label) for pairs, (anchor, positive, negative) for triplets. All the
texts of a batch go through the one shared encoder in a single pass.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.device import device_of, seeded
from lib.engine.encoder import SentenceEncoder
from lib.engine.training import Objective
from lib.errors import InputError
from lib.sbert.cross_encoder import CrossEncoder

Batch = Sequence[tuple[Any, ...]]

Features = Callable[[Tensor, Tensor], list[Tensor]]  # from u and v to the parts that the classifier reads

# The seven rows of Table 6 (§6).
FEATURES: dict[str, Features] = {
    "u, v": lambda u, v: [u, v],
    "|u-v|": lambda u, v: [(u - v).abs()],
    "u*v": lambda u, v: [u * v],
    "|u-v|, u*v": lambda u, v: [(u - v).abs(), u * v],
    "u, v, u*v": lambda u, v: [u, v, u * v],
    "u, v, |u-v|": lambda u, v: [u, v, (u - v).abs()],
    "u, v, |u-v|, u*v": lambda u, v: [u, v, (u - v).abs(), u * v],
}


class Siamese(Objective):
    """§3: every text of an example goes through the same encoder. A subclass adds the loss as `forward`."""

    texts_per_example = 2

    def __init__(self, encoder: SentenceEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def _texts(self, batch: Batch) -> list[str]:
        return [example[column] for column in range(self.texts_per_example) for example in batch]

    def embed(self, batch: Batch) -> tuple[Tensor, ...]:
        """A (B, n) matrix for each column of texts: u and v, or a triplet's three."""
        return self.encoder(self._texts(batch)).chunk(self.texts_per_example)

    def learning(self, examples: Batch) -> AbstractContextManager[None]:
        return self.encoder.learning(self._texts(examples))


def labels_of(batch: Batch, device: torch.device, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.tensor([example[2] for example in batch], dtype=dtype, device=device)


class Classification(Siamese):
    """§3: cross-entropy of softmax(W [u; v; |u-v|]), where W maps 3n numbers to k classes.

    W is thrown away after training. `features` is one of `FEATURES` by name, or a function like those.
    """

    def __init__(
        self,
        encoder: SentenceEncoder,
        features: str | Features = "u, v, |u-v|",
        classes: int = 3,
        seed: int = 0,
    ) -> None:
        super().__init__(encoder)
        if isinstance(features, str) and features not in FEATURES:
            raise InputError(f"Unknown features {features!r}. Choose from {tuple(FEATURES)}.")
        self.features = FEATURES[features] if isinstance(features, str) else features
        one = torch.ones(1, encoder.dimension)
        with seeded(seed):
            self.classifier = nn.Linear(torch.cat(self.features(one, one), dim=1).shape[1], classes)
        self.classifier.to(device_of(encoder))

    def new_weights(self) -> Iterator[nn.Parameter]:
        return self.classifier.parameters()

    def forward(self, batch: Batch) -> Tensor:
        u, v = self.embed(batch)  # (B, n) each
        logits = self.classifier(torch.cat(self.features(u, v), dim=1))  # (B, k)
        return F.cross_entropy(logits, labels_of(batch, u.device, torch.long))


class Regression(Siamese):
    """§3: mean squared error between cos(u, v) and a score from 0 to 1."""

    def forward(self, batch: Batch) -> Tensor:
        u, v = self.embed(batch)  # (B, n) each
        return F.mse_loss(F.cosine_similarity(u, v), labels_of(batch, u.device))


class Triplet(Siamese):
    """§3: max(‖a - p‖ - ‖a - n‖ + ε, 0), for anchor, positive and negative. ε is the `margin`."""

    texts_per_example = 3

    def __init__(self, encoder: SentenceEncoder, margin: float = 1.0) -> None:
        super().__init__(encoder)
        self.margin = margin

    def forward(self, batch: Batch) -> Tensor:
        a, p, n = self.embed(batch)  # a row for each triplet
        return F.relu(F.pairwise_distance(a, p) - F.pairwise_distance(a, n) + self.margin).mean()


class PairScoring(Objective):
    """The cross-encoder's loss: binary cross-entropy against a soft label from 0 to 1."""

    def __init__(self, encoder: CrossEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def learning(self, examples: Batch) -> AbstractContextManager[None]:
        return self.encoder.learning([(a, b) for a, b, _ in examples])

    def new_weights(self) -> Iterator[nn.Parameter]:
        return (weight for name, weight in self.encoder.backbone.named_parameters() if "classifier" in name)

    def forward(self, batch: Batch) -> Tensor:
        logits = self.encoder([(a, b) for a, b, _ in batch])[:, 0]  # (B,)
        return F.binary_cross_entropy_with_logits(logits, labels_of(batch, logits.device))
