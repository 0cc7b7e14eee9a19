"""Arrays that are too large for memory: written a block at a time, and read through a memory map."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import DTypeLike

from lib.errors import InputError

HEADER = 128  # bytes of a .npy file, which NumPy keeps the same for any number of rows


class Growing:
    """The rows so far. The file gets its header last, so until then nothing opens it as an array."""

    def __init__(self, file: BinaryIO, dtype: DTypeLike, row_shape: tuple[int, ...]) -> None:
        self.file, self.dtype, self.row_shape = file, np.dtype(dtype), row_shape
        self.row_bytes = self.dtype.itemsize * math.prod(row_shape)
        self.rows = max(0, file.seek(0, os.SEEK_END) - HEADER) // self.row_bytes

    def keep(self, rows: int) -> None:
        self.rows = rows
        self.file.truncate(self.file.seek(HEADER + rows * self.row_bytes))

    def append(self, block: np.ndarray) -> None:
        self.file.write(np.ascontiguousarray(block, self.dtype).data)
        self.file.flush()
        os.fsync(self.file.fileno())  # or after a power cut the file's length could promise lost rows
        self.rows += len(block)

    def seal(self) -> None:
        self.file.seek(0)
        header = {"descr": self.dtype.str, "fortran_order": False, "shape": (self.rows, *self.row_shape)}
        np.lib.format.write_array_header_1_0(self.file, header)
        assert self.file.tell() == HEADER


@contextmanager
def growing(
    path: Path, key: str, dtype: DTypeLike, row_shape: tuple[int, ...], block: int = 0
) -> Iterator[Growing]:
    """`path` appears if the block succeeds. If not, whole `block`s of rows wait for the same `key`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch, lock = (path.with_name(f".{path.name}.{end}") for end in (f"{key}.rows", "lock"))
    try:
        with FileLock(lock, timeout=0):
            for other in path.parent.iterdir():  # begun with another model or input
                if other.name.rsplit(".", 2)[::2] == [f".{path.name}", "rows"] and other != scratch:
                    other.unlink()
            scratch.touch()
            with scratch.open("r+b") as file:
                array = Growing(file, dtype, row_shape)
                array.keep(array.rows - array.rows % block if block else 0)
                yield array
                array.seal()
            scratch.replace(path)
        lock.unlink(missing_ok=True)
    except Timeout:
        raise InputError(f"Another run is writing {path}. Wait for it to end.") from None
