"""One layer: attention that may have fewer queries than keys, then the feed-forward network."""

from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.attention import sdpa_kernel

from lib.engine.fast.attention import NOT_CUDNN
from lib.engine.fast.pointwise import GELU, Dropout
from lib.funnel.layout import Layout
from lib.funnel.pooling import Places

CLS_SEGMENT = 2


def sinusoids(distances: Tensor, width: int) -> Tensor:
    """r(i − j), as (distances, D): all the sines, then all the cosines."""
    exponents = torch.arange(width // 2, device=distances.device) / (width // 2)
    angles = distances[:, None] * 10_000**-exponents
    return torch.cat([angles.sin(), angles.cos()], dim=1)


class Relation:
    """How each query stands to each key. All the layers of a block share one."""

    def __init__(self, queries: Places, keys: Places, layout: Layout) -> None:
        self.queries, self.keys, self.layout = queries, keys, layout
        self.padding = torch.where(keys.real, 0, -torch.inf)[:, None, None]  # (B, 1, 1, keys)
        self.reach = keys.tokens // keys.step + 1

    @cached_property
    def table(self) -> Tensor:
        """The sinusoid of every distance that can occur."""
        steps = torch.arange(-self.reach, self.reach + 1, device=self.padding.device)
        return sinusoids(steps * self.keys.step, self.layout.width)

    @cached_property
    def distance(self) -> Tensor:
        """(B or 1, 1, queries, keys): the row of `table` for each pair."""
        apart = self.queries.positions[:, None, :, None] - self.keys.positions[:, None, None, :]
        return apart // self.keys.step + self.reach

    @cached_property
    def same_segment(self) -> Tensor:
        a, b = self.queries.segments[:, None, :, None], self.keys.segments[:, None, None, :]
        return (a == b) | (a == CLS_SEGMENT) | (b == CLS_SEGMENT)

    def received(self, attention: Tensor) -> Tensor:
        """(B, queries): how much attention went to the place of each."""
        by_key = (attention.detach().float() * self.queries.real[:, None, :, None]).sum(dim=(1, 2))
        by_token = by_key.new_zeros(len(by_key), self.keys.tokens)
        by_token.scatter_add_(1, self.keys.positions.expand_as(by_key), by_key)
        return by_token.take_along_dim(self.queries.positions, dim=1)


class RelativeTerms(nn.Module):
    """Appendix A.2 scores query i and key j as (q_i + v)·k_j + (q_i + u)·W_R r(i − j).

    This is the second term, plus one from the authors' code for whether i and j are in the same text.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        heads = (layout.heads, 1, layout.head_width)
        self.u, self.segment_bias = nn.Parameter(torch.zeros(heads)), nn.Parameter(torch.zeros(heads))
        self.distance = nn.Linear(layout.width, layout.heads * layout.head_width, bias=False)
        self.segment = nn.Parameter(0.02 * torch.randn(layout.heads, layout.head_width, 2))  # other, same
        self.dropout = Dropout(layout.dropout)

    def forward(self, q: Tensor, relation: Relation) -> Tensor:
        """(B, heads, queries, head width) to (B, heads, queries, keys)."""
        r = self.distance(self.dropout(relation.table)).unflatten(1, (q.shape[1], -1))
        by_distance = torch.einsum("bhid,rhd->bhir", q + self.u.to(q.dtype), r)
        by_segment = torch.einsum("bhid,hds->bhis", q + self.segment_bias.to(q.dtype), self.segment)
        other, same = by_segment.split(1, dim=3)
        terms = by_distance.gather(3, relation.distance.expand(*q.shape[:3], -1))
        terms = terms + torch.where(relation.same_segment, same, other)
        if relation.layout.separate_cls:  # [CLS] is nowhere in particular
            terms[:, :, 0], terms[:, :, :, 0] = 0, 0
        return terms


class Layer(nn.Module):
    """h ← LayerNorm(h + S-Attn(Q=h, KV=h)), then h ← LayerNorm(h + P-FFN(h)): equations 1 and 2.

    Given the pooled h′ as queries and h as keys, the first step is equation 4.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        width, joined = layout.width, layout.heads * layout.head_width
        self.q = nn.Linear(width, joined, bias=False)
        self.k, self.v = nn.Linear(width, joined), nn.Linear(width, joined)
        self.out = nn.Linear(joined, width)
        self.content_bias = nn.Parameter(torch.zeros(layout.heads, 1, layout.head_width))  # the paper's v
        self.relative = RelativeTerms(layout) if layout.positions == "relative" else None
        self.expand, self.shrink = nn.Linear(width, layout.inner), nn.Linear(layout.inner, width)
        self.norm_1, self.norm_2 = nn.LayerNorm(width, layout.eps), nn.LayerNorm(width, layout.eps)
        self.gelu, self.dropout = GELU(layout.gelu), Dropout(layout.dropout)

    def _heads(self, states: Tensor) -> Tensor:
        return states.unflatten(2, (len(self.content_bias), -1)).transpose(1, 2)

    def forward(
        self, queries: Tensor, keys: Tensor, relation: Relation, watch: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        """From (B, T′, D) queries and (B, T, D) keys: the new states, (B, T′, D).

        With `watch`, it also returns the attention, (B, heads, T′, T).
        """
        q, k, v = self._heads(self.q(queries)), self._heads(self.k(keys)), self._heads(self.v(keys))
        scale, bias, weights = q.shape[3] ** -0.5, relation.padding.to(q.dtype), None
        if self.relative:
            bias = bias.add(self.relative(q, relation), alpha=scale)
        q = q + self.content_bias.to(q.dtype)
        # The CPU's fused kernel takes no dropout and no learnt bias.
        if watch or (self.training and q.is_cpu):
            weights = bias.add(q @ k.mT, alpha=scale).softmax(dim=3)
            mixed = self.dropout(weights) @ v
        else:
            dropout = self.dropout.p if self.training else 0.0
            with sdpa_kernel(NOT_CUDNN):
                mixed = F.scaled_dot_product_attention(q, k, v, bias, dropout)
        states = self.norm_1(queries + self.dropout(self.out(mixed.transpose(1, 2).flatten(2))))
        states = self.norm_2(states + self.dropout(self.shrink(self.gelu(self.expand(states)))))
        return states, weights if watch else None
