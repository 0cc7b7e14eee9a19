"""The guard on a folder that a command replaces whole."""

from pathlib import Path

from lib.engine.manifest import manifest
from lib.errors import InputError


def require_replaceable(out: Path, kind: str, option: str) -> None:
    """`out` must be new, empty, or an earlier result of this `kind`. `option` is how to name another."""
    if out.is_file() or (out.is_dir() and any(out.iterdir()) and manifest(out).get("kind") != kind):
        raise InputError(f"{out} holds something else. Name a new or empty folder with {option}.")
