"""Training a bi-encoder, a Funnel and LASER."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from contest import GPU_TARGET, OURS, Row, fastest, profile, require, row, take_turns
from datasets import Dataset
from plain_laser import PlainLaser
from sentence_transformers import (
    SentenceTransformer,
    SentenceTransformerTrainer,
    SentenceTransformerTrainingArguments,
)
from sentence_transformers.sentence_transformer.losses import CosineSimilarityLoss
from sentence_transformers.util import batch_to_device
from transformers import FunnelBaseModel, FunnelConfig

import lib
from lib.engine.device import autocast, evaluating, pick_device, precision
from lib.engine.training import Recipe, train
from lib.folders.funnel import from_transformers
from lib.funnel import Inputs
from lib.funnel.groups import in_groups
from lib.sbert import Regression
from sentlab.cache.stages import Stages
from sentlab.data import parallel
from sentlab.data.source import Data, rows
from sentlab.studies.laser import lab as laser_lab
from sentlab.workbench import STUDENT


def against_the_trainer(model: str, pairs: pd.DataFrame, batch_size: int, bf16: bool, rounds: int) -> Row:
    device = pick_device()
    ours, theirs = Regression(lib.load(model)), SentenceTransformer(model, device=device.type)
    loss, some = CosineSimilarityLoss(theirs), pairs.head(16)
    with evaluating(ours), evaluating(theirs):
        features = [theirs.preprocess(some[side].tolist()) for side in ("text_a", "text_b")]
        features = [batch_to_device(side, device) for side in features]
        gap = ours(rows(some)) - loss(features, torch.tensor(some.label.tolist(), device=device))
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        settings = SentenceTransformerTrainingArguments(
            folder,
            num_train_epochs=1,
            per_device_train_batch_size=batch_size,
            learning_rate=2e-5,
            weight_decay=0.01,
            optim="adamw_torch_fused",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
            use_cpu=device.type == "cpu",
        )
        # What the trainer's bf16=True does, but that would switch Accelerate for our side as well.
        vars(loss)["forward"] = autocast(device, bf16)(loss.forward)
        trainer = SentenceTransformerTrainer(theirs, settings, Dataset.from_pandas(pairs), loss=loss)

        def peer() -> None:
            trainer.optimizer = trainer.lr_scheduler = None
            trainer.train()

        work = partial(train, ours, rows(pairs), Recipe(batch_size=batch_size, mixed_precision=bf16))
        seconds = take_turns({OURS: work, "its trainer, with fused AdamW": peer}, rounds)
    difference = require(abs(float(gap)), 1e-5, "The losses")
    if device.type == "cpu":
        return row(seconds, len(pairs), "pairs", 2.5, difference=difference, profile=profile(work))
    return row(seconds, len(pairs), "pairs", GPU_TARGET, difference=difference)


def bi_encoder(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    """In bf16 too where the processor has it, since that is then the faster setting of both sides."""
    pairs = data.pairs("stsb", "train", limit=480)
    for kind in dict.fromkeys(["fp32", precision(torch.device("cpu"))]):
        found = against_the_trainer(STUDENT, pairs, 16, kind == "bf16", rounds)
        yield f"training on STSb, MiniLM, 16 pairs a step, {kind}", found


def funnel(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    """One batch of sentence pairs and reviews, as they come."""
    texts = [row[:2] for row in rows(data.pairs("glue_pairs", "train", limit=6))]
    texts += data.table("imdb", "train", limit=2)["text"].tolist()
    reader = lib.load(STUDENT, max_length=128).reader
    inputs = Inputs.of_tokens(reader(texts)[0], torch.device("cpu"))
    real = torch.arange(inputs.ids.shape[1]) < inputs.lengths[:, None]
    torch.manual_seed(0)
    theirs = FunnelBaseModel(FunnelConfig(block_sizes=[4, 4, 4])).eval()
    ours, config = from_transformers(theirs).eval(), theirs.config

    def run_ours() -> torch.Tensor:
        return in_groups(ours, inputs, config.d_model)

    def run_theirs(attention: str) -> torch.Tensor:
        config.attention_type = attention
        return theirs(inputs.ids, real.long(), inputs.segments).last_hidden_state[:, 0]

    def step(model: torch.nn.Module, run: Any) -> None:
        model.train().zero_grad()
        run()[:, 0].sum().backward()

    with torch.no_grad():  # transformers needs padding after a text to give our result
        gap = (run_ours() - run_theirs("relative_shift"))[inputs.lengths < real.shape[1] - 8].abs().max()
    kinds = ("relative_shift", "factorized")
    settings = {f"transformers, {kind}": partial(step, theirs, partial(run_theirs, kind)) for kind in kinds}
    best, work = fastest(settings), partial(step, ours, run_ours)
    facts = {"difference": require(float(gap), 2e-5, "The states"), "profile": profile(work)}
    seconds = take_turns({OURS: work, best: settings[best]}, rounds)
    yield (
        "Funnel B4-4-4H768, forward and backward",
        row(seconds, len(texts), "texts", 1.2, **facts, lengths=inputs.lengths.tolist()),
    )


def laser(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    """Both take the same pairs, as many in each step. Only ours groups them by length."""
    tables = parallel.prepare({x: parallel.published(data, x).head(20_000) for x in ("es", "de")}, []).train
    design = replace(laser_lab.BASES["laptop"], languages=["es", "de"], layers=1, hidden=256, word_dropout=0)
    ours, schedule = laser_lab.build(design, tables, Stages())
    plain, rng = PlainLaser(ours.cpu()), np.random.default_rng(0)
    chosen = rng.choice(
        [i for i, target in enumerate(schedule.languages) if target == "en"], 40, replace=False
    )
    pairs = np.concatenate([schedule.rows(i) for i in chosen])
    bounds = np.cumsum([0, *(len(schedule.rows(i)) for i in chosen)])
    grouped = replace(schedule, pairs=pairs, bounds=bounds, languages=["en"] * len(chosen))
    mixed = replace(grouped, pairs=rng.permutation(pairs))
    with evaluating(ours), evaluating(plain):
        gap = require(abs(float(ours([mixed[0]]) - plain([mixed[0]]))), 1e-4, "The losses")
    fit = partial(train, recipe=Recipe(batch_size=1, mixed_precision=False))
    work = partial(fit, ours, grouped)
    facts = {"difference": gap, "profile": profile(work)}
    seconds = take_turns({OURS: work, "plain and padded": partial(fit, plain, mixed)}, rounds)
    yield "training LASER at the laptop size", row(seconds, len(pairs), "pairs", 1.5, **facts)
