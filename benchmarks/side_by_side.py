"""`--jobs`: a trial on each core, against one trial at a time on all of them."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from contest import BERT, OURS, Row, require, row, take_turns

import lib
from lib import funnel
from lib.engine.training import Recipe, train
from lib.sbert import Regression
from sentlab.data import parallel
from sentlab.data.source import Data, rows
from sentlab.studies.funnel import prose
from sentlab.studies.laser import lab
from sentlab.trials import workers
from sentlab.trials.design import Design
from sentlab.trials.setup import Setup
from sentlab.trials.task import Task
from sentlab.trials.trial import Trial

# These call `train` themselves, so that no round finds an earlier one's work in the cache.


def _funnel(trial: Trial, tokenizer: Any, text: np.ndarray) -> None:
    model = funnel.Funnel(funnel.Layout.named("B2-2-2H128", vocabulary=len(tokenizer)), decoder=True)
    recipe = Recipe(steps=60, batch_size=32, learning_rate=1e-3, seed=trial.seed)
    trial.log("losses", train(funnel.MaskedLanguageModel(model, tokenizer), list(text), recipe).losses)


def _laser(trial: Trial, tables: lab.Tables) -> None:
    design = replace(
        lab.BASES["laptop"], languages=list(tables), layers=1, hidden=256, updates=60, seed=trial.seed
    )
    trial.log("losses", train(*lab.build(design, tables, trial.stages), lab.recipe_of(design)).losses)


def _bert(trial: Trial, pairs: list[tuple[Any, ...]]) -> None:
    encoder = trial.freeze(lib.load(BERT), 10)
    trial.log("losses", train(Regression(encoder), pairs, Recipe(steps=20, seed=trial.seed)).losses)


class _Vocabulary:
    """As much of a tokenizer as masking needs, in a form that can be fingerprinted."""

    def __init__(self, tokenizer: Any) -> None:
        self.mask_token_id = tokenizer.mask_token_id
        self.pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))

    def __len__(self) -> int:
        return len(self.pieces)

    def convert_ids_to_tokens(self, ids: range) -> list[str]:
        return [self.pieces[i] for i in ids]


def _contest(function: Callable[..., None], settings: dict[str, Any], target: float, rounds: int) -> Row:
    cores, losses = torch.get_num_threads(), {}
    setup = Setup("benchmark", "jobs", "arm", function, settings, stand_ins=(True, False))
    with tempfile.TemporaryDirectory() as folder:
        tasks = [Task(setup, Design(setup.code), seed, "sample", Path(folder)) for seed in range(cores)]

        def perform(jobs: int) -> None:
            done = sorted(workers.perform(tasks, jobs), key=lambda trial: trial.facts["seed"])
            assert {trial.facts["hardware"]["jobs"] for trial in done} == {jobs}
            losses[jobs] = np.stack([trial.rows["value"] for trial in done])

        perform(cores)  # starts the workers, and computes what the trials share
        seconds = take_turns({OURS: partial(perform, cores), "one at a time": partial(perform, 1)}, rounds)
    difference = require(np.abs(losses[cores] / losses[1] - 1).max(), 1e-2, "The losses")
    return row(seconds, len(tasks), "trials", target, difference=difference)


def trials(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    texts = prose.articles(data.table("wikitext", "validation")["text"])
    tokenizer = prose.smaller_vocabulary(lib.load(BERT, layers=1).reader.tokenizer, texts, 8_000)
    text = {"tokenizer": _Vocabulary(tokenizer), "text": prose.rows(tokenizer, texts, 48)[:2_000]}
    tables = parallel.prepare({x: parallel.published(data, x).head(3_000) for x in ("es", "de")}, []).train
    pairs = rows(data.pairs("stsb", "train", limit=320))
    yield "--jobs: Funnel B2-2-2H128", _contest(_funnel, text, 1.6, rounds)
    yield "--jobs: LASER at the laptop size", _contest(_laser, {"tables": tables}, 1.6, rounds)
    yield "--jobs: BERT-base, top two layers", _contest(_bert, {"pairs": pairs}, 1.2, rounds)
