"""`sentlab encode` and `sentlab search`."""

import argparse
import sys
from pathlib import Path

import numpy as np

import lib
from lib.errors import InputError
from sentlab.readers.cells import in_rows
from sentlab.readers.texts import Texts, read_texts
from sentlab.workbench import output


def _filled(file: Texts) -> np.ndarray:
    return np.fromiter((bool(text.strip()) for text in file.texts), bool)


def _read(path: Path, options: argparse.Namespace) -> Texts:
    """An option that the namespace lacks keeps its default."""
    given = {name: getattr(options, name, None) for name in ("header", "encoding")}
    return read_texts(path, options.column, options.sheet, **given)


def _tell(path: Path, file: Texts) -> None:
    print(f"{path}: {'; '.join(file.remarks)}.", file=sys.stderr)


def encode(options: argparse.Namespace) -> int:
    file = _read(options.file, options)
    if file.doubt:  # a wrong guess would put every vector one row off
        raise InputError(file.doubt)
    output.check(options.output, [options.file], options.overwrite)
    _tell(options.file, file)

    from sentlab.workbench.streaming import write_vectors

    blank = [file.rows[i] for i in np.flatnonzero(~_filled(file)).tolist()]
    encoder = lib.load(options.model, int8=options.int8)
    write_vectors(encoder, file.texts, options.output)
    print(
        f"Wrote {len(file.texts):,} vectors of {encoder.dimension} numbers to {options.output}, "
        f"from {file.origin}.",
        file=sys.stderr,
    )
    if blank:
        print(f"Blank texts got a vector too, to keep the order: {in_rows(blank)}.", file=sys.stderr)
    return 0


def search(options: argparse.Namespace) -> int:
    file = _read(options.corpus, options)
    if not len(filled := np.flatnonzero(_filled(file))):
        raise InputError(f"{options.corpus} has no text in {file.origin}.")
    if not all(map(str.strip, options.queries)):
        raise InputError("A query is empty.")
    _tell(options.corpus, file)

    from lib.engine.disk import Chosen
    from lib.engine.neighbours import top_k
    from sentlab.workbench.streaming import cached_vectors

    encoder = lib.load(options.model, int8=options.int8)
    corpus = Chosen(cached_vectors(encoder, file.texts), filled)
    all_cosines, found = top_k(encoder.encode(options.queries), corpus, options.k)
    wanted = set(filled[found].ravel().tolist())
    texts = {i: text for i, text in enumerate(file.texts) if i in wanted}
    for query, cosines, nearest in zip(options.queries, all_cosines, filled[found], strict=True):
        print(output.one_line(query))
        for cosine, i in zip(cosines, nearest, strict=True):
            print(f"\t{cosine:.4f}\t{file.rows[i]}\t{output.cell(output.one_line(texts[i]))}")
    return 0
