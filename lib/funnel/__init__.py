"""Funnel-Transformer (Dai, Lai, Yang & Le, 2020)."""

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
