"""Peak memory of BM25 and semantic sampling among 100,000 distinct real sentences.

    python benchmarks/sampling.py [--data FOLDER] [--out benchmarks/sampling.json]

The peak is the whole process's: the libraries, the model, the data and both samplers in turn.
"""

import argparse
import json
import os
import time
from pathlib import Path
from typing import Any

import pandas as pd
from contest import BERT

import lib
from lib.augsbert import BM25, Semantic
from lib.files import write_json
from sentlab.cache.stages import peak_memory_mb
from sentlab.core.provenance import hardware, versions
from sentlab.data.source import Data
from sentlab.data.splits import sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=os.environ.get("SENTLAB_DATA", "hub"), help="hub or a data folder")
    parser.add_argument("--sentences", type=int, default=100_000)
    parser.add_argument("--out", type=Path, help="also write the result to this JSON file")
    options = parser.parse_args()
    data = Data(options.data)
    sets = pd.concat(
        data.pairs(name, "train", limit=options.sentences) for name in ("quora", "stsb", "all_nli")
    )
    texts = sorted(sentences(sets), key=len)[: options.sentences // 2 * 2]
    gold = pd.DataFrame({"text_a": texts[0::2], "text_b": texts[1::2]})
    encoder = lib.load(BERT, layers=1)
    result: dict[str, Any] = {"hardware": hardware(), "versions": versions("bm25s"), "sentences": len(texts)}
    for name, sampler in {"BM25": BM25(k=3), "semantic": Semantic(encoder, k=3)}.items():
        began = time.perf_counter()
        pairs = len(sampler.pairs(gold))
        result[name] = {
            "pairs": pairs,
            "seconds": round(time.perf_counter() - began),
            "peak_memory_mb": round(peak_memory_mb()),
        }
    print(json.dumps(result, indent=2))
    if options.out:
        write_json(options.out, result)


if __name__ == "__main__":
    main()
