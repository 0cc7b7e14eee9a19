"""`sentlab encode` and `sentlab search`."""

import argparse
import sys

import numpy as np

import lib
from lib.data.cells import in_rows
from lib.data.texts import read_texts
from lib.errors import InputError
from lib.workbench import output


def encode(options: argparse.Namespace) -> int:
    file = read_texts(options.file, options.column, options.sheet)
    output.check(options.output, [options.file], options.overwrite)
    vectors = lib.load(options.model).encode(file.texts)
    with output.writing(options.output) as scratch, scratch.open("wb") as stream:
        np.save(stream, vectors)
    count, width = vectors.shape
    print(
        f"Wrote {count:,} vectors of {width} numbers to {options.output}, from {file.origin}.",
        file=sys.stderr,
    )
    if blank := [row for row, text in zip(file.rows, file.texts, strict=True) if not text.strip()]:
        print(f"Blank texts got a vector too, to keep the order: {in_rows(blank)}.", file=sys.stderr)
    return 0


def search(options: argparse.Namespace) -> int:
    file = read_texts(options.corpus, options.column, options.sheet)
    filled = [(row, text) for row, text in zip(file.rows, file.texts, strict=True) if text.strip()]
    if not filled:
        raise InputError(f"{options.corpus} has no text in {file.origin}.")
    if not all(map(str.strip, options.queries)):
        raise InputError("A query is empty.")

    from lib.engine.cache import Stages
    from lib.engine.neighbours import top_k

    encoder = lib.load(options.model)
    corpus = Stages().array(encoder.encode, [text for _, text in filled])
    found = top_k(encoder.encode(options.queries), corpus, options.k)
    for query, cosines, nearest in zip(options.queries, *found, strict=True):
        print(output.one_line(query))
        for cosine, (row, text) in zip(cosines, (filled[i] for i in nearest), strict=True):
            print(f"\t{cosine:.4f}\t{row}\t{output.cell(output.one_line(text))}")
    return 0
