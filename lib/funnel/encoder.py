"""A Funnel as a sentence encoder. Not in the paper."""

from os import PathLike

import torch.nn.functional as F
from torch import Tensor

from lib.engine.device import device_of
from lib.engine.encoder import SentenceEncoder
from lib.engine.packing import Packed
from lib.engine.text import TextReader
from lib.funnel.groups import in_groups
from lib.funnel.model import Funnel, Inputs
from lib.funnel.saving import save_funnel
from lib.sbert.pooling import Pooling, by_name, check_saveable, pooled_width, pooler


class FunnelEncoder(SentenceEncoder):
    """Pools the few states that the last block leaves. No decoder is needed."""

    def __init__(
        self, backbone: Funnel, reader: TextReader, pooling: Pooling = "mean", normalise: bool = False
    ) -> None:
        super().__init__(backbone, reader)
        self.pooling, self.normalise = by_name(pooling), normalise
        self.dimension = pooled_width(pooling, backbone.layout.width, device_of(backbone))

    def _pooled(self, inputs: Inputs) -> Tensor:
        states, places, _ = self.backbone.encode(inputs)[-1]
        return pooler(self.pooling)(states[places.real].float(), places.lengths)

    def rows(self, packed: Packed) -> Tensor:
        vectors = in_groups(self._pooled, Inputs.of_packed(packed), self.dimension)
        return F.normalize(vectors) if self.normalise else vectors

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `lib.load` opens."""
        check_saveable([self.pooling])
        save_funnel(self, folder)
