"""Training by translation (§3.2), with two optional further losses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.device import device_of, evaluating
from lib.engine.training import Objective, Recipe
from lib.laser.batches import Batch
from lib.laser.decoder import Decoder
from lib.laser.encoder import LaserEncoder
from lib.laser.vocabulary import PAD, Sentences, token_ids


@dataclass(frozen=True)
class ConstantRate(Recipe):
    """The schedule of §3.2: no warm-up and no decay."""

    def rate_at(self, step: int, total: int) -> float:
        return self.learning_rate


def pair_features(p: Tensor, h: Tensor) -> Tensor:
    """§4.1: (p, h, p·h, |p - h|) of premises and hypotheses. Two (B, d) matrices give (B, 4d)."""
    return torch.cat([p, h, p * h, (p - h).abs()], dim=1)


def contrastive_loss(x: Tensor, y: Tensor, temperature: float = 0.07) -> Tensor:
    """Not the paper's. Row i of x must pick out row i of y by cosine, and the other way round."""
    logits = F.normalize(x.float()) @ F.normalize(y.float()).T / temperature
    answers = torch.arange(len(x), device=x.device)
    return (F.cross_entropy(logits, answers) + F.cross_entropy(logits.T, answers)) / 2


class Translation(Objective):
    """§3.2: the cross-entropy of the translation, for each token, given the source's vector s.

    `nli` (§5) and `contrastive` (not in the paper) are the weights of the further losses.
    """

    def __init__(
        self, encoder: LaserEncoder, decoder: Decoder, nli: float = 0.0, contrastive: float = 0.0
    ) -> None:
        super().__init__()
        self.encoder, self.decoder, self.nli, self.contrastive = encoder, decoder, nli, contrastive
        self.classifier = nn.Linear(4 * encoder.dimension, 3) if nli else None

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(device_of(self))

    def _vectors(self, padded: np.ndarray) -> Tensor:
        ids = self._tensor(padded)
        return self.encoder.backbone(ids, (ids != PAD).sum(dim=0))

    def loss(self, batch: Batch) -> Tensor:
        s, target = self._vectors(batch.source), self._tensor(batch.target)  # (B, d) and (T, B)
        loss = self.decoder(s, target, batch.language).sum() / (target != PAD).sum()
        if self.classifier is not None and batch.inference is not None:
            sentences, labels = batch.inference
            p, h = self._vectors(sentences).chunk(2)
            logits = self.classifier(pair_features(p, h))  # (pairs, 3)
            loss = loss + self.nli * F.cross_entropy(logits, self._tensor(labels))
        if self.contrastive:
            loss = loss + self.contrastive * contrastive_loss(s, self._vectors(batch.target))
        return loss

    def forward(self, batches: Sequence[Batch]) -> Tensor:
        return torch.stack([self.loss(batch) for batch in batches]).mean()

    def translate(self, texts: Sequence[str], language: str) -> list[str]:
        """What the decoder makes of each text's vector."""
        pieces = self.decoder.greedy(self._tensor(self.encoder.encode(texts)), language)
        return [self.encoder.reader.tokenizer.decode(ids) for ids in pieces]

    def held_out_loss(self, sources: Sequence[str], targets: Sequence[str], language: str) -> np.ndarray:
        """Each pair's cross-entropy, summed so that it compares between vocabularies."""
        vectors = self._tensor(self.encoder.encode(sources, mixed_precision=True))
        wanted, totals = Sentences.of(token_ids(self.encoder.reader, list(targets))), []
        with evaluating(self):
            for rows in np.split(np.arange(len(vectors)), range(128, len(vectors), 128)):
                totals.append(self.decoder(vectors[rows], self._tensor(wanted.padded(rows)), language).sum(0))
        return torch.cat(totals).cpu().numpy()
