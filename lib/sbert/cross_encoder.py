"""The cross-encoder (§4.2): BERT reads `[CLS] a [SEP] b [SEP]` and scores the pair from the first state."""

from collections.abc import Iterable
from threading import get_ident
from typing import Any

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn
from transformers import PreTrainedModel

from lib.engine.device import autocast
from lib.engine.model import TextModel
from lib.engine.packing import Packed, is_packing, token_states
from lib.engine.text import TextReader, as_pairs
from lib.errors import InputError
from lib.sbert.pooling import cls_pool

ARCHITECTURES = ("bert", "distilbert", "roberta", "xlm-roberta", "mpnet", "electra")
ACTIVATIONS = {"Sigmoid": expit, "Identity": np.asarray, "Tanh": np.tanh}


class CrossEncoder(TextModel):
    """Wraps a transformers sequence classifier. Its row for a pair is one logit: the log-odds of a match.

    A classifier with several classes, such as NLI's three, needs `match`: the class that means a match.
    `activation` is what the model's folder asks sentence-transformers to apply to the logit.
    """

    dimension = 1

    def __init__(
        self,
        classifier: PreTrainedModel,
        reader: TextReader,
        match: int | None = None,
        activation: str = "Sigmoid",
    ) -> None:
        if classifier.config.model_type not in ARCHITECTURES:
            raise InputError(
                f"Cross-encoders can be {', '.join(ARCHITECTURES)}, not {classifier.config.model_type}."
            )
        super().__init__(classifier, reader)
        self.match, self.activation = match, activation

    def _first_states(self, packed: Packed) -> Tensor:
        """(B, width). After the last attention tokens never meet again, so scoring drops the others there."""
        body = self.backbone.base_model
        if self.training or not is_packing(body) or (self.frozen and not self.frozen.upper):
            return cls_pool(token_states(body, packed), packed.lengths)
        after_attention = [layer for layer in body.modules() if isinstance(layer, nn.LayerNorm)][-2]
        caller = get_ident()  # other threads may be scoring other batches with this model

        def keep_first(_: nn.Module, __: Any, states: Tensor) -> Tensor:
            return cls_pool(states[0], packed.lengths)[None] if get_ident() == caller else states

        with after_attention.register_forward_hook(keep_first):
            return token_states(body, packed)

    def _logits(self, packed: Packed) -> Tensor:
        """(B, classes)."""
        model: Any = self.backbone
        first = self._first_states(packed).float()
        with autocast(first.device, enabled=False):  # bf16 would round close scores into ties
            match model.config.model_type:  # each family spells "dense, squash, dense" its own way
                case "bert":
                    return model.classifier(model.dropout(model.bert.pooler(first[:, None])))
                case "distilbert":
                    return model.classifier(model.dropout(model.pre_classifier(first).relu()))
            return model.classifier(first[:, None])

    def rows(self, packed: Packed) -> Tensor:
        """(B, 1). With several classes, its sigmoid is the softmax probability of the class `match`."""
        logits = self._logits(packed)
        if self.match is None:
            return logits
        before, own, after = logits.tensor_split([self.match, self.match + 1], dim=1)
        return own - torch.cat([before, after], dim=1).logsumexp(dim=1, keepdim=True)

    def predict(self, texts_a: Iterable[str], texts_b: Iterable[str]) -> np.ndarray:
        """`score`, on the scale that the model's folder names. Most rerankers give bare logits."""
        if self.activation not in ACTIVATIONS:
            raise InputError(f"This model's activation is {self.activation}, which is not supported.")
        return ACTIVATIONS[self.activation](self.infer(as_pairs(texts_a, texts_b))[:, 0])

    def score(
        self, texts_a: Iterable[str], texts_b: Iterable[str], *, mixed_precision: bool = False
    ) -> np.ndarray:
        """A score from 0 to 1 for each pair (texts_a[i], texts_b[i])."""
        return expit(self.infer(as_pairs(texts_a, texts_b), mixed_precision)[:, 0])
