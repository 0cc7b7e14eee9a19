"""Precision and recall of the threshold that `sentlab mine` chooses, as the share of translations varies.

    python benchmarks/mining.py --data FOLDER [--sets dev test] [--out benchmarks/mining.json]

The rule was designed on the dev sets. `sentlab-laser` was trained on none of the sentences.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lib
from lib.files import write_json
from lib.laser.mining import MARGINS, Neighbours, mine
from sentlab.core.provenance import versions
from sentlab.data.source import Data
from sentlab.workbench.decoys import choose_threshold, ranks
from sentlab.workbench.streaming import cached_vectors

MODELS = ("sentlab-laser", "paraphrase-multilingual-MiniLM-L12-v2")
SHARES = (0, 0.05, 0.5, 1)
LINES, DRAWS, K = 1_000, 5, 4


def dev_sets(data: Data) -> Iterator[tuple[str, pd.DataFrame]]:
    french, english = (
        pd.concat(
            [data.table("xnli", split, language) for split in ("test", "validation")], ignore_index=True
        )
        for language in ("fr", "en")
    )
    first = ~english["premise"].duplicated()  # a premise's hypotheses may be paraphrases of each other
    for column in ("premise", "hypothesis"):
        yield (
            f"XNLI {column}, fr-en",
            pd.DataFrame({"source": french[column], "target": english[column]})[first],
        )


def test_sets(data: Data) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, code in (("de", "deu"), ("ru", "rus")):
        if not (paths := data.files(f"newstest2012.{code}", "newstest2012.eng", credit="WMT")):
            raise SystemExit(f"The data folder lacks files/newstest2012.{code} or files/newstest2012.eng.")
        source, target = (path.read_text(encoding="utf-8").rstrip("\n").split("\n") for path in paths)
        yield f"newstest2012, {name}-en", pd.DataFrame({"source": source, "target": target})


def draw(sources: np.ndarray, targets: np.ndarray, true: int, seed: int) -> Neighbours:
    """Two files of LINES lines, of which only the first `true` translate each other."""
    order = np.random.default_rng(seed).permutation(2 * LINES)
    others = order[LINES : 2 * LINES - true]
    return Neighbours.of_vectors(sources[order[:LINES]], targets[np.r_[order[:true], others]], K + 1)


def measure(draws: list[Neighbours], true: int, margin: str) -> dict[str, float | None]:
    """Means over the draws. `best_f1` is at the threshold that gold would choose."""
    counts = []
    for neighbours in draws:
        pairs = mine(ranks(neighbours, 0, K), margin)
        right = ((pairs["source"] == pairs["target"]) & (pairs["source"] < true)).to_numpy()
        kept = (pairs["score"] >= choose_threshold(neighbours, K, margin)).to_numpy()
        f1 = 2 * right.cumsum() / (np.arange(1, len(pairs) + 1) + true)
        counts.append([len(pairs), right.sum(), kept.sum(), right[kept].sum(), f1.max()])
    mined, mined_right, kept, kept_right, best_f1 = np.mean(counts, axis=0).tolist()
    return {
        "mined": mined,
        "precision_of_all": round(100 * mined_right / mined, 1),
        "kept": kept,
        "precision": round(100 * kept_right / kept, 1) if kept else None,
        "recall": round(100 * kept_right / true, 1) if true else None,
        "best_f1": round(100 * best_f1, 1) if true else None,
    }


def results(name: str, pairs: pd.DataFrame) -> Iterator[dict[str, Any]]:
    pairs = pairs.drop_duplicates("source").drop_duplicates("target").sample(2 * LINES, random_state=0)
    for model in MODELS:
        encoder = lib.load(model)
        sources, targets = (cached_vectors(encoder, pairs[side].tolist()) for side in ("source", "target"))
        for share in SHARES:
            true = round(share * LINES)
            draws = [draw(sources, targets, true, seed) for seed in range(DRAWS)]
            for margin in MARGINS:
                yield {"set": name, "model": model, "share": share, "margin": margin} | measure(
                    draws, true, margin
                )


def main() -> None:
    sets = {"dev": dev_sets, "test": test_sets}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=os.environ.get("SENTLAB_DATA", "hub"), help="a data folder")
    parser.add_argument("--sets", nargs="+", choices=sets, default=list(sets))
    parser.add_argument("--out", type=Path, help="also write the result to this JSON file")
    options = parser.parse_args()
    data = Data(options.data)
    record: dict[str, Any] = {"versions": versions(), "lines": LINES, "draws": DRAWS}
    for split in options.sets:
        record[split] = [row for name, pairs in sets[split](data) for row in results(name, pairs)]
        print(pd.DataFrame(record[split]).to_string(index=False), flush=True)
    if options.out:
        write_json(options.out, record)


if __name__ == "__main__":
    main()
