"""The history of each claim: every design of the reference whose test scores were computed."""

import json
import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

from lib.errors import InputError
from lib.files import write_json
from sentlab.core import reference

Attempt = dict[str, Any]


def _path(notebook: str) -> Path:
    return reference.folder() / "evidence" / notebook / "attempts.json"


def _history(notebook: str) -> dict[str, list[Attempt]]:
    path = _path(notebook)
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"The history {path} is damaged: {error}") from None


def attempt_of(claim: dict[str, Any], sets: Collection[str]) -> Attempt:
    """`sets` names the data sets that its lesson read."""
    effects = [
        condition["effect"] for condition in [*claim["conditions"], claim.get("provided")] if condition
    ]
    kept = {key: claim[key] for key in ("scale", "verdict", "effect", "interval")}
    return kept | {"effects": effects, "sets": sorted(sets)}


def is_same(a: Attempt, b: Attempt) -> bool:
    """Another design, more seeds or another gate all give other figures. Rounding does not."""
    pairs = list(zip(a["effects"], b["effects"], strict=False))
    return len(a["effects"]) == len(b["effects"]) and all(math.isclose(x, y, rel_tol=0.01) for x, y in pairs)


def enter(notebook: str, claim: str, attempt: Attempt, trees: dict[str, str]) -> None:
    """As soon as the scores exist, so that a recording which is then abandoned counts too."""
    history = _history(notebook)
    attempts = history.setdefault(claim, [])
    if not attempts or not is_same(attempts[-1], attempt):
        attempts.append(attempt | {"trees": trees})
        write_json(_path(notebook), history)


def before(notebook: str, claim: str, own_design: bool) -> list[Attempt]:
    """The attempts before this one. A run of the reference's design repeats the last."""
    attempts = _history(notebook).get(claim, [])
    return attempts if own_design else attempts[:-1]


def is_blind(attempt: Attempt, earlier: list[Attempt]) -> bool:
    return not any(set(attempt["sets"]) & set(other["sets"]) for other in earlier)
