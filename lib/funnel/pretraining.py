"""The paper's two pretraining objectives (§2.1). An example is a row of ids: [CLS], text, [SEP]."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.device import autocast, device_of, evaluating, seeded
from lib.engine.fast.pointwise import linear_cross_entropy
from lib.engine.training import Objective
from lib.errors import InputError
from lib.funnel import fast
from lib.funnel.model import Funnel, Inputs, initialise

MASKED_SHARE = 0.15
DISCRIMINATOR_WEIGHT = 50
RARE = 2e-4  # all pieces that have less than this share of a text count as equally rare


def choose_spans(
    word_starts: np.ndarray, longest: int, rng: np.random.Generator, share: float = MASKED_SHARE
) -> np.ndarray:
    """Which tokens to hide: spans of 1 to `longest` whole words, until that `share` is hidden."""
    chosen = np.zeros(len(word_starts), bool)
    bounds = np.append(np.flatnonzero(word_starts[1:-1]) + 1, len(chosen) - 1)  # [CLS] and [SEP] stay
    odds = 1 / np.arange(2, longest + 2)  # a span of n words is drawn in proportion to 1 / (n + 1)
    spans = 1 + rng.choice(longest, len(bounds) - 1, p=odds / odds.sum())
    left = max(1, round(share * (len(chosen) - 2)))
    for word, span in zip(rng.permutation(len(bounds) - 1), spans, strict=True):
        tokens = slice(bounds[word], bounds[min(word + span, len(bounds) - 1)])
        if tokens.stop - tokens.start <= left and not chosen[tokens].any():
            chosen[tokens] = True
            left -= tokens.stop - tokens.start
            if left == 0:
                break
    return chosen


class Pretraining(Objective):
    """`longest` counts the words in a span; 0 hides single tokens instead. `share` of the tokens are hidden.

    `skip_dropout` is not the paper's. That share of the rows reaches the decoder through the last block
    alone, which therefore has to carry the text. In a short run it would otherwise learn to say nothing.
    `compiled` repays its minute or two after some thousands of updates, on rows that hide single tokens.
    """

    starts_word: Tensor
    odds: Tensor
    head: "WordHead"

    def __init__(
        self,
        model: Funnel,
        tokenizer: Any,
        longest: int,
        share: float = MASKED_SHARE,
        skip_dropout: float = 0.0,
        compiled: bool = False,
    ) -> None:
        super().__init__()
        if not (0 < share < 1 and 0 <= skip_dropout <= 1):
            raise InputError(
                f"share and skip_dropout must lie between 0 and 1, not {share} and {skip_dropout}."
            )
        self.model, self.mask_id, self.longest = model, tokenizer.mask_token_id, longest
        self.share, self.skip_dropout, self.compiled = share, skip_dropout, compiled
        pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        self.register_buffer("starts_word", torch.tensor([not piece.startswith("##") for piece in pieces]))
        self.register_buffer("odds", torch.ones(len(pieces)))  # of being hidden as a single token

    def learning(self, examples: Sequence[Any]) -> AbstractContextManager[None]:
        return fast.compiled(self.model) if self.compiled and not self.longest else nullcontext()

    def _choose(self, ids: Tensor) -> Tensor:
        if not self.longest:
            count = max(1, round(self.share * (ids.shape[1] - 2)))
            places = 1 + torch.multinomial(self.odds[ids[:, 1:-1]], count)  # [CLS] and [SEP] stay
            return torch.zeros_like(ids, dtype=torch.bool).scatter(1, places, True)
        rng = np.random.default_rng(int(torch.randint(2**31, ())))  # follows torch's seed
        starts = self.starts_word[ids].cpu().numpy()
        spans = [choose_spans(row, self.longest, rng, self.share) for row in starts]
        return torch.from_numpy(np.stack(spans)).to(ids.device)

    def corrupt(self, rows: Sequence[np.ndarray] | np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        """The true ids x, the input x̂, and which tokens I were chosen. Each is (B, T).

        Of the chosen tokens, 80% are masked, 10% become a random one and 10% are left alone.
        """
        ids = torch.from_numpy(np.array(rows, np.int64)).to(device_of(self))
        chosen = self._choose(ids)
        lot = torch.rand(ids.shape, device=ids.device)
        noise = torch.where(lot < 0.8, self.mask_id, torch.randint_like(ids, len(self.starts_word)))
        return ids, torch.where(chosen & (lot < 0.9), noise, ids), chosen

    def start_from(self, shares: np.ndarray, rarity: float = 0.0) -> None:
        """Begin by guessing each piece as often as it is hidden, so that no layer is spent on learning that.

        `rarity` is not the paper's: a single token is hidden in proportion to its share to the power −rarity.
        """
        odds = np.maximum(shares, RARE) ** -rarity
        self.odds.copy_(torch.from_numpy(odds))
        self.head.bias.data.copy_(torch.from_numpy(np.log(shares * odds / (shares @ odds))))

    def row_losses(self, rows: np.ndarray) -> Tensor:
        raise NotImplementedError

    def held_out(self, rows: np.ndarray) -> np.ndarray:
        """Each row's loss. Every model meets the same masks."""
        with evaluating(self), seeded(0), autocast(device_of(self)):
            losses = [self.row_losses(rows[start : start + 32]) for start in range(0, len(rows), 32)]
        return torch.cat(losses).float().cpu().numpy()


class WordHead(nn.Module):
    """e(x)·h_i for every piece x, where e is the embedding table itself: (N, D) to (N, vocabulary)."""

    def __init__(self, width: int, table: Tensor) -> None:
        super().__init__()
        wide = table.shape[1]
        self.layers = nn.Sequential(nn.Linear(width, wide), nn.GELU("tanh"), nn.LayerNorm(wide))
        self.layers.apply(initialise)
        self.bias = nn.Parameter(torch.zeros(len(table)))

    def forward(self, states: Tensor, table: Tensor) -> Tensor:
        return F.linear(self.layers(states), table, self.bias)


class MaskedLanguageModel(Pretraining):
    """§2.1: the mean of −log P(x_i | x̂) over the chosen tokens i."""

    def __init__(self, model: Funnel, tokenizer: Any, longest: int = 5, **options: Any) -> None:
        super().__init__(model, tokenizer, longest, **options)
        self.head = WordHead(model.layout.width, model.get_parameter("words.weight"))

    def row_losses(self, rows: Sequence[np.ndarray] | np.ndarray) -> Tensor:
        ids, corrupted, chosen = self.corrupt(rows)
        states = self.head.layers(self.model.decode(Inputs.whole(corrupted), chosen, self.skip_dropout))
        table = self.model.get_parameter("words.weight")
        losses = linear_cross_entropy(states, table, self.head.bias, ids[chosen])  # (N,)
        return losses.new_zeros(ids.shape).masked_scatter(chosen, losses).sum(1) / chosen.sum(1).clamp(min=1)

    def forward(self, rows: Sequence[np.ndarray]) -> Tensor:
        return self.row_losses(rows).mean()


class Electra(Pretraining):
    """§2.1: a generator of 1/4 the size fills the gaps, giving x̃. The model must say where x̃ ≠ x."""

    def __init__(
        self,
        model: Funnel,
        tokenizer: Any,
        longest: int = 0,
        weight: float = DISCRIMINATOR_WEIGHT,
        **options: Any,
    ) -> None:
        super().__init__(model, tokenizer, longest, **options)
        self.weight = weight  # of the discriminator's loss beside the generator's
        big, width = model.layout, 2 * max(1, model.layout.width // 8)
        heads = max(1, big.heads // 4)
        small = replace(big, width=width, heads=heads, head_width=width // heads, inner=big.inner // 4)
        self.generator = Funnel(small, decoder=True)
        self.generator.words = nn.Sequential(model.words, nn.Linear(big.width, width))  # one shared table
        self.head = WordHead(width, model.get_parameter("words.weight"))
        self.judge = nn.Sequential(nn.Linear(big.width, big.width), nn.GELU("tanh"), nn.Linear(big.width, 1))

    def start_from(self, shares: np.ndarray, rarity: float = 0.0) -> None:
        """The discriminator too begins with the best constant guess."""
        super().start_from(shares, rarity)
        self.judge.get_parameter("2.bias").data.fill_(math.log(self.share / (1 - self.share)))

    def losses(self, rows: Sequence[np.ndarray] | np.ndarray) -> tuple[Tensor, Tensor]:
        """The generator's mean loss, and the discriminator's for each row."""
        ids, corrupted, chosen = self.corrupt(rows)
        states = self.generator.decode(Inputs.whole(corrupted), chosen)
        logits = self.head(states, self.model.get_parameter("words.weight"))  # (N, vocabulary)
        odds = logits.detach().float().softmax(dim=1).cumsum(dim=1)  # no gradient passes through the draw
        drawn = torch.searchsorted(odds, torch.rand_like(odds[:, :1])).clamp(max=odds.shape[1] - 1)
        filled = ids.masked_scatter(chosen, drawn)  # x̃, (B, T)
        verdicts = self.judge(self.model.decode(Inputs.whole(filled), skip_dropout=self.skip_dropout))[..., 0]
        replaced = (filled != ids).float()  # a lucky guess counts as the original
        wrong = F.binary_cross_entropy_with_logits(verdicts, replaced, reduction="none")
        return F.cross_entropy(logits, ids[chosen]), wrong.mean(dim=1)

    def row_losses(self, rows: np.ndarray) -> Tensor:
        return self.losses(rows)[1]

    def forward(self, rows: Sequence[np.ndarray]) -> Tensor:
        generator, discriminator = self.losses(rows)
        return generator + self.weight * discriminator.mean()
