"""What every model that `lib.load` opens can do."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike

from lib.engine.measures import all_against_all, row_by_row
from lib.engine.model import TextModel
from lib.engine.text import as_pairs, as_texts
from lib.errors import InputError

DOCUMENT_PROMPTS = ("document", "passage", "corpus")  # the names that folders give it


@dataclass(frozen=True)
class Usage:
    """How a model's authors want it used: what to put before a text, and how to compare two vectors."""

    prompts: dict[str, str] = field(default_factory=dict)
    default_prompt: str | None = None  # a name among `prompts`
    pool_prompt: bool = True
    measure: str = "cosine"


class SentenceEncoder(TextModel):
    usage = Usage()

    def adopt(self, usage: Usage) -> None:
        self.usage = usage
        self.reader.trust(usage.prompts.values())
        # `similarity` can be called on the class too, so it is no method.
        self.similarity = partial(SentenceEncoder.similarity, measure=usage.measure)  # type: ignore[method-assign]

    def search_prompts(self) -> tuple[str, str]:
        """For a query and for a document. A model that names neither uses its default for both."""
        prompts = self.usage.prompts
        query = prompts.get("query", "")
        document = next(filter(None, map(prompts.get, DOCUMENT_PROMPTS)), "")
        if not (query or document):
            return self.reader.prefix, self.reader.prefix
        if not self.usage.pool_prompt:
            raise InputError("This model's pooling leaves out its prompts, which is not supported.")
        return query, document

    def set_prompts(self, query: str | None, document: str | None) -> None:
        """Replace the model's own prompts for searching. None keeps one, and "" removes it."""
        if query is None or document is None:
            own_query, own_document = self.search_prompts()
            query = own_query if query is None else query
            document = own_document if document is None else document
        query, document = as_texts([query, document])
        prompts = self.usage.prompts | {"query": query, "document": document}
        prompts |= {name: document for name in DOCUMENT_PROMPTS if name in prompts}
        default = self.usage.default_prompt
        if not (query or document):  # or the default prompt would stand in for both
            default, self.reader.prefix = None, ""
        elif default:
            self.reader.prefix = prompts[default]
        self.adopt(replace(self.usage, prompts=prompts, default_prompt=default))

    def with_prompt(self, prompt: str) -> Self:
        """The same weights, with this in place of the default prompt."""
        if prompt == self.reader.prefix:
            return self
        view = copy(self)
        view.reader = copy(self.reader)
        view.reader.prefix = prompt
        return view

    def for_queries(self) -> Self:
        return self.with_prompt(self.search_prompts()[0])

    def for_documents(self) -> Self:
        return self.with_prompt(self.search_prompts()[1])

    def encode(self, texts: str | Iterable[str], *, mixed_precision: bool = False) -> np.ndarray:
        """A float32 row for each text, in order. A bare str gives one vector."""
        items = as_texts(texts)
        vectors = self.infer(items, mixed_precision)
        if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
            raise InputError(
                f"The model is damaged: its vector for {items[bad[0]]!r:.60} is NaN or infinite."
            )
        return vectors[0] if isinstance(texts, str) else vectors

    @staticmethod
    def similarity(a: ArrayLike, b: ArrayLike, *, measure: str = "cosine") -> np.ndarray:
        """Every vector in `a` against every vector in `b`: their cosine, unless the model names another."""
        left, right = (np.atleast_2d(_array(vectors)) for vectors in (a, b))
        if left.dtype.kind not in "fiu" or right.dtype.kind not in "fiu":
            raise InputError("similarity takes vectors, not texts: call encode first.")
        if left.ndim != 2 or left.shape[1:] != right.shape[1:]:
            raise InputError(f"Expected vectors of equal width, not shapes {left.shape} and {right.shape}.")
        if measure == "cosine":
            return _unit(left) @ _unit(right).T
        return all_against_all(_tensor(left), _tensor(right), measure).numpy()

    def score(
        self, texts_a: Iterable[str], texts_b: Iterable[str], *, mixed_precision: bool = False
    ) -> np.ndarray:
        """The similarity of each pair, with texts_a[i] as the query and texts_b[i] as the document."""
        query, document = self.search_prompts()
        texts = [text for a, b in as_pairs(texts_a, texts_b) for text in (query + a, document + b)]
        vectors = self.with_prompt("").encode(texts, mixed_precision=mixed_precision)
        if self.usage.measure == "cosine":
            vectors = _unit(vectors)
            return (vectors[0::2] * vectors[1::2]).sum(axis=1)
        return row_by_row(_tensor(vectors[0::2]), _tensor(vectors[1::2]), self.usage.measure).numpy()

    def save(self, folder: str | PathLike[str]) -> None:
        raise NotImplementedError


def _array(vectors: ArrayLike) -> np.ndarray:
    """NumPy has no bf16, and reads no tensor that is on a GPU or has a gradient."""
    if isinstance(vectors, list | tuple) and vectors and isinstance(vectors[0], torch.Tensor):
        return np.asarray([_array(vector) for vector in vectors])
    if isinstance(vectors, torch.Tensor):
        return vectors.detach().float().cpu().numpy()
    array = np.asarray(vectors)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array  # as JAX and ONNX give it


def _tensor(vectors: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.array(vectors, np.float32))


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
