"""Finding a sentence's translation among others, by cosine."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from sentlab.evaluation.similarity import Encoder


def ngram_cosines(left: Sequence[str], right: Sequence[str]) -> np.ndarray:
    """The cheap baseline: shared runs of one to four characters, weighted by how rare they are."""
    counter = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True, dtype=np.float32)
    vectors = counter.fit_transform([*left, *right])
    others = vectors[len(left) :].T.tocsr()
    starts = range(0, len(left), 512)  # the product is sparse in name only
    return np.vstack([(vectors[i : min(i + 512, len(left))] @ others).toarray() for i in starts])


def cosines(
    encoder: Encoder | None, left: Sequence[str], right: Sequence[str], centred: bool = False
) -> np.ndarray:
    """No encoder means character n-grams. `centred` first takes each side's mean from its vectors."""
    if encoder is None:
        return ngram_cosines(left, right)
    x, y = (encoder.encode(texts, mixed_precision=True) for texts in (left, right))
    if centred:
        x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    return normalize(x) @ normalize(y).T


def retrieval_hits(encoder: Encoder | None, pairs: pd.DataFrame, centred: bool = False) -> np.ndarray:
    """(2, n): does each text of the first column find its own row in the second? Then the other way."""
    matrix = cosines(encoder, pairs.iloc[:, 0].tolist(), pairs.iloc[:, 1].tolist(), centred)
    return np.stack([matrix.argmax(axis=1), matrix.argmax(axis=0)]) == np.arange(len(pairs))


def mean_accuracy(encoder: Encoder, sets: Sequence[pd.DataFrame], centred: bool = False) -> float:
    """In %, from the first column to the second. Each set counts equally."""
    return float(np.mean([100 * retrieval_hits(encoder, pairs, centred)[0].mean() for pairs in sets]))
