"""Timing rivals fairly on a machine whose speed drifts."""

import copy
import time
from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from lib.engine.device import evaluating
from lib.engine.progress import progress
from lib.sbert import BiEncoder


def take_turns(rivals: Mapping[str, Callable[[], object]], rounds: int, warm_up: int = 1) -> pd.DataFrame:
    """Seconds for each round (rows) and rival (columns). The order reverses every round, to cancel drift."""
    seconds = []
    with progress("timing", rounds + warm_up, unit="round") as bar:
        for number in range(rounds + warm_up):
            row = {}
            for name, work in list(rivals.items())[:: -1 if number % 2 else 1]:
                began = time.perf_counter()
                work()
                row[name] = time.perf_counter() - began
            seconds.append(row)
            bar.update()
    return pd.DataFrame(seconds[warm_up:], columns=list(rivals))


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
