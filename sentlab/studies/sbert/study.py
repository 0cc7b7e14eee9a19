"""All that lessons 01 and 02 use of their study."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import pandas as pd

from lib.engine.training import Recipe
from lib.errors import InputError
from sentlab.core.profiles import REFERENCE
from sentlab.lesson.form import LessonRun
from sentlab.studies.ready_made import score_ready_made
from sentlab.studies.sbert import claims, diagrams, embeddings, objectives, plots, side_studies, tables
from sentlab.studies.sbert.backbone import Backbone
from sentlab.studies.sbert.outlines import LESSONS, OBJECTIVES
from sentlab.studies.sbert.tasks import Arguments, Inference, ScoredPairs, Similarity, Transfer, Triplets
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial

__all__ = ["Backbone", "claims", "diagrams", "embeddings", "objectives", "plots", "side_studies", "tables"]

JUDGES = embeddings.JUDGES | objectives.JUDGES
SEEDS_SEEN = 3  # S4 was judged before with the seeds below this
FRESH_SEEDS = 6


def start(lesson: str, variables: Mapping[str, Any]) -> LessonRun:
    run = LessonRun(lesson, variables, LESSONS[lesson], JUDGES)
    if "arguments" in run.sections and not run.has("bws", "train"):  # it is not on the Hub
        run.leave_out("arguments")
    run.say_what_was_found(claims.FOUND[lesson])
    return run


def seven_sets(size: SimpleNamespace) -> Similarity:
    """Lesson 01's task."""
    return Similarity(tuple(claims.STS_SETS), size.test_pairs, dev_pairs=size.test_pairs)


def tasks(size: SimpleNamespace) -> SimpleNamespace:
    """Lesson 02's tasks. The recipe was chosen on STSb's dev pairs."""
    recipe = Recipe(
        batch_size=size.batch_size,
        learning_rate=size.learning_rate,
        head_factor=size.head_factor,
        dropout=size.dropout,
        evaluations=4,
    )
    on_scores = replace(recipe, epochs=size.epochs)
    nli = Inference(size.nli_pairs, size.nli_words, replace(recipe, keep_best=False))  # no STS label chooses
    return SimpleNamespace(
        nli=nli,
        short_nli=nli.only(size.ablation_pairs),
        scored=ScoredPairs(size.stsb_pairs, on_scores),
        stsb=Similarity(("STSb",), 0, size.dev_pairs),
        sts=Similarity(tuple(claims.STS_SETS), size.test_pairs, size.dev_pairs, objectives.WATCHED),
        triplets=Triplets(size.triplets, recipe),
        transfer=Transfer(size.probe_texts),
        cross_topic=Arguments(size.topics, on_scores, new_topic=True),
        in_topic=Arguments(size.topics, on_scores, new_topic=False),
    )


def main_seeds(run: LessonRun) -> int:
    return int(max(run.size.seeds, run.size.baseline_seeds))


def fresh_seeds(run: LessonRun) -> range:
    """For S4, which has more than the other experiments unless the reader has changed their number."""
    as_recorded = run.profile in ("laptop", REFERENCE) and run.size.seeds == OBJECTIVES.sizes["seeds"].laptop
    count = max(FRESH_SEEDS, run.size.baseline_seeds) if as_recorded else main_seeds(run)
    return range(SEEDS_SEEN, SEEDS_SEEN + count)


def score_untuned(trial: Trial, task: Any, model: Backbone | None) -> None:
    """With no model, the task's cheap baseline."""
    task.score(trial, model.bi_encoder(trial) if model else None)


def baselines(run: LessonRun, name: str, task: Any, model: Backbone | None = None) -> Results:
    """The task's cheap baseline, and the model before any training."""
    cheap = "majority class" if isinstance(task, Transfer) else "TF-IDF"
    arms = {cheap: {"task": task, "model": None}}
    if model:
        arms["untuned"] = {"task": task, "model": model}
    return run.trials(f"{name} baselines", score_untuned, arms)


def untuned(run: LessonRun, name: str, task: Any, models: Mapping[str, Backbone]) -> Results:
    return run.trials(name, score_untuned, {arm: {"task": task, "model": x} for arm, x in models.items()})


def checkpoint(run: LessonRun, name: str, task: Any) -> Results:
    """The authors' own weights, through our code."""
    return run.trials(name, score_ready_made, {"checkpoint": {"task": task, "model": run.size.checkpoint}})


def typed_pairs(lines: Iterable[str]) -> list[tuple[str, str, float]]:
    """From lines of the form "first | second | score"."""
    pairs = []
    for number, line in enumerate(lines, 1):
        *texts, score = (part.strip() for part in line.split("|"))
        if len(texts) != 2 or not all(texts) or not 0 <= pd.to_numeric(score, errors="coerce") <= 1:
            raise InputError(
                f"Line {number} should read: first sentence | second sentence | score from 0 to 1."
            )
        pairs.append((texts[0], texts[1], float(score)))
    return pairs
