"""The bi-encoder: each sentence becomes a vector on its own."""

from collections.abc import Sequence
from os import PathLike

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import PreTrainedModel

from lib.engine.encoder import SentenceEncoder
from lib.engine.packing import Packed, token_states
from lib.engine.text import TextReader
from lib.errors import InputError
from lib.folders.writers import save_encoder
from lib.sbert.pooling import POOLINGS


class Dense(nn.Module):
    """A layer after pooling. Not in the paper, but in some published encoders."""

    def __init__(self, linear: nn.Linear, activation: nn.Module) -> None:
        super().__init__()
        self.linear, self.activation = linear, activation

    def forward(self, vectors: Tensor) -> Tensor:
        return self.activation(self.linear(vectors))


class Normalize(nn.Module):
    def forward(self, vectors: Tensor) -> Tensor:
        return F.normalize(vectors)


class BiEncoder(SentenceEncoder):
    """A backbone, then pooling. Several poolings are joined side by side."""

    def __init__(
        self,
        backbone: PreTrainedModel,
        reader: TextReader,
        pooling: Sequence[str] = ("mean",),
        head: Sequence[nn.Module] = (),
    ) -> None:
        super().__init__(backbone, reader)
        if unknown := [name for name in pooling if name not in POOLINGS]:
            raise InputError(f"Unknown pooling {unknown[0]!r}. Choose from {', '.join(POOLINGS)}.")
        self.pooling, self.head = tuple(pooling), nn.Sequential(*head)
        self.dimension = backbone.config.hidden_size * len(pooling)
        for layer in head:
            if isinstance(layer, Dense):
                self.dimension = layer.linear.out_features

    def states(self, packed: Packed) -> Tensor:
        return token_states(self.backbone, packed).float()

    def rows(self, packed: Packed) -> Tensor:
        states = self.states(packed)  # (N, width)
        pooled = [POOLINGS[name](states, packed.lengths) for name in self.pooling]
        return self.head(torch.cat(pooled, dim=1))  # (B, dimension)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `lib.load` and sentence-transformers both open."""
        save_encoder(self, folder)
