"""Sentence-BERT (Reimers & Gurevych, 2019, arXiv:1908.10084).

One BERT encodes each sentence on its own, and pooling gives a vector u of n numbers. Training moves the
vectors so that cos(u, v) says how alike two sentences are.

    in the paper                                        here
    §3    pooling: MEAN, MAX and CLS                    pooling.py
    §3    BERT and pooling, with shared weights         bi_encoder.py
    §3    classification, regression and triplet loss   objectives.py
    §3.1  the training recipe                           `Recipe`'s defaults, in lib/engine/training.py
    §4.2  the cross-encoder that it is compared with    cross_encoder.py
    §6    which features the classifier reads           `FEATURES`, in objectives.py
    §7    batches of similar length                     lib/engine/packing.py, which also drops the padding

in_batch.py (training without labels) and quantised.py (int8) are not in the paper.
In shapes, B counts the sentences or examples of a batch, and N all their tokens.
"""

from lib.sbert.bi_encoder import BiEncoder
from lib.sbert.cross_encoder import CrossEncoder
from lib.sbert.objectives import FEATURES, Classification, PairScoring, Regression, Siamese, Triplet
from lib.sbert.pooling import cls_pool, max_pool, mean_pool

__all__ = [
    "FEATURES",
    "BiEncoder",
    "Classification",
    "CrossEncoder",
    "PairScoring",
    "Regression",
    "Siamese",
    "Triplet",
    "cls_pool",
    "max_pool",
    "mean_pool",
]
