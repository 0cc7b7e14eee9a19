"""Lesson 08's pretraining step: compiled, as it is written, and with transformers' Funnel in its place."""

import statistics
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from contest import OURS, Row, profile, require, row, take_turns
from inference import PRODUCTS, SIDE, matrix_rates
from torch.utils.flop_counter import FlopCounterMode
from transformers import FunnelConfig, FunnelModel

from lib.engine.device import seeded
from lib.engine.training import Recipe, train
from lib.folders.funnel import from_transformers
from lib.funnel import MaskedLanguageModel
from sentlab.data.source import Data
from sentlab.studies.funnel.news import News
from sentlab.trials.trial import Trial

STEPS, PLAIN, PEER = 30, "uncompiled", "transformers"


class Theirs(MaskedLanguageModel):
    """With our masks and our head, which scores only the hidden tokens."""

    peer: FunnelModel

    def forward(self, rows: Sequence[np.ndarray]) -> torch.Tensor:
        ids, corrupted, chosen = self.corrupt(rows)
        states = self.peer(corrupted).last_hidden_state[chosen]
        return F.cross_entropy(self.head(states, self.peer.get_input_embeddings().weight), ids[chosen])


def step(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    text = News(10_000, 512, 1, 0, 33, 4_000).read(Trial(0, data))
    shape = {"block_sizes": [2, 2, 2], "d_model": 32, "n_head": 2, "d_head": 16, "d_inner": 128}
    peer = FunnelModel(FunnelConfig(vocab_size=4_000, hidden_dropout=0.0, attention_dropout=0.0, **shape))
    learners = {}
    for name, kind in ((OURS, MaskedLanguageModel), (PLAIN, MaskedLanguageModel), (PEER, Theirs)):
        with seeded(0):
            learners[name] = kind(
                from_transformers(peer), text.tokenizer, 0, share=0.3, compiled=name == OURS
            )
    learners[PEER].peer = peer
    recipe = Recipe(steps=STEPS, batch_size=32, learning_rate=1e-3, mixed_precision=False)
    with FlopCounterMode(display=False) as counter:
        learners[PLAIN].train()(text.rows[:32]).backward()
    learners[PLAIN].zero_grad()
    works = {name: partial(train, learner, list(text.rows), recipe) for name, learner in learners.items()}
    losses = {name: np.array(work().losses) for name, work in works.items()}  # which also compiles
    gap = require(np.abs(losses[OURS] - losses[PLAIN]).max(), 1e-3, "The losses")
    seconds = take_turns(works | (products := matrix_rates()), rounds)
    peak = 2 * PRODUCTS * SIDE**3 / min(statistics.median(seconds.pop(name)) for name in products)
    share = STEPS * counter.get_total_flops() / statistics.median(seconds[OURS]) / peak
    facts = {"difference": gap, "matrix_gflops": peak / 1e9, "share_of_matrix_rate": share}
    title = "lesson 08's step, B2-2-2H32, compiled"
    against = {name: {OURS: seconds[OURS], name: seconds[name]} for name in (PEER, PLAIN)}
    yield title, row(against[PEER], STEPS, "steps", 2, **facts, profile=profile(works[PLAIN]))
    yield f"{title}, against our own", row(against[PLAIN], STEPS, "steps", 2, difference=gap)
