"""Encoding and training speed against sentence-transformers, as ratios within one run.

    python benchmarks/speed.py [--data FOLDER] [--out benchmarks/speed.json]

Both sides get the same model, texts, threads and fp32 arithmetic. They take turns, and medians count.
"""

import argparse
import contextlib
import io
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from datasets import Dataset
from sentence_transformers import (
    SentenceTransformer,
    SentenceTransformerTrainer,
    SentenceTransformerTrainingArguments,
)
from sentence_transformers.sentence_transformer.losses import CosineSimilarityLoss

import lib
from lib.course.record import hardware, versions
from lib.data.source import Data, rows
from lib.engine.training import Recipe, train
from lib.files import write_json
from lib.sbert import Regression

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PAIRS_PER_STEP = 16


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def take_turns(contenders: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Each contender's median seconds."""
    times = [{name: measure() for name, measure in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(row[name] for row in times) for name in contenders}


def encoding(texts: list[str], rounds: int) -> dict[str, Any]:
    ours, theirs = lib.load(MODEL, device="cpu"), SentenceTransformer(MODEL, device="cpu")
    difference = float(np.abs(ours.encode(texts) - theirs.encode(texts)).max())  # and a warm-up
    if difference > 1e-5:
        raise SystemExit(f"The vectors differ by {difference}.")
    contenders: dict[str, Callable[[], float]] = {"sentlab": partial(timed, partial(ours.encode, texts))}
    for size in (16, 32, 64, 128, 256):
        contenders[f"peer, batch {size}"] = partial(timed, partial(theirs.encode, texts, batch_size=size))
    rates = {name: len(texts) / seconds for name, seconds in take_turns(contenders, rounds).items()}
    peer = max(rate for name, rate in rates.items() if name != "sentlab")
    return {
        "sentences": len(texts),
        "per_second": rates,
        "largest_difference": difference,
        "ratio": rates["sentlab"] / peer,
    }


def train_ours(pairs: pd.DataFrame) -> float:
    objective = Regression(lib.load(MODEL, device="cpu"))
    return timed(
        lambda: train(objective, rows(pairs), Recipe(batch_size=PAIRS_PER_STEP, mixed_precision=False))
    )


def train_theirs(pairs: pd.DataFrame) -> float:
    model = SentenceTransformer(MODEL, device="cpu")
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        settings = SentenceTransformerTrainingArguments(
            folder,
            num_train_epochs=1,
            per_device_train_batch_size=PAIRS_PER_STEP,
            learning_rate=2e-5,
            weight_decay=0.01,
            optim="adamw_torch_fused",
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
            use_cpu=True,
        )
        table = Dataset.from_pandas(pairs, preserve_index=False)
        return timed(
            SentenceTransformerTrainer(model, settings, table, loss=CosineSimilarityLoss(model)).train
        )


def training(pairs: pd.DataFrame, rounds: int) -> dict[str, Any]:
    seconds = take_turns(
        {"sentlab": partial(train_ours, pairs), "peer": partial(train_theirs, pairs)}, rounds
    )
    rates = {name: len(pairs) / taken for name, taken in seconds.items()}
    return {"pairs": len(pairs), "per_second": rates, "ratio": rates["sentlab"] / rates["peer"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=os.environ.get("SENTLAB_DATA", "hub"), help="hub or a data folder")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, help="also write the result to this JSON file")
    options = parser.parse_args()
    data = Data(options.data)
    test = data.pairs("stsb", "test")
    result = {
        "model": MODEL,
        "hardware": hardware() | {"precision": "fp32"},
        "versions": versions("sentence-transformers"),
        "rounds": options.rounds,
        "encoding": encoding(list(dict.fromkeys([*test["text_a"], *test["text_b"]])), options.rounds),
        "training": training(data.pairs("stsb", "train", limit=640), options.rounds),
    }
    print(json.dumps(result, indent=2))
    if options.out:
        write_json(options.out, result)


if __name__ == "__main__":
    main()
