"""The design of lesson 03's second attempt. It still gives the other tasks their rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from lib import augsbert
from lib.engine.training import Recipe
from sentlab.data.models import BERT, MS_MARCO
from sentlab.studies.augsbert.learners import Learner
from sentlab.studies.augsbert.tasks import InDomain
from sentlab.trials.trial import Trial

SEEDS, POOL = 3, 3_000
TASKS = ("stsb", "spanish", "bws-in-topic", "quora", "mrpc")
_RECIPE = Recipe(batch_size=16, dropout=False, evaluations=5, keep_best=False)
DESIGN = InDomain(
    "stsb",
    teacher=Learner(MS_MARCO, replace(_RECIPE, epochs=3.0, learning_rate=1e-4)),
    student=Learner(BERT, replace(_RECIPE, epochs=1.0, learning_rate=1e-3, head_factor=3.0), 12, frozen=11),
    gold_pairs=400,
    gold_copies=3,
    k=2,
    dev_pairs=400,
    test_pairs=0,
    redrawn=False,
    both_orders=False,
)


def _as_many_as_bm25(trial: Trial, task: InDomain, gold: pd.DataFrame) -> augsbert.Sampler:
    return augsbert.Random(max(1, len(augsbert.BM25(task.k).pairs(gold))), trial.seed)


def _kde(trial: Trial, task: InDomain, gold: pd.DataFrame) -> augsbert.Sampler:
    return augsbert.KDE(trial.size(POOL, 20), trial.seed, sequential=True)


def samplers(todays: Mapping[str, Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    """Its arms. It shares those of semantic search with today's design, and had no control."""
    own = {"random": _as_many_as_bm25, "KDE": _kde, "BM25": augsbert.BM25(DESIGN.k)}
    searches = {name: todays[name] for name in ("semantic", "BM25 + semantic")}
    return {"gold only": {}} | {name: {"sampler": sampler} for name, sampler in own.items()} | searches
