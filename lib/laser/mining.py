"""Mining translations with a margin (§4.3; Artetxe & Schwenk, ACL 2019).

    score(x, y) = margin(cos(x, y), (m(x) + m(y)) / 2)

m(x) is the mean cosine of x with NN_k(x), its k nearest sentences in the other language. A sentence that is
near to everything has a large m, so it no longer wins everything.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike

from lib.engine.neighbours import Found, both_ways
from lib.errors import InputError

MARGINS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "absolute": lambda cosine, usual: cosine,
    "distance": lambda cosine, usual: cosine - usual,
    "ratio": lambda cosine, usual: cosine / np.maximum(usual, 1e-3),  # a negative would flip the ranking
}
RETRIEVALS = ("forward", "backward", "intersection", "max")


class Neighbours(NamedTuple):
    """NN_k of every sentence: (sentences, k) cosines and indices, for the sources and for the targets."""

    forward: Found
    backward: Found

    @classmethod
    def of_vectors(cls, sources: ArrayLike, targets: ArrayLike, k: int = 4) -> "Neighbours":
        return cls(*both_ways(sources, targets, k))

    @classmethod
    def of_cosines(cls, cosines: ArrayLike, k: int = 4) -> "Neighbours":
        matrix = torch.as_tensor(np.asarray(cosines))
        found = [side.topk(min(k, side.shape[1])) for side in (matrix, matrix.T)]
        return cls(*((best.values.numpy(), best.indices.numpy()) for best in found))


def best_partners(own: Found, other: Found, margin: str) -> tuple[np.ndarray, np.ndarray]:
    """score(x, y) for each x and each y in NN_k(x). Returns the index of every x's best y, and its score."""
    cosines, candidates = own
    usual = (cosines.mean(axis=1, keepdims=True) + other[0].mean(axis=1)[candidates]) / 2
    scores = MARGINS[margin](cosines, usual)
    rows, best = np.arange(len(scores)), scores.argmax(axis=1)
    return candidates[rows, best], scores[rows, best]


def mine(neighbours: Neighbours, margin: str = "ratio", retrieval: str = "max") -> pd.DataFrame:
    """Pairs (source, target, score), best first. Merge repeated sentences beforehand."""
    for value, choices in ((margin, MARGINS), (retrieval, RETRIEVALS)):
        if value not in choices:
            raise InputError(f"Choose one of {', '.join(choices)}, not {value!r}.")
    if not neighbours.forward[0].size:
        raise InputError("Mining needs at least one sentence on each side.")
    targets, ahead = best_partners(neighbours.forward, neighbours.backward, margin)
    sources, back = best_partners(neighbours.backward, neighbours.forward, margin)
    forward = pd.DataFrame({"source": np.arange(len(targets)), "target": targets, "score": ahead})
    backward = pd.DataFrame({"source": sources, "target": np.arange(len(sources)), "score": back})
    pairs = {
        "forward": forward,
        "backward": backward,
        "intersection": forward[sources[targets] == forward["source"]],
        "max": pd.concat([forward, backward]),
    }[retrieval].sort_values("score", ascending=False, kind="stable")
    return (_first_come(pairs) if retrieval == "max" else pairs).reset_index(drop=True)


def _first_come(pairs: pd.DataFrame) -> pd.DataFrame:
    """Accept a pair unless a better one has taken either of its sentences."""
    sources, targets, accepted = set(), set(), []
    for row, (source, target) in enumerate(zip(pairs["source"], pairs["target"], strict=True)):
        if source not in sources and target not in targets:
            sources.add(source)
            targets.add(target)
            accepted.append(row)
    return pairs.iloc[accepted]
