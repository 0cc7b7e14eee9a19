"""`sentlab mine`: the sentences of two files that translate each other."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import lib
from lib.errors import InputError, optional
from sentlab.readers.bitext import read_gold, read_side
from sentlab.workbench import PROBES, output


def _approximate(left: np.ndarray, right: np.ndarray, k: int, probes: int) -> Iterator[Any]:
    from lib.engine.approximate import near_k, recall

    for name, queries, corpus in (("source", left, right), ("target", right, left)):
        found = near_k(queries, corpus, k, probes)
        nearest, all_k = recall(found, queries, corpus)
        print(
            f"Recall for a sample of {name} sentences: {nearest:.1%} of their nearest neighbours, and "
            f"{all_k:.1%} of their {found[1].shape[1]} nearest. More --probes than {probes} find more.",
            file=sys.stderr,
        )
        yield found


def run(options: argparse.Namespace) -> int:
    if options.approximate:
        optional("faiss", "index", "--approximate")
    elif options.probes:
        raise InputError("--probes is a setting of --approximate. Pass both, or neither.")
    encoding = getattr(options, "encoding", None)
    sources = read_side(options.source, options.format, encoding)
    targets = read_side(options.target, options.format, getattr(options, "target_encoding", None) or encoding)
    gold = read_gold(options.gold, sources, targets) if options.gold else None
    if gold is not None and len(set(gold[:, 0] % 2)) < 2:
        raise InputError(
            f"{options.gold} has too few pairs to tune a threshold on some and score the others."
        )
    inputs: list[Path] = [path for path in (options.source, options.target, options.gold) if path]
    output.check(options.output, inputs, options.overwrite)
    for path, side in ((options.source, sources), (options.target, targets)):
        if side.encoding_remark:
            print(f"{path}: {side.encoding_remark}.", file=sys.stderr)

    from lib.laser.mining import Neighbours, mine
    from sentlab.evaluation.bitext import f1_of, held_out_counts
    from sentlab.workbench.streaming import cached_vectors

    encoder = lib.load(options.model, int8=options.int8)
    left, right = (cached_vectors(encoder, side.texts) for side in (sources, targets))
    if options.approximate:
        neighbours = Neighbours(*_approximate(left, right, options.k, options.probes or PROBES))
    else:
        neighbours = Neighbours.of_vectors(left, right, options.k)
    pairs, threshold = mine(neighbours, options.margin, options.retrieval), options.threshold
    if gold is not None:
        counts, threshold = held_out_counts(pairs, gold, len(sources.texts))
        accepted, right, wanted = counts.sum(axis=1)
        print(
            f"Threshold {threshold:.4f}, tuned on half of the source sentences. On the other half: F1 "
            f"{f1_of(counts):.1f} ({right:,} of {wanted:,} gold pairs found, among {accepted:,} accepted)."
        )
    if threshold is not None:
        pairs = pairs[pairs["score"] >= threshold]
    numbered = getattr(options, "line_numbers", False)
    rows = [
        [score, *(re.sub("[\t\r]", " ", text) for text in (sources.texts[source], targets.texts[target]))]
        + [sources.lines[source], targets.lines[target]] * numbered
        for source, target, score in pairs.itertuples(index=False)
    ]
    names = ["score", "source", "target", "source_line", "target_line"]
    output.write_table(options.output, names if numbered else names[:3], rows, header=False, decimals=4)
    advice = " With no --threshold, the last may be unrelated." if threshold is None else ""
    print(
        f"Wrote {len(rows):,} pairs to {options.output}, best first, from {len(sources.texts):,} and "
        f"{len(targets.texts):,} distinct sentences.{advice}",
        file=sys.stderr,
    )
    return 0
