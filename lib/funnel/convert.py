"""Beyond the paper: make a Funnel of a trained BERT encoder, and teach it to give the old vectors."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from lib.engine.device import device_of
from lib.engine.encoder import SentenceEncoder
from lib.engine.training import Objective
from lib.errors import InputError
from lib.funnel.encoder import FunnelEncoder
from lib.funnel.layout import Layout
from lib.funnel.model import Funnel
from lib.sbert.bi_encoder import BiEncoder, Normalize

BERT_NAMES = {
    "k": "attention.self.key",
    "v": "attention.self.value",
    "out": "attention.output.dense",
    "norm_1": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "shrink": "output.dense",
    "norm_2": "output.LayerNorm",
}


def from_bert(original: SentenceEncoder, blocks: str, **switches: Any) -> FunnelEncoder:
    """`blocks` is a layout without its width. B1-2-3 pools after the first and the third of six layers.

    A layout with fewer layers than the original, such as L3, keeps evenly spaced ones.
    """
    config = getattr(original.backbone, "config", None)
    if (
        not isinstance(original, BiEncoder)
        or not config
        or config.model_type != "bert"
        or config.hidden_act != "gelu"
    ):
        raise InputError("Only an encoder with BERT's architecture can be made into a Funnel.")
    if len(original.pooling) > 1 or not all(isinstance(layer, Normalize) for layer in original.head):
        raise InputError("An encoder with joined poolings or a Dense layer can't be made into a Funnel.")
    shape = {
        "heads": config.num_attention_heads,
        "head_width": config.hidden_size // config.num_attention_heads,
        "inner": config.intermediate_size,
        "vocabulary": config.vocab_size,
        "longest": config.max_position_embeddings,
        "eps": config.layer_norm_eps,
    }
    like_bert = {"positions": "absolute", "gelu": "none", "dropout": 0.0, "truncate": False}
    model = Funnel(Layout.named(f"{blocks}H{config.hidden_size}", **shape | like_bert | switches))
    layers, old = [layer for block in model.blocks for layer in block.children()], original.backbone
    if len(layers) > config.num_hidden_layers or model.positions is None or model.segments is None:
        raise InputError(
            f"The Funnel must have absolute positions and at most {config.num_hidden_layers} layers."
        )
    # Where a layer is applied several times, it stands in for as many of the original's.
    times = [times for count, times in model.layout.blocks for _ in range(count)]
    depths = (np.cumsum(times) - times) * (config.num_hidden_layers - 1) / max(1, sum(times) - 1)
    with torch.no_grad():
        model.words.load_state_dict(old.embeddings.word_embeddings.state_dict())
        model.positions.load_state_dict(old.embeddings.position_embeddings.state_dict())
        model.segments.weight.copy_(old.embeddings.token_type_embeddings.weight[[0, -1, 0]])
        model.norm.load_state_dict(old.embeddings.LayerNorm.state_dict())
        for layer, depth in zip(layers, depths, strict=True):
            source = old.encoder.layer[round(depth)]
            query, heads = source.attention.self.query, model.layout.heads
            weights = {"q.weight": query.weight, "content_bias": query.bias.view(heads, 1, -1)}
            for ours, theirs in BERT_NAMES.items():
                weights |= source.get_submodule(theirs).state_dict(prefix=f"{ours}.")
            layer.load_state_dict(weights)
    encoder = FunnelEncoder(model, original.reader, original.pooling[0], normalise=len(original.head) > 0)
    return encoder.to(device_of(original)).eval()


class Distillation(Objective):
    """An example is a group of texts with the original's vectors. Ours should point the same way."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def learning(self, groups: Sequence[tuple[list[str], np.ndarray]]) -> AbstractContextManager[None]:
        return self.encoder.learning([text for texts, _ in groups for text in texts])

    def forward(self, groups: Sequence[tuple[list[str], np.ndarray]]) -> Tensor:
        ours = torch.cat([self.encoder(texts) for texts, _ in groups])
        theirs = torch.from_numpy(np.vstack([vectors for _, vectors in groups])).to(ours.device)
        return 1 - F.cosine_similarity(ours, theirs).mean()


def length_groups(
    encoder: SentenceEncoder, texts: list[str], vectors: np.ndarray, size: int
) -> list[tuple[list[str], np.ndarray]]:
    """Distillation's examples: `size` texts of about one length each, so that little is padding."""
    order = np.argsort([len(tokens.ids) for tokens in encoder.reader(texts)[0]], kind="stable")
    return [
        ([texts[i] for i in rows], vectors[rows]) for rows in np.split(order, range(size, len(order), size))
    ]
