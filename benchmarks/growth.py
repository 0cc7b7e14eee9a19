"""How `sentlab encode` grows with its file, and what an approximate index misses."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from contest import Row

import lib
from lib.laser.mining import Neighbours, mine
from sentlab.data.source import Data
from sentlab.data.splits import sentences
from sentlab.workbench import PROBES
from sentlab.workbench.approximate import near_k, recall
from sentlab.workbench.streaming import cached_vectors

TINY = "google/bert_uncased_L-2_H-128_A-2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A child's peak memory can start from its parent's, so a small process stands between.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "unit = 2**20 if sys.platform == 'darwin' else 2**10;"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / unit)"
)


def streaming(data: Data, _: int) -> Iterator[tuple[str, Row]]:
    """The whole command, with BERT-Tiny, on STSb's sentences. A number makes each line distinct."""
    texts = sentences(data.pairs("stsb", "train").sample(frac=1, random_state=0))
    plain = {name: value for name, value in os.environ.items() if not name.startswith("MALLOC_")}
    for count in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            with Path(scratch, "texts.txt").open("w", encoding="utf-8") as file:
                file.writelines(f"{text} {i // len(texts)}\n" for i, text in zip(range(count), cycle(texts)))
            command = [sys.executable, "-m", "sentlab", "encode", TINY, file.name, "-o", f"{scratch}/v.npy"]
            began = time.perf_counter()
            peak = subprocess.check_output([sys.executable, "-c", MEASURE, *command], env=plain)
        yield (
            f"{count:,} lines",
            {"seconds": round(time.perf_counter() - began), "peak_mb": round(float(peak))},
        )


def approximate(data: Data, _: int) -> Iterator[tuple[str, Row]]:
    """German against English Tatoeba sentences."""
    table = data.table("parallel_tatoeba", "train", "en-de").drop_duplicates("english")
    table, encoder = table.drop_duplicates("non_english").head(40_000), lib.load(MULTILINGUAL, int8=True)
    left, right = (cached_vectors(encoder, table[side].tolist()) for side in ("non_english", "english"))
    began = time.perf_counter()
    exact = mine(Neighbours.of_vectors(left, right))
    yield "exact", {"sentences": len(table), "seconds": round(time.perf_counter() - began, 1)}
    for probes in (PROBES // 4, PROBES):
        began = time.perf_counter()
        found = Neighbours(near_k(left, right, 4, probes), near_k(right, left, 4, probes))
        pairs, seconds = mine(found), round(time.perf_counter() - began, 1)
        nearest, four = recall(found.forward, left, right)
        kept = len(pairs.merge(exact, on=["source", "target"])) / len(exact)
        yield f"{probes} probes", {"seconds": seconds, "nearest": nearest, "four": four, "pairs": kept}
