"""Sentence-BERT (Reimers & Gurevych, 2019)."""

from lib.sbert.bi_encoder import BiEncoder
from lib.sbert.cross_encoder import CrossEncoder
from lib.sbert.objectives import FEATURES, Classification, PairScoring, Regression, Triplet

__all__ = [
    "FEATURES",
    "BiEncoder",
    "Classification",
    "CrossEncoder",
    "PairScoring",
    "Regression",
    "Triplet",
]
