"""What `--data` means. Kept free of heavy imports, so that the command can check it at once."""

import json
import os
from pathlib import Path
from typing import Any

from lib.errors import InputError

FORMAT = 1  # of a set's source.json and of the manifest; a file without the field is format 1
MANIFEST = "fetched.json"
SETS = "*/*/*.parquet"


def usual(profile: str) -> str:
    return "sample" if profile == "quick" else "hub"


def choose(given: str | None, profile: str, offline: bool) -> str:
    """Where a run's data comes from: what was given, else `SENTLAB_DATA`, else the profile's own."""
    where = resolve(str(given or os.environ.get("SENTLAB_DATA") or usual(profile)))
    if offline and where == "hub" and profile != "reference":  # a replay reads no data
        raise InputError("An offline run can't use the Hub. Set --data to sample or to a data folder.")
    return where


def resolve(where: str) -> str:
    """Either "sample", "hub" or the absolute path of a data folder."""
    if where in ("sample", "hub"):
        return where
    folder = Path(where).expanduser()
    if not folder.is_dir():
        raise InputError(f"The data must be sample, hub or a data folder, and there is no folder {where!r}.")
    if not any(folder.glob(SETS)) and not fetched(folder).get("sample"):
        raise InputError(f"{where!r} is not a data folder: it holds no <name>/<config>/<split>.parquet.")
    return str(folder.resolve())


def kind_of(where: str) -> str:
    """Of a resolved place. A folder that was fetched for `quick` has only models, to go with the sample."""
    if where in ("sample", "hub"):
        return where
    return "folder" if any(Path(where).glob(SETS)) else "sample"


def fetched(folder: Path) -> dict[str, Any]:
    """What `sentlab fetch` has written into a folder."""
    facts = _read(folder / MANIFEST) if (folder / MANIFEST).exists() else {}
    names = [Path(name) for files in facts.get("items", {}).values() for name in files]
    if any(name.anchor or ".." in name.parts for name in names):
        raise InputError(f"{folder / MANIFEST} names files outside its folder.")
    return facts


def describe(folder: Path) -> dict[str, Any]:
    """A set's source.json, which says whether it is the whole official set."""
    path = folder / "source.json"
    if not path.exists():
        return {"complete": False, "note": "It has no source.json, so it may not be the official set."}
    return _read(path)


def _read(path: Path) -> dict[str, Any]:
    try:
        source = json.loads(path.read_bytes())
        newer = source.get("format", 1) > FORMAT
    except (ValueError, AttributeError, TypeError) as error:
        raise InputError(f"{path} can't be read: {error}") from None
    if newer:
        raise InputError(f"{path} was written by a newer sentlab. Upgrade to read it.")
    return dict(source)
