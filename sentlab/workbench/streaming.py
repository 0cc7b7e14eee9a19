"""Encoding any number of texts straight to disk, so that memory stays flat and a run can continue."""

import shutil
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from lib import launch
from lib.engine import disk
from lib.engine.encoder import SentenceEncoder
from lib.engine.processes import shared_map
from lib.engine.progress import progress, silence
from lib.engine.text import TruncationWarning
from lib.errors import InputError
from sentlab.readers.lines import Lines
from sentlab.trials.cache import Stages
from sentlab.trials.fingerprint import fingerprint

BLOCK = 4_096  # texts for each process, between two saves


def _blocks(texts: Iterable[str], size: int, start: int = 0) -> Iterator[list[str]]:
    rest = islice(texts, start, None)
    while block := list(islice(rest, size)):
        yield block


def _key(encoder: SentenceEncoder, texts: Sequence[str] | Lines) -> str:
    digests = [fingerprint(list(map(len, block)), "".join(block)) for block in _blocks(texts, BLOCK)]
    return Stages().key(encoder.encode, digests)


def _encode(encoder: SentenceEncoder, texts: Sequence[str]) -> tuple[np.ndarray, int]:
    """The vectors, and how many texts were truncated."""
    with silence(), warnings.catch_warnings(record=True, action="always") as caught:
        vectors = encoder.encode(texts)
    return vectors, sum(w.message.cut for w in caught if isinstance(w.message, TruncationWarning))


def write_vectors(encoder: SentenceEncoder, texts: Sequence[str] | Lines, path: Path, key: str = "") -> None:
    size, cut = BLOCK * launch.count(), 0
    try:
        with disk.growing(path, key or _key(encoder, texts), np.float32, (encoder.dimension,), size) as file:
            start = file.rows
            needed, free = (len(texts) - start) * file.row_bytes, shutil.disk_usage(path.parent).free
            if needed > free:
                raise InputError(f"{path} needs {needed // 10**6:,} MB more, and {free // 10**6:,} are free.")
            if start:
                print(f"Continuing after {start:,} of {len(texts):,} texts.", file=sys.stderr)
            with progress("encoding", len(texts), start, unit="text") as bar:
                for slices in shared_map(partial(_encode, encoder), _blocks(texts, size, start)):
                    for vectors, cut_here in slices:
                        file.append(vectors)
                        cut += cut_here
                        bar.update(len(vectors))
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from None
    encoder.reader.warn_if_cut(cut, len(texts) - start)


def cached_vectors(encoder: SentenceEncoder, texts: Sequence[str] | Lines) -> np.ndarray:
    """A memory map of a file in the cache."""
    key = _key(encoder, texts)
    return Stages().on_disk(key, partial(write_vectors, encoder, texts, key=key))
