"""Scoring pairs and triplets, with a model or with the word-level baseline."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
import pandas as pd
import regex
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfVectorizer

from lib.errors import InputError

OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Common}]]", regex.VERSION1)
STRAY = 0.02  # up to this share of texts in other scripts is a foreign name here and there


class Scorer(Protocol):
    def score(
        self, texts_a: Iterable[str], texts_b: Iterable[str], *, mixed_precision: bool = ...
    ) -> np.ndarray: ...


class Encoder(Protocol):
    def encode(self, texts: str | Iterable[str], *, mixed_precision: bool = ...) -> np.ndarray: ...


def spearman(predicted: ArrayLike, gold: ArrayLike) -> float:
    """Spearman's ρ × 100, as one correlation over all the pairs. Constant predictions score 0."""
    x, y = rankdata(predicted), rankdata(gold)
    if len(x) != len(y) or np.isnan(x).any() or np.isnan(y).any():
        raise InputError("A correlation needs one prediction for each label, and no missing values.")
    if len(y) == 0 or np.ptp(y) == 0:
        raise InputError("All the labels are equal, so there is no ranking to compare with.")
    return 100 * float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) else 0.0


def predict(model: Scorer, pairs: pd.DataFrame) -> np.ndarray:
    """The model's score for each row of (text_a, text_b), in the precision that training uses."""
    return model.score(pairs["text_a"], pairs["text_b"], mixed_precision=True)


def sts_score(model: Scorer, pairs: pd.DataFrame) -> float:
    return spearman(predict(model, pairs), pairs["label"])


def tfidf_cosines(pairs: pd.DataFrame) -> np.ndarray:
    """The cheap baseline: shared words, weighted by how rare they are among these texts."""
    texts = [*pairs["text_a"], *pairs["text_b"]]
    distinct = list(dict.fromkeys(texts))
    # \w+ finds the words of the Latin script, but takes a whole Chinese clause for one, and cuts up Hindi's.
    if sum(bool(OTHER_SCRIPT.search(text)) for text in distinct) > STRAY * len(distinct):
        from lib.augsbert.terms import terms  # its package loads torch, which reading scores must not need

        counter = TfidfVectorizer(analyzer=terms)
    else:
        counter = TfidfVectorizer(token_pattern=r"\w+")
    if not any(map(counter.build_analyzer(), distinct)):
        return np.zeros(len(pairs))
    vectors = counter.fit(distinct).transform(texts)
    return np.asarray(vectors[: len(pairs)].multiply(vectors[len(pairs) :]).sum(axis=1)).ravel()


def triplet_hits(encoder: Encoder, triplets: pd.DataFrame) -> np.ndarray:
    """For each triplet: is the positive nearer to the anchor than the negative, in Euclidean distance?"""
    texts = [*triplets["anchor"], *triplets["positive"], *triplets["negative"]]
    a, p, n = np.split(encoder.encode(texts, mixed_precision=True), 3)
    return np.linalg.norm(a - p, axis=1) < np.linalg.norm(a - n, axis=1)


def tfidf_triplet_hits(triplets: pd.DataFrame) -> np.ndarray:
    """The same by shared words. A tie, as when neither shares a word with the anchor, counts as half."""
    others = [*triplets["positive"], *triplets["negative"]]
    near, far = np.split(
        tfidf_cosines(pd.DataFrame({"text_a": [*triplets["anchor"]] * 2, "text_b": others})), 2
    )
    return (1 + np.sign(near - far)) / 2
