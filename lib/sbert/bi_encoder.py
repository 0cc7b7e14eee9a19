"""The bi-encoder (§3): each sentence becomes a vector on its own."""

from collections.abc import Sequence
from os import PathLike

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import PreTrainedModel

from lib.engine.device import device_of
from lib.engine.encoder import SentenceEncoder
from lib.engine.packing import Packed, token_states
from lib.engine.text import TextReader
from lib.errors import InputError
from lib.sbert.pooling import Pooling, by_name, check_saveable, pooled_width, pooler
from lib.sbert.saving import save_encoder

# A folder names its activation by import path. Only these are built, and nothing is imported.
ACTIVATIONS = {kind.__name__: kind for kind in (nn.Identity, nn.Tanh, nn.ReLU, nn.GELU, nn.Sigmoid, nn.SiLU)}


class Dense(nn.Module):
    """A layer after pooling. Not in the paper, but in some published encoders."""

    def __init__(self, linear: nn.Linear, activation: nn.Module) -> None:
        super().__init__()
        self.linear, self.activation = linear, activation

    def forward(self, vectors: Tensor) -> Tensor:
        return self.activation(self.linear(vectors))


class Normalize(nn.Module):
    def forward(self, vectors: Tensor) -> Tensor:
        return F.normalize(vectors)


class BiEncoder(SentenceEncoder):
    """u = pooling(BERT(sentence)). Several poolings are joined side by side."""

    def __init__(
        self,
        backbone: PreTrainedModel,
        reader: TextReader,
        pooling: Pooling | Sequence[Pooling] = ("mean",),
        head: Sequence[nn.Module] = (),
    ) -> None:
        super().__init__(backbone, reader)
        several = [pooling] if isinstance(pooling, str) or callable(pooling) else pooling
        self.pooling, self.head = tuple(map(by_name, several)), nn.Sequential(*head)
        width, device = backbone.config.hidden_size, device_of(backbone)
        self.poolers = nn.ModuleList(p for p in several if isinstance(p, nn.Module)).to(device)  # may learn
        self.dimension = sum(pooled_width(p, width, device) for p in self.pooling)
        for layer in head:
            if isinstance(layer, Dense):
                if (wanted := layer.linear.in_features) != self.dimension:
                    raise InputError(
                        f"A Dense layer takes {wanted} numbers, but the pooling or layer before it gives "
                        f"{self.dimension}."
                    )
                self.dimension = layer.linear.out_features

    def states(self, packed: Packed) -> Tensor:
        return token_states(self.backbone, packed).float()

    def rows(self, packed: Packed) -> Tensor:
        states = self.states(packed)  # (N, n)
        pooled = [pooler(pooling)(states, packed.lengths) for pooling in self.pooling]
        return self.head(torch.cat(pooled, dim=1))  # (B, dimension)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `lib.load` and sentence-transformers both open."""
        check_saveable(self.pooling)
        for layer in self.head:
            part = layer.activation if type(layer) is Dense else layer
            if type(part) not in ([Normalize] if part is layer else ACTIVATIONS.values()):
                raise InputError(f"An encoder with a {type(part).__name__} after its pooling can't be saved.")
        save_encoder(self, folder)
