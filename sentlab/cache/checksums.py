"""Telling a whole cache file from one that a crash or a full disk has left with the right length."""

import hashlib
from pathlib import Path
from typing import Any

import xxhash

from lib.files import write_bytes


def checksum(path: Path) -> bytes:
    """Of a file, or of the files in a folder."""
    digest: Any = xxhash.xxh3_128()
    for part in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        with part.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return str(digest.hexdigest()).encode()


def _note(path: Path) -> Path:
    return path.with_name(f"{path.name}.sum")


def vouch_for(path: Path) -> None:
    write_bytes(_note(path), checksum(path))


def is_whole(path: Path) -> bool:
    try:
        return _note(path).read_bytes() == checksum(path)
    except OSError:
        return False
