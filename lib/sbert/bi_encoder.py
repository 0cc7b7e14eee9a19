"""The bi-encoder: each sentence becomes a vector on its own."""

from collections.abc import Iterable, Sequence
from os import PathLike

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import ArrayLike
from torch import Tensor, nn
from transformers import PreTrainedModel

from lib.engine.model import TextModel
from lib.engine.packing import Packed, token_states
from lib.engine.text import TextReader, as_pairs, as_texts
from lib.errors import InputError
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


class BiEncoder(TextModel):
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

    def rows(self, packed: Packed) -> Tensor:
        states = token_states(self.backbone, packed).float()  # (N, width)
        pooled = [POOLINGS[name](states, packed.lengths) for name in self.pooling]
        return self.head(torch.cat(pooled, dim=1))  # (B, dimension)

    def encode(self, texts: str | Iterable[str], *, mixed_precision: bool = False) -> np.ndarray:
        """A float32 row for each text, in order. A bare str gives one vector."""
        vectors = self.infer(as_texts(texts), mixed_precision)
        return vectors[0] if isinstance(texts, str) else vectors

    @staticmethod
    def similarity(a: ArrayLike, b: ArrayLike) -> np.ndarray:
        """The cosine of every vector in `a` with every vector in `b`."""
        left, right = (np.atleast_2d(np.asarray(vectors)) for vectors in (a, b))
        if left.dtype.kind not in "fiu" or right.dtype.kind not in "fiu":
            raise InputError("similarity takes vectors, not texts: call encode first.")
        if left.ndim != 2 or left.shape[1:] != right.shape[1:]:
            raise InputError(f"Expected vectors of equal width, not shapes {left.shape} and {right.shape}.")
        return _unit(left) @ _unit(right).T

    def score(
        self, texts_a: Iterable[str], texts_b: Iterable[str], *, mixed_precision: bool = False
    ) -> np.ndarray:
        """The cosine of each pair (texts_a[i], texts_b[i])."""
        texts = [text for pair in as_pairs(texts_a, texts_b) for text in pair]
        vectors = _unit(self.infer(texts, mixed_precision))
        return (vectors[0::2] * vectors[1::2]).sum(axis=1)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `lib.load` and sentence-transformers both open."""
        from lib.sbert.folder import save_encoder

        save_encoder(self, folder)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
