"""`sentlab mine`: the sentences of two files that translate each other."""

import argparse
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lib.errors import InputError, optional
from sentlab.readers.bitext import Side, read_gold, read_side
from sentlab.workbench import PROBES, output
from sentlab.workbench.vectors import open_model

if TYPE_CHECKING:  # these import torch, for which bad input need not wait
    from lib.engine.encoder import SentenceEncoder
    from lib.engine.neighbours import Chosen, Found

FEW = 30  # sentences on a side, below which the decoys say little


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _vectors(encoder: "SentenceEncoder", path: Path, side: Side) -> "Chosen":
    """Of the sentences that the model can read."""
    from lib.engine.neighbours import Chosen
    from sentlab.workbench.streaming import cached_vectors, readable_rows

    readable = readable_rows(encoder.reader, side.texts, path, side.lines)
    return Chosen(cached_vectors(encoder, side.texts), readable)


def _approximate(name: str, queries: "Chosen", corpus: "Chosen", k: int, probes: int) -> "Found":
    from sentlab.workbench.approximate import near_k, recall

    found = near_k(queries, corpus, k, probes)
    nearest, all_k = recall(found, queries, corpus)
    _say(
        f"Recall for a sample of {name} sentences: {nearest:.1%} of their nearest neighbours, and "
        f"{all_k:.1%} of their {found[1].shape[1]} nearest. More --probes than {probes} find more."
    )
    return found


def _tune(pairs: pd.DataFrame, gold: np.ndarray, sources: int) -> float:
    from sentlab.evaluation.bitext import f1_of, held_out_counts

    counts, threshold = held_out_counts(pairs, gold, sources)
    accepted, right, wanted = counts.sum(axis=1)
    print(
        f"Threshold {threshold:.4f}, tuned on half of the source sentences. On the other half: F1 "
        f"{f1_of(counts):.1f} ({right:,} of {wanted:,} gold pairs found, among {accepted:,} accepted)."
    )
    return threshold


def _explain(threshold: float, wrong: float, sentences: int, k: int) -> None:
    decoys = "decoys, which are mined with each sentence's nearest neighbour hidden"
    if min(sentences, k) < 2:
        _say("Choosing a threshold needs two sentences on each side, and -k 2 or more.")
        return
    if np.isfinite(threshold):
        _say(
            f"Threshold {threshold:.4f}: the lowest at which an estimated {1 - wrong:.0%} of the pairs are "
            f"right. The estimate compares them with {decoys}."
        )
    else:
        _say(f"No threshold was found: the pairs do not stand out from {decoys}.")
    if sentences < FEW:
        _say(f"With fewer than {FEW} sentences on a side this is a rough guess, so read the pairs.")


def _write(path: Path, pairs: pd.DataFrame, sources: Side, targets: Side, numbered: bool) -> None:
    names = ["score", "source", "target"]
    if numbered:
        names += ["source_line", "target_line"]
    rows = []
    for source, target, score in pairs.itertuples(index=False):
        texts = [re.sub("[\t\r]", " ", text) for text in (sources.texts[source], targets.texts[target])]
        rows.append([score, *texts, sources.lines[source], targets.lines[target]][: len(names)])
    output.write_table(path, names, rows, header=False, decimals=4)


def _read(options: argparse.Namespace) -> tuple[Side, Side, np.ndarray | None]:
    sources = read_side(options.source, options.format, options.encoding)
    targets = read_side(options.target, options.format, options.target_encoding or options.encoding)
    gold = read_gold(options.gold, sources, targets) if options.gold else None
    if gold is not None and len(set(gold[:, 0] % 2)) < 2:
        raise InputError(
            f"{options.gold} has too few pairs to tune a threshold on some and score the others."
        )
    return sources, targets, gold


def run(options: argparse.Namespace) -> int:
    if options.approximate:
        optional("faiss", "index", "--approximate")
    elif options.probes:
        raise InputError("--probes is a setting of --approximate. Pass both, or neither.")
    sources, targets, gold = _read(options)
    inputs = [path for path in (options.source, options.target, options.gold) if path]
    output.check_table(options.output, inputs, options.overwrite)
    for path, side in ((options.source, sources), (options.target, targets)):
        if side.remark:
            _say(f"{path}: {side.remark}.")

    from lib.engine.neighbours import both_ways
    from lib.laser.mining import Neighbours, mine
    from sentlab.workbench import decoys

    first = second = open_model(options)
    if options.query_prompt is not None or options.document_prompt is not None:
        first, second = first.for_queries(), first.for_documents()
    left, right = _vectors(first, options.source, sources), _vectors(second, options.target, targets)
    k, probes = options.k, options.probes or PROBES
    if options.approximate:  # here and below, the one more neighbour is for the decoys
        forward = _approximate("source", left, right, k + 1, probes)
        neighbours = Neighbours(forward, _approximate("target", right, left, k + 1, probes))
    else:
        neighbours = Neighbours(*both_ways(left, right, k + 1))
    pairs = mine(decoys.ranks(neighbours, 0, k), options.margin, options.retrieval)
    pairs = pairs.assign(source=left.rows[pairs["source"]], target=right.rows[pairs["target"]])

    threshold = -np.inf if options.all else options.threshold
    if gold is not None:
        threshold = _tune(pairs, gold, len(sources.texts))
    elif threshold is None:
        threshold = decoys.choose_threshold(neighbours, k, options.margin)
        _explain(threshold, decoys.WRONG, min(len(left), len(right)), k)
    kept = pairs[pairs["score"] >= threshold]
    _write(options.output, kept, sources, targets, options.line_numbers)
    _say(
        f"Wrote {len(kept):,} pairs to {options.output}, best first, from {len(sources.texts):,} and "
        f"{len(targets.texts):,} distinct sentences."
    )
    if options.all:
        _say("With --all, the last may be unrelated.")
    elif len(kept) < len(pairs):
        _say(f"Left out {len(pairs) - len(kept):,} pairs that scored too low. --all writes them too.")
    return 0
