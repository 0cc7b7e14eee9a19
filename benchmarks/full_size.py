"""A few real updates of each paper's full-size model, and from its FLOPs, what the `paper` profile costs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from contest import BERT, Row, matrix_weights
from transformers import AutoTokenizer

import lib
from lib import funnel, sbert
from lib.engine.training import Objective, Recipe, train
from lib.folders.pretrained import locate
from lib.folders.sbert import load_cross_encoder
from lib.funnel import cost
from sentlab.cache.stages import Stages
from sentlab.data import parallel
from sentlab.data.source import Data, rows
from sentlab.studies.funnel import prose
from sentlab.studies.laser import lab as laser_lab

STEPS = 3
# Roughly the tokens that each notebook trains on, with all its sections. A forward pass counts a third.
BERT_TOKENS = [
    ("01", "scoring 24,000 STS pairs with three poolings", 3 * 24_000 * 30 / 3),
    ("02", "80 runs on 940,000 NLI pairs, 10 on 1.8 million triplets", 80 * 940e3 * 36 + 10 * 1.8e6 * 100),
    ("03", "60 students on 12,000 pairs, and 200,000 teacher scores", 60 * 12e3 * 28 + 200e3 * 28 / 3),
    ("04", "about 120 runs of 300,000 pairs, for three domains", 123 * 300e3 * 32),
]
LASER_TOKENS = [
    ("05", "its two main models, 17 epochs each, for each million pairs", 2 * 17 * 1e6 * 10),
    ("06", "encoding 600,000 texts with each of 05's models", 2 * 600e3 * 20 / 3),
]
FUNNEL_TOKENS = [
    ("07", "timing 20 rounds of some 20 layouts and lengths", 20 * 20 * 8_192),
    ("08", "65 pretraining runs of a million updates; one is 1/65 of this", 65 * 1e6 * 256 * 512),
]


def _run(objective: Objective, examples: Sequence[Any], recipe: Recipe, flops: float, tokens: Any) -> Row:
    weight = [weight for weight in objective.parameters() if weight.ndim == 2][2]
    before = weight.detach().clone()
    history = train(objective, examples, replace(recipe, steps=STEPS, accumulate=1, mixed_precision=False))
    if torch.equal(before, weight):
        raise SystemExit("Training did not move the weights.")
    return {
        "parameters": sum(weight.numel() for weight in objective.parameters()),
        "flops_per_token": flops,
        "losses": history.losses,
        "seconds": history.seconds / STEPS,
        "estimates": [(notebook, work, flops * count) for notebook, work, count in tokens],
    }


def steps(data: Data, _: int) -> Iterator[tuple[str, Row]]:
    """A weight costs two operations for each token on the way forward, and four on the way back."""
    pairs, batch = rows(data.pairs("stsb", "train", limit=48)), {"batch": "16 pairs"}
    encoder = lib.load(BERT, max_length=128)
    flops = 6 * matrix_weights(encoder.backbone.encoder)
    yield "SBERT: BERT-base", _run(sbert.Regression(encoder), pairs, Recipe(), flops, BERT_TOKENS) | batch
    teacher = sbert.PairScoring(load_cross_encoder(BERT, max_length=128))
    yield "AugSBERT's teacher: BERT-base", _run(teacher, pairs, Recipe(), flops, []) | batch

    languages = ["es", "de", "fr"]
    tables = parallel.prepare({x: parallel.published(data, x).head(40_000) for x in languages}, []).train
    design = replace(laser_lab.BASES["paper"], languages=languages, batch_tokens=256, batches=1)
    model, schedule = laser_lab.build(design, tables, Stages())
    network, decoder = model.encoder.backbone, model.decoder
    every_token = decoder.from_token, decoder.from_state, decoder.narrow, decoder.outputs[0]
    flops = 6 * matrix_weights(network.forwards, network.backwards, *every_token)
    found = _run(model, schedule, laser_lab.recipe_of(design), flops, LASER_TOKENS)
    yield "LASER: five layers, 50,000 merges", found | {"batch": "256 tokens"}

    tokenizer = AutoTokenizer.from_pretrained(locate(BERT))
    text = prose.rows(tokenizer, prose.articles(data.table("wikitext", "train").text)[:4], 512)
    layout = funnel.Layout.named("B6-6-6H768", vocabulary=len(tokenizer))
    flops = 3 * cost.counted_flops(layout, 512, decoder=True) / 512
    for name, objective, tokens in (
        ("MLM", funnel.MaskedLanguageModel, FUNNEL_TOKENS),
        ("ELECTRA", funnel.Electra, []),
    ):
        learner = objective(funnel.Funnel(layout, decoder=True), tokenizer)
        found = _run(
            learner, list(text), Recipe(batch_size=1, learning_rate=1e-4, warmup=0.01), flops, tokens
        )
        yield f"Funnel: B6-6-6H768, {name}", found | {"batch": "512 tokens"}
