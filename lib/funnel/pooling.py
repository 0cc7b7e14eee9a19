"""Halving a sequence between blocks, and stretching it back for the decoder (§2.2)."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from lib.funnel.layout import Layout


class Places(NamedTuple):
    """Where each of T states came from. A pooled state takes the place of its window's first token."""

    positions: Tensor  # (B or 1, T), in tokens
    segments: Tensor  # (B, T)
    lengths: Tensor  # (B,): the states after these are padding
    step: int  # all distances are multiples of this
    tokens: int  # and less than this

    @property
    def real(self) -> Tensor:
        return torch.arange(self.segments.shape[1], device=self.lengths.device) < self.lengths[:, None]


def halved(length: int | Tensor, layout: Layout) -> int | Tensor:
    """T′, the length after pooling. Truncation (Appendix A.1) drops a last state that has no partner."""
    apart = int(layout.separate_cls)
    if layout.truncate:
        return apart + (length - apart) // 2
    return apart + (length - apart + 1) // 2


def pool(states: Tensor, places: Places, layout: Layout) -> tuple[Tensor, Places]:
    """Equation 3: h′ = Pooling(h), from (B, T, D) to (B, T′, D).

    A window holds two states. A separate [CLS] has a window to itself.
    """
    size, apart = states.shape[1], int(layout.separate_cls)
    starts = 2 * torch.arange(int(halved(size, layout)), device=states.device) - apart
    first, second = starts.clamp(min=0), (starts + 1).clamp(max=size - 1)
    a, b = states.index_select(1, first), states.index_select(1, second)
    if not layout.truncate:  # a last state with no partner passes through, whatever padding follows it
        b = torch.where(places.real[:, second, None], b, a)
    pooled = (a + b) / 2 if layout.pooling == "mean" else torch.maximum(a, b)
    lengths = torch.as_tensor(halved(places.lengths, layout)).clamp(min=1)
    return pooled, Places(
        places.positions[:, first], places.segments[:, first], lengths, 2 * places.step, places.tokens
    )


def select(states: Tensor, places: Places, layout: Layout, received: Tensor) -> tuple[Tensor, Places]:
    """Top-attention (Table 6): keep, in order, the half of the states that `received` most attention."""
    size, lengths = states.shape[1], torch.as_tensor(halved(places.lengths, layout)).clamp(min=1)
    merit = received.masked_fill(~places.real, -1)
    if layout.separate_cls:
        merit[:, 0] = torch.inf
    best = merit.argsort(dim=1, descending=True, stable=True)[:, : int(halved(size, layout))]
    wanted = torch.arange(best.shape[1], device=best.device) < lengths[:, None]
    kept = torch.where(wanted, best, size).sort(dim=1).values
    chosen = F.pad(states, (0, 0, 0, 1)).take_along_dim(kept[..., None], dim=1)  # zeros beyond the length
    kept = kept.masked_fill(~wanted, 0)
    positions, segments = (x.take_along_dim(kept, dim=1) for x in (places.positions, places.segments))
    return chosen, Places(positions, segments, lengths, places.step, places.tokens)


def pick(states: Tensor, places: Places, only: Tensor) -> tuple[Tensor, Places, Tensor]:
    """Fewer states that include all those true in `only`, and which they are. [CLS] stays first."""
    kept = F.pad(only[:, 1:], (1, 0), value=True)
    at = kept.argsort(dim=1, descending=True, stable=True)[:, : int(kept.sum(dim=1).max())]
    picked = places._replace(positions=at, segments=places.segments.gather(1, at), lengths=kept.sum(dim=1))
    return states.take_along_dim(at[..., None], dim=1), picked, only.gather(1, at)


def upsample(states: Tensor, size: int, layout: Layout) -> Tensor:
    """Equation 5: h_up[i] = h_M[i // 2^(M-1)], not counting a separate [CLS]. Returns (B, `size`, D)."""
    apart = int(layout.separate_cls)
    windows = (torch.arange(size, device=states.device) - apart) // layout.stride + apart
    return states.index_select(1, windows)
