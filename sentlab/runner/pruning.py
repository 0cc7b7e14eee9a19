"""`sentlab cache`: what the cache holds, and making it smaller. Evidence is never in it."""

import re
import shutil
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lib.errors import InputError
from sentlab.core.markdown import table
from sentlab.core.places import cache_folder

KINDS = {".safetensors": "trained models", ".npz": "scores and vectors", ".npy": "arrays on disk"}
FOLDERS = {
    "stages": "leftovers",
    "states": "states of frozen layers",
    "vectors": "vectors of evaluated models",
    "models": "offline stand-ins",
}
KEY = re.compile(r"\.?((?:once-)?[0-9a-f]{32})(\..*)?")  # all else in the folder is not ours to delete
DAY = 86_400


@dataclass
class Entry:
    kind: str
    paths: list[Path]
    size: int
    used: float


def entries() -> list[Entry]:
    """A key's files go together. The longest unused come first."""
    groups = defaultdict(list)
    for folder in FOLDERS:
        for path in (cache_folder() / folder).glob("*"):
            if named := KEY.fullmatch(path.name):
                groups[folder, named[1]].append(path)
    found = []
    for (folder, _), paths in groups.items():
        facts = [file.stat() for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
        kind = next((KINDS[end] for end in KINDS if end in {path.suffix for path in paths}), FOLDERS[folder])
        used = max((max(fact.st_atime, fact.st_mtime) for fact in facts), default=0)
        found.append(Entry(kind, paths, sum(fact.st_size for fact in facts), used))
    return sorted(found, key=lambda entry: entry.used)


def _doomed(found: list[Entry], rule: str) -> list[Entry]:
    if not (parts := re.fullmatch(r"all|(\d+(?:\.\d+)?) ?(d|days?|mb|gb)", rule.strip().lower())):
        raise InputError(
            f"--prune takes an age such as 30d, a size to keep such as 5GB, or all; not {rule!r}."
        )
    if not parts[1]:
        return found
    if parts[2][0] == "d":
        return [entry for entry in found if time.time() - entry.used > float(parts[1]) * DAY]
    excess = sum(entry.size for entry in found) - float(parts[1]) * {"mb": 1e6, "gb": 1e9}[parts[2]]
    doomed = []
    for entry in found:
        if excess > 0:
            doomed.append(entry)
            excess -= entry.size
    return doomed


def _megabytes(some: list[Entry]) -> str:
    return f"{sum(entry.size for entry in some) / 1e6:,.1f}"


def run(rule: str | None) -> int:
    if rule is not None:
        doomed = _doomed(entries(), rule)
        try:
            for path in (path for entry in doomed for path in entry.paths):
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        except OSError as error:
            raise InputError(f"{error.filename} can't be removed: {error.strerror}.") from None
        print(f"Removed {len(doomed):,} entries, {_megabytes(doomed)} MB.\n")
    kinds = defaultdict(list)
    for entry in (found := entries()):
        kinds[entry.kind].append(entry)
    rows = [
        (kind, len(some), _megabytes(some), f"{(time.time() - some[0].used) / DAY:.0f} days")
        for kind, some in sorted(kinds.items())
    ]
    if rows:
        print(table(("kind", "entries", "MB", "longest unused"), rows) + "\n")
    print(f"{cache_folder()} holds {_megabytes(found)} MB.")
    return 0
