"""Silver data: pairs that a cross-encoder has labelled."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from lib.augsbert.samplers import Sampler

CHUNK = 2_000  # pairs for each call of `score`, so an interrupted run that caches them loses few


class Teacher:
    """Remembers its scores: a pair costs one pass, however often and in whichever order it is asked for."""

    def __init__(self, score: Callable[[pd.DataFrame], np.ndarray]) -> None:
        self.score = score
        self.known: dict[frozenset[str], float] = {}

    def label(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The pairs with the teacher's scores. Labels that they came with are never read."""
        texts = pairs[["text_a", "text_b"]].reset_index(drop=True)
        keys = [frozenset(pair) for pair in texts.itertuples(index=False)]
        new = list({key: row for row, key in enumerate(keys) if key not in self.known}.values())
        for start in range(0, len(new), CHUNK):
            rows = new[start : start + CHUNK]
            scores = self.score(texts.iloc[rows])
            self.known |= {keys[row]: float(score) for row, score in zip(rows, scores, strict=True)}
        return texts.assign(label=np.array([self.known[key] for key in keys], float))


def silver_pairs(sampler: Sampler, gold: pd.DataFrame, teacher: Teacher) -> tuple[pd.DataFrame, int]:
    """The in-domain silver set: sample new pairs of gold's sentences, label them, and thin them out.

    Returns the pairs that were kept, with the columns text_a, text_b and label, and the number of pairs
    that the teacher scored, which is what they cost.
    """
    scored = teacher.label(sampler.pairs(gold))
    if scored.empty:
        return scored, 0
    kept = sampler.keep(scored, gold).reset_index(drop=True)
    if kept.empty:
        warnings.warn(f"None of {len(scored)} pairs scored like gold's, so none was kept.", stacklevel=2)
    return kept, len(scored)
