"""Training on the stored states of frozen layers: its speed, and its memory as the texts grow."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
from contest import BERT, OURS, Row, profile, require, row, take_turns, timed
from growth import MEASURE

import lib
from lib.engine.device import evaluating, precision
from lib.engine.training import Recipe, train
from lib.sbert import Regression
from sentlab.cache.states import freeze
from sentlab.data.source import Data, rows
from sentlab.data.splits import sentences
from sentlab.workbench import STUDENT

TRAIN = """
import json, pathlib, sys, lib
from lib.engine.training import Recipe
from lib.engine.training import train
from lib.sbert import Regression
from sentlab.cache.states import freeze
folder = pathlib.Path(sys.argv[2])
texts, encoder = json.loads((folder / "texts.json").read_text()), freeze(lib.load(sys.argv[1]), 4, folder)
train(Regression(encoder), [(a, b, 0.5) for a, b in zip(texts[::2], texts[1::2])], Recipe(steps=20))
encoder.score(texts[:200], texts[-200:])
"""


def _speed(data: Data, rounds: int, count: int) -> Row:
    pairs, recipe = rows(data.pairs("stsb", "train").sample(count, random_state=0)), Recipe(batch_size=16)
    with tempfile.TemporaryDirectory() as folder:
        top, whole = Regression(freeze(lib.load(BERT), 10, Path(folder))), Regression(lib.load(BERT))

        def store() -> None:
            with top.learning(pairs):
                pass

        first = timed(store)
        with evaluating(top), evaluating(whole):
            gap = require(abs(float(top(pairs[:16]) - whole(pairs[:16]))), 1e-5, "The losses")
        rivals = {
            OURS: partial(train, top, pairs, recipe),
            "all twelve layers": partial(train, whole, pairs, recipe),
        }
        facts = {"difference": gap, "seconds_to_store": round(first, 2), "profile": profile(rivals[OURS])}
        return row(take_turns(rivals, rounds), len(pairs), "pairs", 4.0, **facts)


def _memory(texts: list[str]) -> Row:
    """A whole process that stores the states of every text, and then trains."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "texts.json").write_text(json.dumps(texts))
        peak = subprocess.check_output(
            [sys.executable, "-c", MEASURE, sys.executable, "-c", TRAIN, STUDENT, folder]
        )
        stored = sum(path.stat().st_size for path in Path(folder).glob("*/*"))
    return {"stored_mb": round(stored / 2**20), "peak_mb": round(float(peak))}


def frozen(
    data: Data, rounds: int, pairs: int = 80, counts: tuple[int, ...] = (1_000, 10_000)
) -> Iterator[tuple[str, Row]]:
    kind = precision(torch.device("cpu"))
    yield f"training BERT-base's top two layers on stored states, {kind}", _speed(data, rounds, pairs)
    texts = sentences(data.pairs("stsb", "train").sample(frac=1, random_state=0))
    for count in counts:
        yield f"{len(texts[:count]):,} texts", _memory(texts[:count])
