"""Seed optimisation: start several runs, and finish only the most promising."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from lib.engine.checkpoint import History
from lib.engine.training import Recipe

Model = TypeVar("Model")
PARTS = 5  # the runs are compared after the first of so many parts: 20%


def optimise_seed(
    fit: Callable[[Recipe, int | None], tuple[Model, History]],
    recipe: Recipe,
    examples: int,
    seeds: Iterable[int] = range(5),
) -> tuple[Model, int, dict[int, float]]:
    """The finished model, its seed, and every seed's dev score at 20%.

    `fit(recipe, stop_at)` trains any kind of model with a dev score and a checkpoint, so a second call
    continues the first. A trial follows the full run's schedule: it really is that run's beginning.
    """
    pause = math.ceil(recipe.total_steps(examples) / PARTS)
    recipes = {seed: replace(recipe, seed=seed, evaluations=PARTS) for seed in seeds}
    early = {seed: dict(fit(trial, pause)[1].dev)[pause] for seed, trial in recipes.items()}
    best = max(early, key=early.__getitem__)
    return fit(recipes[best], None)[0], best, early
