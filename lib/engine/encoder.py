"""What every model that `lib.load` opens can do."""

from collections.abc import Iterable
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from lib.engine.model import TextModel
from lib.engine.text import as_pairs, as_texts
from lib.errors import InputError


class SentenceEncoder(TextModel):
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
        raise NotImplementedError


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
