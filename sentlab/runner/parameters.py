"""A notebook's parameters: read from its `parameters` cell, and given their types."""

import ast
import difflib
import hashlib
import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lib.errors import InputError

PROFILES = ("quick", "laptop", "paper")  # the sizes, in the order of a notebook's table of settings
REFERENCE = "reference"  # `laptop`, replayed from its evidence
WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
NOUNS = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "a text"}


@dataclass(frozen=True)
class Parameter:
    kind: str  # an annotation such as "int | None" or "list[str]"
    default: Any


def one_of(value: str, choices: Iterable[str], noun: str) -> str:
    """`value` if it is among the choices, else an error that names the nearest."""
    options = list(choices)
    if value in options:
        return value
    near = difflib.get_close_matches(value.lower(), options, 1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise InputError(f"There is no {noun} {value!r}.{hint} Choices: {', '.join(options) or 'none'}.")


def declared(notebook: Path) -> dict[str, Parameter]:
    """The names that the cell tagged `parameters` assigns."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        tagged = [cell for cell in cells if "parameters" in cell["metadata"].get("tags", [])]
        statements = [node for cell in tagged for node in ast.parse("".join(cell["source"])).body]
    except (OSError, ValueError, KeyError, TypeError, SyntaxError) as error:
        raise InputError(f"{notebook} can't be read as a notebook: {error}") from None
    found = {}
    for node in statements:
        if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
            continue
        name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        try:
            default = ast.literal_eval(node.value)
        except ValueError:
            raise InputError(
                f"{notebook.name} computes {name} in its parameters cell, so it would keep its old "
                "value when papermill sets the others. Move that line to the next cell."
            ) from None
        found[name] = Parameter(
            ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else kind_of(default), default
        )
    return found


def kind_of(value: Any) -> str:
    if isinstance(value, list):
        return f"list[{kind_of(value[0]) if value else 'str'}]"
    return "Any | None" if value is None else type(value).__name__


def typed(name: str, value: Any, kind: str) -> Any:
    """`value`, as typed on a command line or read from YAML, turned into `kind`. Nothing is evaluated."""
    kinds = kind.split(" | ")
    if "None" in kinds and str(value).lower() in ("none", "null"):
        return None
    kind, text = kinds[0], str(value).strip()
    if kind.startswith("list["):
        items = (
            value
            if isinstance(value, list | tuple)
            else [part.strip(" '\"") for part in text.strip("[]").split(",")]
        )
        return [typed(name, item, kind[5:-1]) for item in items if item != ""]
    try:
        if kind == "bool":
            return WORDS[text.lower()]
        if kind == "int":
            return int(text)
        if kind == "float":
            if not math.isfinite(float(text)):
                raise ValueError
            return float(text)
        if kind == "str":
            if isinstance(value, list | dict):
                raise ValueError
            return str(value)
    except (KeyError, ValueError):
        raise InputError(f"{name} must be {NOUNS[kind]}, not {value!r}.") from None
    try:
        return json.loads(value)  # no type was declared
    except (TypeError, ValueError):
        return value


def folder_name(profile: str, changes: dict[str, Any]) -> str:
    """The profile's name, followed by whatever differs from it."""
    values = {
        key: "+".join(map(str, v)) if isinstance(v, list) else str(v) for key, v in sorted(changes.items())
    }
    name = "_".join([profile, *(f"{key}-{value}" for key, value in values.items())])
    if len(name) <= 80 and re.fullmatch(r"[a-z0-9_.+-]*[a-z0-9]", name):
        return name
    # Too long, or unsafe as a file name: what can be kept is, and a digest tells such names apart.
    short = "_".join([profile, *(f"{key}-{Path(value).name[:30]}" for key, value in values.items())])
    return (
        re.sub(r"[^a-z0-9_.+]+", "-", short.lower())[:71].rstrip(".-")
        + "-"
        + hashlib.sha256(name.encode()).hexdigest()[:8]
    )
