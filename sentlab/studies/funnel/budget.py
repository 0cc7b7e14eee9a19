"""How lesson 08 builds and trains a model at its profile's scale. The choices were made on dev texts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, Self

from torch import nn

from lib.engine.device import pick_device
from lib.engine.training import Recipe
from lib.funnel import Funnel, Layout
from lib.funnel.attention import Layer
from lib.funnel.pretraining import Pretraining
from sentlab.studies.funnel.news import Text
from sentlab.trials.trial import Trial

WORTH_COMPILING = 500  # updates; a shorter trial is over before the compiler has started


def quick_start(model: Funnel) -> None:
    """Initial weights for a short run, the same for every layout."""
    for table in (model.words, model.positions):
        if isinstance(table, nn.Embedding):
            table.weight.data *= 5
    if model.segments:  # with one text a row it adds the same to every state, and would drown the words
        model.segments.weight.requires_grad_(False).zero_()
    for layer in model.modules():
        if isinstance(layer, Layer):  # attention then passes on what it reads from the start, as pooling does
            nn.init.orthogonal_(layer.v.weight)
            layer.out.weight.data.copy_(0.4 * layer.v.weight.data.T)


@dataclass(frozen=True)
class Budget:
    width: int
    pretraining: Recipe
    tuning: Recipe
    masked_share: float
    rarity: float
    as_published: bool  # with none of the aids for a short run

    @classmethod
    def of(cls, size: SimpleNamespace, as_published: bool) -> Self:
        pretraining = Recipe(
            steps=size.updates,
            batch_size=size.batch_size,
            learning_rate=size.learning_rate,
            evaluations=10,
            keep_best=False,
        )
        tuning = Recipe(epochs=3, batch_size=32, learning_rate=size.tuning_rate)
        if as_published:
            pretraining = replace(pretraining, accumulate=32, warmup=0.01)
        else:
            pretraining = replace(pretraining, embedding_factor=10, warmup=0.15)
            tuning = replace(tuning, epochs=2, batch_size=16, embedding_factor=3)
        return cls(size.width, pretraining, tuning, size.masked_share, size.rarity, as_published)

    def layout(self, blocks: str, width: int, **switches: Any) -> Layout:
        heads = max(2, width // 32)
        narrow = {} if self.as_published else {"heads": heads, "head_width": width // heads, "dropout": 0.0}
        return Layout.named(f"{blocks}H{width}", **narrow, **switches)

    def funnel(self, trial: Trial, text: Text, blocks: str, **switches: Any) -> Funnel:
        """Untrained, and with its decoder."""
        layout = self.layout(blocks, trial.size(self.width, 16), vocabulary=len(text.tokenizer), **switches)
        model = Funnel(layout, decoder=True)
        if not self.as_published:
            quick_start(model)
        return model.to(pick_device())

    def learner(
        self, trial: Trial, text: Text, objective: Callable[..., Pretraining], model: Funnel, **options: Any
    ) -> Pretraining:
        """The model with its pretraining objective. The paper's MLM hides spans of words."""
        if self.as_published:
            return objective(model, text.tokenizer, share=self.masked_share, **options).to(pick_device())
        is_long = (self.pretraining.steps or 0) >= WORTH_COMPILING
        options |= {"longest": 0, "share": self.masked_share, "compiled": trial.size(is_long, False)}
        learner = objective(model, text.tokenizer, **options)
        learner.start_from(text.frequencies, self.rarity)
        return learner.to(pick_device())

    def pretraining_of(self, model: Funnel) -> Recipe:
        """A flat model bears twice the rate in its layers, and learns more with it. A Funnel may collapse."""
        recipe = self.pretraining
        if self.as_published or len(model.blocks) > 1:
            return recipe
        return replace(recipe, learning_rate=2 * recipe.learning_rate, embedding_factor=5)

    @property
    def from_scratch(self) -> Recipe:
        """Its words are still random, so they must learn faster."""
        return self.tuning if self.as_published else replace(self.tuning, embedding_factor=30)
