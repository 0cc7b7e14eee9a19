"""Small models' training steps, against those of another checkout."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from contest import OURS, ROOT, Row, commit_of, require, row, take_turns

from lib.engine.device import precision
from sentlab.cache.stages import Stages
from sentlab.data import parallel
from sentlab.data.source import Data
from sentlab.runner.kernel import KEEP_FREED_MEMORY
from sentlab.studies.laser import lab as laser_lab

BASELINE = "the baseline checkout"
TARGET = 1.4


@contextmanager
def _stepper(tree: Path, job: Path) -> Iterator[Callable[[str], Any]]:
    """A process that trains with the `lib` of `tree`, and keeps freed memory as a lesson's kernel does."""
    command = [sys.executable, str(Path(__file__).with_name("stepper.py")), str(job)]
    env = os.environ | KEEP_FREED_MEMORY | {"PYTHONPATH": str(tree)}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env
    ) as child:

        def ask(request: str) -> Any:
            assert child.stdin and child.stdout
            print(request, file=child.stdin, flush=True)
            if not (answer := child.stdout.readline()):
                raise SystemExit(f"Training with {tree} failed.")
            return json.loads(answer)

        if Path(ask("where")).parents[1] != tree:
            raise SystemExit(f"{tree} is not a checkout of sentlab.")
        yield ask


def _contest(kind: str, settings: dict[str, Any], steps: int, baseline: Path, rounds: int) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        job = Path(scratch, "job")
        job.write_bytes(pickle.dumps((kind, settings)))
        with _stepper(ROOT, job) as ours, _stepper(baseline, job) as theirs:
            gap = require(abs(ours("loss") - theirs("loss")), 1e-4, "The losses")
            rivals = {OURS: partial(ours, "train"), BASELINE: partial(theirs, "train")}
            take_turns(rivals, 1)  # to warm up
            seconds, profile = take_turns(rivals, max(rounds, 5)), ours("profile")
    return row(seconds, steps, "steps", TARGET, difference=gap, profile=profile, baseline=commit_of(baseline))


def _laser_settings(data: Data, steps: int) -> dict[str, Any]:
    tables = parallel.prepare({x: parallel.published(data, x).head(20_000) for x in ("es", "de")}, []).train
    design = replace(laser_lab.BASES["laptop"], languages=["es", "de"], layers=1, hidden=256)
    model, schedule = laser_lab.build(design, tables, Stages())
    encoder, outputs = model.encoder, dict(zip(model.decoder.targets, model.decoder.outputs, strict=True))
    return {
        "vocabulary": encoder.reader.tokenizer.backend_tokenizer.to_str(),
        "shape": (*encoder.backbone.shape, design.dropout),
        "decoder": {
            "vocabulary": encoder.backbone.shape[0],
            "targets": {name: output.get_buffer("pieces").numpy() for name, output in outputs.items()},
            "vector": encoder.dimension,
            "embedding": design.embedding,
            "hidden": design.decoder_hidden,
            "gain": design.gain,
            "centre": design.centre,
            "dropout": design.vector_dropout,
            "word_dropout": design.word_dropout,
        },
        "batches": [tuple(schedule[i]) for i in np.random.default_rng(0).choice(len(schedule), steps)],
    }


def steps(data: Data, rounds: int, baseline: Path, count: int = 12) -> Iterator[tuple[str, Row]]:
    """A Funnel's step takes the same time on any ids, so these are random."""
    kind, baseline = precision(torch.device("cpu")), baseline.resolve()
    masked = {"rows": np.random.default_rng(0).integers(5, 8_000, (32 * count, 48)), "pieces": 8_000}
    yield (
        f"Funnel B2-2-2H128, MLM on 32 × 48 tokens, {kind}",
        _contest("funnel", masked, count, baseline, rounds),
    )
    translated = _laser_settings(data, 2 * count)
    yield f"LASER's laptop step, {kind}", _contest("laser", translated, 2 * count, baseline, rounds)
