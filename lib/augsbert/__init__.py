"""Augmented SBERT (Thakur, Reimers, Daxenberger & Gurevych, 2021)."""

from lib.augsbert.samplers import BM25, KDE, Random, Sampler, Semantic, Union
from lib.augsbert.seeds import optimise_seed
from lib.augsbert.silver import Teacher, silver_pairs

__all__ = [
    "BM25",
    "KDE",
    "Random",
    "Sampler",
    "Semantic",
    "Teacher",
    "Union",
    "optimise_seed",
    "silver_pairs",
]
