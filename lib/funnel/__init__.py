"""Funnel-Transformer (Dai, Lai, Yang & Le, 2020, arXiv:2006.03236).

A Transformer of M blocks halves its sequence between blocks, so the later layers cost less. A small decoder
restores the full length where a task needs a state for every token.

    in the paper                                          here
    §2.1  a layer: equations 1 and 2                      attention.py
    §2.1  pretraining by MLM and by ELECTRA               pretraining.py
    §2.2  pooling: equation 3, and [CLS] kept apart       `pool`, in pooling.py
    §2.2  the encoder, with pool-query-only: equation 4   `Funnel.encode`, in model.py
    §2.2  the decoder: equation 5                         `upsample`, and `Funnel.decode`
    §2.3  names such as B6-6-6H768, and their costs       layout.py, cost.py
    §4    classification and RACE; SQuAD                  heads.py; spans.py
    Table 6, the ablations                                the switches of `Layout`
    Appendix A.2, relative positions                      `RelativeTerms`, in attention.py

encoder.py (sentence vectors), convert.py (a Funnel made from BERT), groups.py (less padding) and fast.py (a
compiled layer) are not in the paper. In shapes, B counts a batch's texts, T their states and D the width.
"""

from lib.funnel.convert import Distillation, from_bert
from lib.funnel.encoder import FunnelEncoder
from lib.funnel.heads import MultipleChoice, TextClassifier
from lib.funnel.layout import Layout
from lib.funnel.model import Funnel, Inputs
from lib.funnel.pretraining import Electra, MaskedLanguageModel
from lib.funnel.spans import SpanFinder

__all__ = [
    "Distillation",
    "Electra",
    "Funnel",
    "FunnelEncoder",
    "Inputs",
    "Layout",
    "MaskedLanguageModel",
    "MultipleChoice",
    "SpanFinder",
    "TextClassifier",
    "from_bert",
]
