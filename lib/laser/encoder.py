"""The encoder (§3.1): a stacked BiLSTM, then the maximum of each feature over time."""

from os import PathLike
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from lib.engine.device import lstm_precision
from lib.engine.encoder import SentenceEncoder
from lib.engine.fast.pointwise import Dropout
from lib.engine.packing import Packed
from lib.engine.text import TextReader
from lib.laser.saving import save_laser
from lib.laser.vocabulary import PAD


class Embedding(nn.Embedding):
    """Adam moves every weight equally fast, and a rare piece moves seldom. A `gain` makes its steps count."""

    def __init__(self, pieces: int, width: int, gain: float) -> None:
        super().__init__(pieces, width)
        self.gain = gain
        nn.init.uniform_(self.weight, -0.1 / gain**0.5, 0.1 / gain**0.5)

    def forward(self, ids: Tensor) -> Tensor:
        return self.gain * super().forward(ids)


class BiLSTM(nn.Module):
    """The defaults are the paper's. `hidden` counts one direction, so a vector has twice as many numbers."""

    def __init__(
        self,
        pieces: int,
        embedding: int = 320,
        hidden: int = 512,
        layers: int = 5,
        gain: float = 1.0,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.embed, self.dropout = Embedding(pieces, embedding, gain), Dropout(dropout)
        widths = [embedding] + [2 * hidden] * (layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(width, hidden) for width in widths)
        self.backwards = nn.ModuleList(nn.LSTM(width, hidden) for width in widths)
        self.shape = (pieces, embedding, hidden, layers, gain)

    def get_input_embeddings(self) -> nn.Module:
        return self.embed

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """(T, B) ids, each column padded at its end, to the sentence vectors s, (B, 2 × hidden)."""
        time = torch.arange(len(ids), device=ids.device)[:, None]
        real = time < lengths  # (T, B)
        # Reversing each sentence within its own length leaves the padding last in both directions.
        # No real token then reads any, and torch's fused kernel needs no packed sequences.
        mirror = torch.where(real, lengths - 1 - time, time) * len(lengths)
        mirror = (mirror + torch.arange(len(lengths), device=ids.device)).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror).view_as(states)

        # cuDNN refuses a backward pass in eval mode. These LSTMs have no dropout, so nothing else changes.
        for lstms in (self.forwards, self.backwards):
            lstms.train(self.training or torch.is_grad_enabled())
        states = self.embed(ids)  # (T, B, embedding), and (T, B, 2 × hidden) after each layer
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            with lstm_precision(ids.device):
                rightwards, _ = forwards(states)
                leftwards, _ = backwards(reverse(states))
                states = torch.cat([rightwards, reverse(leftwards)], dim=2)
        # Padding must lose even to a negative feature, so it becomes -inf and not 0.
        return states.masked_fill(~real[..., None], -torch.inf).max(dim=0).values


class CentredBiLSTM(BiLSTM):
    """Not the paper's. Less a fixed `mean`, the vectors point all ways, and their cosines spread out.

    The rows of `damped` are orthogonal. Along each, a vector shrinks by the row's squared length.
    """

    mean: Tensor
    damped: Tensor | None

    @classmethod
    def of(cls, network: BiLSTM, mean: Tensor, damped: Tensor | None = None) -> Self:
        centred = cls(*network.shape).to(mean.device).train(network.training)
        centred.load_state_dict(dict(network.named_parameters()))  # without an earlier centring
        centred.register_buffer("mean", mean.clone())
        centred.register_buffer("damped", None if damped is None else damped.contiguous())
        return centred

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        s = super().forward(ids, lengths) - self.mean
        return s if self.damped is None else s - s @ self.damped.T @ self.damped


class LaserEncoder(SentenceEncoder):
    """The vocabulary and the BiLSTM: all that is kept after training."""

    def __init__(self, backbone: BiLSTM, reader: TextReader) -> None:
        super().__init__(backbone, reader)
        self.dimension = 2 * backbone.shape[2]

    def rows(self, packed: Packed) -> Tensor:
        sentences = list(packed.ids.split(packed.lengths.tolist()))
        return self.backbone(pad_sequence(sentences, padding_value=PAD), packed.lengths)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `lib.load` opens."""
        save_laser(self, folder)
