"""The encoder, which shortens the sequence block by block, and the decoder, which restores it (§2.2).

A text always gets the result that it would get with plenty of padding after it, whatever its batch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.fast.pointwise import Dropout
from lib.engine.packing import Packed, Tokens, pack
from lib.funnel.attention import Layer, Relation
from lib.funnel.layout import Layout
from lib.funnel.pooling import Places, pick, pool, select, upsample


class Inputs(NamedTuple):
    ids: Tensor  # (B, T). What lies beyond a text's length is ignored.
    segments: Tensor  # (B, T)
    lengths: Tensor  # (B,)

    @classmethod
    def whole(cls, ids: Tensor) -> "Inputs":
        """Single texts that fill their rows."""
        return cls(ids, torch.zeros_like(ids), ids.new_full((len(ids),), ids.shape[1]))

    @classmethod
    def of_packed(cls, packed: Packed) -> "Inputs":
        longest = max(length for length, _ in packed.runs)
        real = torch.arange(longest, device=packed.ids.device) < packed.lengths[:, None]
        ids, segments = (
            x.new_zeros(real.shape).masked_scatter(real, x) for x in (packed.ids, packed.segments)
        )
        return cls(ids, segments, packed.lengths)

    @classmethod
    def of_tokens(cls, batch: Sequence[Tokens], device: torch.device) -> "Inputs":
        return cls.of_packed(pack(batch, device))


class Block(NamedTuple):
    """What one block gave."""

    states: Tensor  # (B, T, D)
    places: Places
    attention: list[Tensor]  # of each layer, if it was watched


class Funnel(nn.Module):
    """The paper's Figure 1. With one block it is a plain Transformer, which is the paper's baseline."""

    def __init__(self, layout: Layout, decoder: bool = False) -> None:
        super().__init__()
        self.layout, width = layout, layout.width
        self.words: nn.Module = nn.Embedding(layout.vocabulary, width)
        absolute = layout.positions == "absolute"
        self.positions = nn.Embedding(layout.longest, width) if absolute else None
        self.segments = nn.Embedding(3, width) if absolute else None
        self.norm, self.dropout = nn.LayerNorm(width, layout.eps), Dropout(layout.dropout)
        self.blocks = nn.ModuleList(nn.ModuleList(Layer(layout) for _ in range(n)) for n, _ in layout.blocks)
        depth = layout.decoder_layers if decoder and len(layout.blocks) > 1 else 0  # a flat model needs none
        self.decoder = nn.ModuleList(Layer(layout) for _ in range(depth))
        self.apply(initialise)

    def extra_repr(self) -> str:
        return repr(self.layout)

    def get_input_embeddings(self) -> nn.Module:
        return self.words

    def set_input_embeddings(self, words: nn.Module) -> None:
        self.words = words

    def embed(self, inputs: Inputs, size: int) -> tuple[Tensor, Places]:
        """The first states, padded to (B, `size`, D)."""
        positions = torch.arange(size, device=inputs.ids.device)[None]
        padding = positions >= inputs.lengths[:, None]
        ids, segments = (F.pad(x, (0, size - x.shape[1])) for x in (inputs.ids, inputs.segments))
        ids, segments = ids.masked_fill(padding, self.layout.pad_id), segments.masked_fill(padding, 0)
        states = self.words(ids)
        if self.positions and self.segments:
            states = states + self.positions(positions.clamp(max=self.layout.longest - 1))
            states = states + self.segments(segments)
        return self.dropout(self.norm(states)), Places(positions, segments, inputs.lengths, 1, size)

    def encode(self, inputs: Inputs, size: int = 0, watch: bool = False) -> list[Block]:
        """h_1 to h_M, the output of every block. The last is all that a classifier needs."""
        layout, top = self.layout, self.layout.pooling == "top-attention"
        shortest = layout.stride + int(layout.separate_cls)  # that still fills one window of the last block
        states, places = self.embed(inputs, max(size, inputs.ids.shape[1], shortest))
        done: list[Block] = []
        relation = Relation(places, places, layout)
        for layers, (_, times) in zip(self.blocks, layout.blocks, strict=True):
            keys, key_places = states, places
            if done and top:
                states, places = select(states, places, layout, relation.received(done[-1].attention[-1]))
            elif done:
                states, places = pool(states, places, layout)  # equation 3
            own, attention = Relation(places, places, layout), []
            for index, layer in enumerate(layer for layer in layers.children() for _ in range(times)):
                if index == 0 and done and layout.pool_query_only:  # equation 4: Q = h′, KV = h
                    relation = Relation(places, key_places, layout)
                else:
                    keys, relation = states, own
                states, weights = layer(states, keys, relation, watch or top)
                if weights is not None:
                    attention.append(weights)
            done.append(Block(states, places, attention))
        return done

    def decode(self, inputs: Inputs, only: Tensor | None = None, skip_dropout: float = 0.0) -> Tensor:
        """The decoder: g = h_1 + h_up, then its layers.

        Returns a state for every token, (B, T, D), or for the N that are true in `only`, (N, D).
        In training, a share `skip_dropout` of the texts must do without the skip connection.
        """
        layout, size = self.layout, inputs.ids.shape[1]
        spare = -(size - int(layout.separate_cls)) % layout.stride  # so that the last tokens have a window
        first, *later = self.encode(inputs, size + spare)
        states = first.states
        if later:
            if skip_dropout and self.training:
                kept = torch.rand(len(states), 1, 1, device=states.device) >= skip_dropout
                states = states * kept
            h_up = upsample(later[-1].states, states.shape[1], layout)  # equation 5
            states = h_up + states if layout.skip else h_up
        relation = Relation(first.places, first.places, layout)
        for layer in self.decoder:
            if only is not None and layer is self.decoder[-1]:  # no later layer reads the other tokens
                queries, places, wanted = pick(states, first.places, only)
                return layer(queries, states, Relation(places, first.places, layout))[0][wanted]
            states = layer(states, states, relation)[0]
        return states[:, :size] if only is None else states[:, :size][only]

    def forward(self, inputs: Inputs) -> Tensor:
        """The last block's first state, (B, D): [CLS], if that was kept separate."""
        return self.encode(inputs)[-1].states[:, 0]


def initialise(module: nn.Module) -> None:
    """The paper's 0.02 at width 768. A narrower model needs larger weights, or its signals fade."""
    if isinstance(module, nn.Embedding):
        nn.init.normal_(module.weight, std=0.02)
    if isinstance(module, nn.Linear):
        nn.init.normal_(module.weight, std=0.02 * max(1, 768 / module.in_features) ** 0.5)
        if module.bias is not None:
            nn.init.zeros_(module.bias)
    if isinstance(module, Layer):  # but not where they add to a state, which would drown its own token
        for branch in (module.out, module.shrink):
            branch.weight.data *= min(1, branch.out_features / 768) ** 0.5
