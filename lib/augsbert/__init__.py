"""Augmented SBERT (Thakur, Reimers, Daxenberger & Gurevych, 2021, arXiv:2010.08240).

A cross-encoder learns from the gold pairs, which people labelled. It then labels new pairs, the silver
ones, and a bi-encoder learns from both. The two models and their losses are those of lib/sbert.

    in the paper                                      here
    §3.1  the samplers: RS, KDE, BM25, SS, BM25 + SS  samplers.py, with BM25's words in terms.py
    §3.1  KDE's acceptance probability Q(s)           density.py
    the cross-encoder labels the silver set           `silver_pairs`, in silver.py
    seed optimisation                                 seeds.py
    domain adaptation                                 `Teacher.label` on the target's pairs, in silver.py

Pairs are a table with the columns text_a, text_b and label. A label s runs from 0 to 1.
"""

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
