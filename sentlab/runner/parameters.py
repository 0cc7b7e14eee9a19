"""A notebook's parameters: read from its `parameters` cell, and given their types."""

import ast
import difflib
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.runner.kinds import kind_of, typed
from sentlab.runner.sources import read_cells, tags

__all__ = ["Parameter", "declared", "folder_name", "kind_of", "one_of", "typed"]

PROFILES = ("quick", "laptop", "paper")  # the sizes, in the order of a notebook's table of settings
GPU = "gpu"  # a fourth size, which a table may add at the end. Where it does not, `laptop`'s holds
SIZES = (*PROFILES, GPU)
REFERENCE = "reference"  # `laptop`, replayed from its evidence
NOT_THE_DESIGN = (
    "seed",
    "seeds",
    "baseline_seeds",
    "study_seeds",
    "experiments",
)  # each trial stays as it is


@dataclass(frozen=True)
class Parameter:
    kind: str  # an annotation such as "int | None" or "list[str]"
    default: Any


def for_profile(values: Sequence[Any], profile: str) -> Any:
    """Of a setting's values, which are in the order of `SIZES`."""
    by_size = dict(zip(SIZES, values, strict=False))
    return by_size.get(profile, by_size["laptop"])


def one_of(value: str, choices: Iterable[str], noun: str) -> str:
    """`value` if it is among the choices, else an error that names the nearest."""
    options = list(choices)
    if value in options:
        return value
    near = difflib.get_close_matches(value.lower(), options, 1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise InputError(f"There is no {noun} {value!r}.{hint} Choices: {', '.join(options) or 'none'}.")


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError:  # perhaps only for its %magics. IPython is slow to import, so it waits until here.
        from IPython.core.inputtransformer2 import TransformerManager

        return ast.parse(TransformerManager().transform_cell(re.sub(r"\A\s*%%.*", "", source))).body


def _assignments(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple | ast.List):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _assignments(*pair)
    else:
        yield ast.unparse(target), value


def declared_in(source: str, notebook: Path) -> dict[str, Parameter]:
    """The names that one cell assigns."""
    try:
        statements = _statements(source)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"The parameters cell of {notebook} is not valid Python: {error}") from None
    found = {}
    for node in statements:
        if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
            continue
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for name, value in (pair for target in targets for pair in _assignments(target, node.value)):
            try:
                default = ast.literal_eval(value)
            except (TypeError, ValueError):
                raise InputError(
                    f"{notebook.name} computes {name} in its parameters cell, so it would keep its old "
                    "value when papermill sets the others. Move that line to the next cell."
                ) from None
            kind = ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else kind_of(default)
            found[name] = Parameter(kind, default)
    return found


def declared(notebook: Path) -> dict[str, Parameter]:
    """The names that the cells tagged `parameters` assign."""
    sources = (cell["source"] for cell in read_cells(notebook) if "parameters" in tags(cell))
    return {name: found for source in sources for name, found in declared_in(source, notebook).items()}


def _word(value: Any) -> str:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    return "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def folder_name(profile: str, changes: dict[str, Any]) -> str:
    """The profile's name, followed by whatever differs from it."""
    values = {key: _word(value) for key, value in sorted(changes.items())}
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
