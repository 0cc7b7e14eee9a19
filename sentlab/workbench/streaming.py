"""Encoding any number of texts straight to disk, so that memory stays flat and a run can continue."""

import shutil
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from lib import launch
from lib.engine.encoder import SentenceEncoder
from lib.engine.processes import shared_map
from lib.engine.progress import progress, silence
from lib.engine.text import TextReader, TruncationWarning, blocks
from lib.errors import InputError
from sentlab.cache import disk
from sentlab.cache.fingerprint import fingerprint
from sentlab.cache.stages import Stages
from sentlab.readers.cells import in_rows
from sentlab.readers.lines import Lines
from sentlab.workbench import output

BLOCK = 4_096  # texts for each process, between two saves
OTHER_MODEL = "It lacks tokens for the characters. Use a model that knows the language."


def _key(work: object, texts: Sequence[str] | Lines) -> str:
    digests = [fingerprint(list(map(len, block)), "".join(block)) for block in blocks(texts, BLOCK)]
    return Stages().key(work, digests)


def _encode(encoder: SentenceEncoder, texts: Sequence[str]) -> np.ndarray:
    # `find_flaws` counts the truncated texts, including those of an earlier run.
    with silence(), warnings.catch_warnings(action="ignore", category=TruncationWarning):
        return encoder.encode(texts)


def write_vectors(encoder: SentenceEncoder, texts: Sequence[str] | Lines, path: Path, key: str = "") -> None:
    size, key = BLOCK * launch.count(), key or _key(encoder.encode, texts)
    try:
        with disk.growing(path, key, np.float32, (encoder.dimension,), size) as file:
            start = file.rows
            needed, free = (len(texts) - start) * file.row_bytes, shutil.disk_usage(path.parent).free
            if needed > free:
                raise InputError(f"{path} needs {needed // 10**6:,} MB more, and {free // 10**6:,} are free.")
            if start:
                print(f"Continuing after {start:,} of {len(texts):,} texts.", file=sys.stderr)
            with progress("encoding", len(texts), start, unit="text") as bar:
                for slices in shared_map(partial(_encode, encoder), blocks(islice(texts, start, None), size)):
                    for vectors in slices:
                        file.append(vectors)
                        bar.update(len(vectors))
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from None


def cached_vectors(encoder: SentenceEncoder, texts: Sequence[str] | Lines) -> np.ndarray:
    """A memory map of a file in the cache."""
    key = _key(encoder.encode, texts)
    return Stages().on_disk(key, partial(write_vectors, encoder, texts, key=key))


def find_flaws(reader: TextReader, texts: Sequence[str] | Lines) -> np.ndarray:
    """(2, texts): which are truncated, and which are unreadable."""
    found = []
    with progress("tokenising", len(texts), unit="text") as bar:
        for block in blocks(texts, BLOCK):
            found.append(np.stack([reader.truncated(block), reader.unreadable(block)]))
            bar.update(len(block))
    return np.hstack(found)


def cached_flaws(reader: TextReader, texts: Sequence[str] | Lines) -> np.ndarray:
    def write(path: Path) -> None:
        with output.writing(path) as scratch, scratch.open("wb") as file:
            np.save(file, find_flaws(reader, texts))

    return Stages().on_disk(_key((find_flaws, reader), texts), write)


def tell_flaws(path: Path, rows: Sequence[int], flaws: np.ndarray, max_length: int, fate: str) -> None:
    """`rows` numbers the texts, and `fate` says what happens to the unreadable ones."""
    cut, lost = ([rows[i] for i in np.flatnonzero(flawed).tolist()] for flawed in flaws)
    if cut:
        print(
            f"{path}: {len(cut):,} of {len(rows):,} texts are truncated to {max_length} tokens: "
            f"{in_rows(cut)}.",
            file=sys.stderr,
        )
    if lost:
        print(
            f"{path}: the model can't read {len(lost):,} of {len(rows):,} texts, since it lacks tokens for "
            f"their characters: {in_rows(lost)}. {fate}",
            file=sys.stderr,
        )


def readable_rows(
    reader: TextReader, texts: Sequence[str] | Lines, path: Path, rows: Sequence[int]
) -> np.ndarray:
    """The positions of the texts that may be matched. Unreadable ones would all match each other."""
    flaws = cached_flaws(reader, texts)
    filled = np.fromiter((bool(text.strip()) for text in texts), bool)
    if not len(readable := np.flatnonzero(filled & ~flaws[1])):
        raise InputError(f"The model can't read any text of {path}. {OTHER_MODEL}")
    tell_flaws(path, rows, flaws, reader.max_length, "They are left out.")
    return readable
