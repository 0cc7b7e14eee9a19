"""A notebook's parameters: read from its `parameters` cell, and given their types."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.core.kinds import kind_of
from sentlab.core.notebooks import read_cells, tags


@dataclass(frozen=True)
class Parameter:
    kind: str  # an annotation such as "int | None" or "list[str]"
    default: Any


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
