"""What a student learns: to order labelled pairs, or to pick each question's answer out of its batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from lib.engine.measures import rescaled, row_by_row
from lib.engine.training import Recipe
from lib.sbert.in_batch import InBatch, Prompted
from lib.sbert.objectives import Batch, labels_of
from sentlab.data.source import rows

Examples = list[tuple[Any, ...]]
SHARPNESS = 20
STUDENT_RECIPE = Recipe(epochs=2, learning_rate=2e-4, evaluations=4, dropout=False)
SEARCH_RECIPE = Recipe(epochs=2, batch_size=64, learning_rate=3e-4, evaluations=2, dropout=False)


class Ranking(Prompted):
    """Of any two pairs in a batch, the one with the higher label should have the higher cosine.

    A ready-made encoder rightly puts two questions on one subject near each other, though their label
    is "not a duplicate". Pulling that cosine to 0 would undo what it knows. This asks only for the order.
    """

    def forward(self, batch: Batch) -> Tensor:
        measure = self.encoder.usage.measure
        u, v = rescaled(torch.cat(self.embed(batch)), measure).chunk(2)
        cosines = row_by_row(u, v, measure)
        labels = labels_of(batch, cosines.device)
        weights = (labels[:, None] - labels).relu()  # how far pair i should lie above pair j
        losses = F.softplus(SHARPNESS * (cosines - cosines[:, None]))
        return (weights * losses).sum() / weights.sum().clamp(min=1e-6)


def with_labels(gold: pd.DataFrame, silver: pd.DataFrame | None = None) -> Examples:
    """(first text, second text, label) for each gold and silver pair."""
    return rows(pd.concat([gold, silver])[["text_a", "text_b", "label"]])


def with_negatives(gold: pd.DataFrame, silver: pd.DataFrame | None = None) -> Examples:
    """(question, answer), and the question's hard negative if it has one."""
    negatives = {} if silver is None else {q: (text,) for q, text, _ in silver.itertuples(index=False)}
    return [(q, a, *negatives.get(q, ())) for q, a in zip(gold["text_a"], gold["text_b"], strict=True)]


@dataclass(frozen=True)
class Loss:
    """An objective, the recipe that suits it, and how gold and silver pairs become its examples."""

    objective: type[Prompted]
    recipe: Recipe
    examples: Callable[[pd.DataFrame, pd.DataFrame | None], Examples]


RANKING = Loss(Ranking, STUDENT_RECIPE, with_labels)
IN_BATCH = Loss(InBatch, SEARCH_RECIPE, with_negatives)
