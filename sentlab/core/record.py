"""The run record: what was run, on what, and what came out."""

import json
import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from lib.errors import InputError
from lib.files import atomic, write_json

FORMAT = 2  # which only adds fields to format 1


def label(value: Any) -> Any:
    """A model folder goes by its name, not by its path."""
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def plain(parameters: dict[str, Any]) -> dict[str, Any]:
    """As JSON can hold them: tuples and sets become lists."""
    return dict(json.loads(json.dumps(parameters, default=lambda items: sorted(items, key=str))))


def write(path: Path, record: dict[str, Any], files: dict[Path, bytes]) -> None:
    """A record with its figures and notebook. Nothing is replaced until the disk has taken them all."""
    with ExitStack() as pending:
        for target, content in files.items():
            pending.enter_context(atomic(target)).write_bytes(content)
        write_json(path, record)


def read(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a run record: {error}") from None
    if newer:
        raise InputError(f"{path} was written by a newer sentlab. Upgrade to read it.")
    try:
        _complete(record)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole run record: {error}") from None
    return dict(record)


def _complete(record: dict[str, Any]) -> None:
    """Records are handed round, so what the report computes with is looked at first."""
    numbers = [record["seconds"]]
    for claim in record["claims"]:
        claim.setdefault("scale", "")  # a reader's own notebook may give only the effect and its interval
        claim.setdefault("conditions", [{"name": "effect", "above": 0} | claim])
        for condition in [*claim["conditions"], *filter(None, [claim.get("provided")])]:
            low, high = condition["interval"]
            numbers += [low, high, condition["effect"], condition["above"], condition.get("seed_error", 0)]
            low, high = condition.get("item_interval") or (0, 0)
            numbers += [low, high, *(condition.get(name) or 0 for name in ("seeds", "paper"))]
            numbers.append(claim.get("attempt", 1))
            numbers += [len(text) for text in (claim["id"], claim["scale"], condition["name"])]
        if not claim["conditions"]:
            raise ValueError(f"{claim['id']} has no conditions")
    kinds = {"notebook": str, "profile": str, "parameters": dict, "data": dict, "hardware": dict}
    if wrong := [name for name, kind in kinds.items() if not isinstance(record[name], kind)]:
        raise ValueError(f"its {wrong[0]} is malformed")
    if any(Path(file).anchor or ".." in Path(file).parts for file in record.get("trials", [])):
        raise ValueError("it names evidence outside its folder")
    if not all(map(math.isfinite, numbers)):
        raise ValueError("a figure is not a number")
