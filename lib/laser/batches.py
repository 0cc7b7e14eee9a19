"""An epoch of batches (§3.2), each into one target language and of about the same number of tokens."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lib.errors import InputError
from lib.laser.vocabulary import Sentences

NLI_PAIRS = 32  # that go with each batch


@dataclass(frozen=True)
class Route:
    """The pairs that translate one language into another, as rows of a `Sentences`."""

    source: str
    target: str
    pairs: np.ndarray  # (n, 2)


class Batch(NamedTuple):
    source: np.ndarray  # (T, B)
    target: np.ndarray  # (T', B)
    language: str  # of the target. The source's is never given to the model.
    inference: tuple[np.ndarray, np.ndarray] | None  # premises then hypotheses, and the labels


@dataclass(frozen=True)
class Schedule(Sequence[Batch]):
    """Reads and pads a batch only when it is asked for, so its arrays may stay on disk."""

    sentences: Sentences
    pairs: np.ndarray  # (n, 2) rows. Batch i has pairs[bounds[i] : bounds[i + 1]].
    bounds: np.ndarray
    languages: list[str]  # each batch's target
    inference: np.ndarray | None = None  # (n, 3): the premise's row, the hypothesis's row, the label
    nli_pairs: int = NLI_PAIRS

    def __len__(self) -> int:
        return len(self.languages)

    def rows(self, index: int) -> np.ndarray:
        return self.pairs[self.bounds[index] : self.bounds[index + 1]]

    def __getitem__(self, index: Any) -> Any:
        language, pairs = self.languages[index], self.rows(index)
        inference = None
        if self.inference is not None:
            rng = np.random.default_rng(index)
            some = self.inference[rng.integers(len(self.inference), size=self.nli_pairs)]
            inference = self.sentences.padded(some[:, :2].T.ravel()), some[:, 2]
        return Batch(
            self.sentences.padded(pairs[:, 0]), self.sentences.padded(pairs[:, 1]), language, inference
        )


def upsampled(sizes: Sequence[int], alpha: float) -> np.ndarray:
    """How many pairs each route supplies: in proportion to size^alpha, and the largest each pair once."""
    counts = np.asarray(sizes, float)
    return np.rint(counts.max() * (counts / counts.max()) ** alpha).astype(int)


def _cut(pairs: np.ndarray, lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Runs of similar length, in which neither side exceeds `tokens` once padded."""
    pairs = pairs[np.argsort(lengths[pairs].max(axis=1), kind="stable")]
    longer, start = lengths[pairs].max(axis=1), 0
    while start < len(pairs):
        widest = np.maximum.accumulate(longer[start : start + tokens])
        count = max(1, int((widest * np.arange(1, len(widest) + 1) <= tokens).sum()))
        yield pairs[start : start + count]
        start += count


def make_schedule(
    sentences: Sentences,
    routes: Sequence[Route],
    tokens: int,
    alpha: float = 0.5,
    mixed: bool = False,
    inference: np.ndarray | None = None,
) -> Schedule:
    """§3.2: the routes alternate, as the training loop shuffles. `mixed` lets sources share a batch."""
    routes = [route for route in routes if len(route.pairs)]
    if not routes:
        raise InputError("There are no sentence pairs to train on.")
    rng, lengths, pools = np.random.default_rng(0), sentences.lengths, defaultdict(list)
    for route, wanted in zip(routes, upsampled([len(r.pairs) for r in routes], alpha), strict=True):
        pairs = np.resize(rng.permutation(route.pairs), (wanted, 2))  # repeats them in turn
        pools[route.target, "" if mixed else route.source].append(pairs)
    plan = [
        (target, pairs)
        for (target, _), parts in pools.items()
        for pairs in _cut(rng.permutation(np.concatenate(parts)), lengths, tokens)
    ]
    languages, parts = zip(*plan, strict=True)
    bounds = np.cumsum([0, *map(len, parts)])
    return Schedule(sentences, np.concatenate(parts), bounds, list(languages), inference)
