"""Approximate nearest neighbours through faiss, for a million rows a side."""

import math
import sys
import warnings

import numpy as np

from lib.engine.neighbours import Chosen, Found, top_k
from lib.engine.progress import progress
from lib.errors import optional

BLOCK = 8_192
PER_CELL = 40  # rows from which a cell's centre is learnt
RECALL_SAMPLE = 1_000


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


def _sample(rows: int, count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, count), replace=False))


def near_k(queries: np.ndarray | Chosen, corpus: np.ndarray | Chosen, k: int, probes: int) -> Found:
    """As `top_k`, but a query searches only the `probes` nearest of about 2√n cells.

    The index keeps a byte for each number, which moves a cosine by about 0.001.
    """
    if sys.platform == "darwin":  # which no handler could say afterwards
        warnings.warn(
            "On macOS, pip's faiss and torch each bring an OpenMP runtime, and may crash together. "
            "If they do, search exactly, or install both from conda-forge.",
            stacklevel=2,
        )
    faiss = optional("faiss", "index", "An approximate search")
    (rows, width), k = corpus.shape, min(k, len(corpus))
    cells = min(2 * math.isqrt(rows), rows // PER_CELL)
    if cells <= probes:  # it would look everywhere
        return top_k(queries, corpus, k)
    index = faiss.index_factory(width, f"IVF{cells},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.train(_unit(corpus[_sample(rows, cells * PER_CELL)]))
    for start in range(0, rows, BLOCK):
        index.add(_unit(corpus[start : start + BLOCK]))
    index.nprobe, found = probes, []
    with progress("searching", len(queries), unit="text") as bar:
        for start in range(0, len(queries), BLOCK):
            found.append(index.search(_unit(queries[start : start + BLOCK]), k))
            bar.update(len(found[-1][0]))
    cosines, nearest = map(np.concatenate, zip(*found, strict=True))
    if len(short := np.flatnonzero(nearest[:, -1] < 0)):  # their cells held fewer than k rows
        cosines[short], nearest[short] = top_k(queries[short], corpus, k)
    return cosines, nearest


def recall(found: Found, queries: np.ndarray | Chosen, corpus: np.ndarray | Chosen) -> tuple[float, float]:
    """On a sample of the queries: the share of the nearest rows that were found, and of the k nearest."""
    some = _sample(len(queries), RECALL_SAMPLE)
    true = top_k(queries[some], corpus, found[1].shape[1])[1]
    hits = (true[:, :, None] == found[1][some][:, None]).any(axis=2)
    return float(hits[:, 0].mean()), float(hits.mean())
