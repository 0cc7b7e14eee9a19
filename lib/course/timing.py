"""Timing rivals fairly on a machine whose speed drifts."""

import copy
import time
from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from lib.engine.device import evaluating
from lib.engine.progress import progress
from lib.sbert import BiEncoder


def take_turns(rivals: Mapping[str, Callable[[], object]], rounds: int) -> pd.DataFrame:
    """Seconds for each round (rows) and rival (columns), after one round of warming up."""
    seconds = []
    with progress("timing", rounds + 1, unit="round") as bar:
        for _ in range(rounds + 1):
            row = {}
            for name, work in rivals.items():
                began = time.perf_counter()
                work()
                row[name] = time.perf_counter() - began
            seconds.append(row)
            bar.update()
    return pd.DataFrame(seconds[1:])


def padded_copy(encoder: BiEncoder) -> BiEncoder:
    """The same encoder with ordinary attention, which pads each batch to its longest sentence."""
    padded = copy.deepcopy(encoder)
    padded.backbone.set_attn_implementation("sdpa")
    return padded


def encode_in_batches(encoder: BiEncoder, texts: Sequence[str], batch_size: int) -> None:
    """Encode in the order given, with none of `encode`'s own tricks."""
    with evaluating(encoder):
        for start in range(0, len(texts), batch_size):
            encoder(texts[start : start + batch_size]).cpu()
