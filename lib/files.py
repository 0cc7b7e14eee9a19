"""Writing files so that a reader, or a crash, never meets half of one."""

import glob
import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil


def _identity(process: psutil.Process) -> str:
    """A process's number is used again, so its start time goes with it."""
    return f"{process.pid}-{int(process.create_time())}"


def scratch_for(path: Path, suffix: str) -> Path:
    """A new hidden name beside `path`, which says which process is writing there."""
    return path.with_name(f".{path.name}.{_identity(psutil.Process())}-{uuid.uuid4().hex[:8]}.{suffix}")


def abandoned(path: Path, suffix: str) -> Iterator[Path]:
    """The scratch files or folders for `path` whose writer was killed before it could remove them."""
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.*.{suffix}"):
        if writer := re.fullmatch(r"((\d+)-\d+)-\w+", scratch.stem.removeprefix(f".{path.name}.")):
            with suppress(psutil.Error):
                process = psutil.Process(int(writer[2]))
                if _identity(process) == writer[1] and process.status() != psutil.STATUS_ZOMBIE:
                    continue
            yield scratch


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch name beside `path`, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for leftover in abandoned(path, "part"):
        with suppress(OSError):  # it may be another user's
            leftover.unlink()
    scratch = scratch_for(path, "part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, (json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode())
