"""What a trial is, as its notebook states it: the function, what that uses, and the arm's settings.

Unlike a cache key, this digest is the same under every Python and every release of sentlab, and
renaming something does not move it. Changes inside the library are left to the probe.
"""

import ast
import dataclasses
import inspect
import linecache
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from sentlab.trials import code
from sentlab.trials.checksums import checksum
from sentlab.trials.fingerprint import Digest, attributes_of, closure, members

Function = ast.FunctionDef | ast.Lambda
NO_EFFECT = ("annotation", "returns", "type_comment", "kind", "ctx")


def _source(function: FunctionType) -> Function | None:
    compiled = function.__code__
    try:
        tree = ast.parse("".join(linecache.getlines(compiled.co_filename)))
    except SyntaxError:
        return None
    places = [(line, start or 0) for line, _, start, end in compiled.co_positions() if line and start != end]

    def is_it(node: Function) -> bool:
        if isinstance(node, ast.Lambda):  # several may share a line
            span = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
            inside = all(span[0] <= place <= span[1] for place in places)
            return compiled.co_name == "<lambda>" and node.lineno == compiled.co_firstlineno and inside
        if node.name != compiled.co_name:
            return False
        return (node.decorator_list[0] if node.decorator_list else node).lineno == compiled.co_firstlineno

    return next((node for node in ast.walk(tree) if isinstance(node, Function) and is_it(node)), None)


def _home(value: Any) -> str:
    return code.owner(getattr(value, "__module__", None))


class Design(Digest):
    def __init__(self, versions: bool = False) -> None:
        super().__init__(versions=False)

    def add(self, value: Any) -> None:
        if isinstance(value, pd.DataFrame | pd.Series):  # whose dtypes differ between releases of pandas
            value = value.to_dict()
        elif isinstance(value, str | Path) and value and os.path.isfile(Path(value, "model.safetensors")):  # noqa: PTH113
            value = checksum(Path(value))  # a model's folder may be moved, or saved again
        super().add(value.item() if isinstance(value, np.generic) else value)

    def add_name(self, module: str, name: str) -> None:
        self.write(name.rpartition(".")[2] or module.partition(".")[0])

    def add_module(self, module: ModuleType) -> None:
        if code.owner(module.__name__) == code.OWN:
            super().add_module(module)
        else:
            self.add_name(module.__name__, "")

    def add_function(self, function: FunctionType) -> None:
        if code.owner(function.__globals__.get("__name__")) == code.OWN:
            super().add_function(function)
            return
        inner = inspect.unwrap(function)
        self.add(inner if inner is not function and _home(inner) == code.OWN else inner.__name__)

    def add_class(self, kind: type) -> None:
        if _home(kind) != code.OWN:
            self.write(kind.__name__)
            return
        written = [(n, m) for n, m in members(kind) if not n.startswith("__") or _source(inspect.unwrap(m))]
        self.add((kind.__bases__, written))

    def add_instance(self, value: Any) -> None:
        if not dataclasses.is_dataclass(value) or _home(type(value)) != code.LIBRARY:
            super().add_instance(value)
            return
        usual = {field.name: repr(field.default) for field in dataclasses.fields(value)}
        chosen = {name: part for name, part in attributes_of(value).items() if usual.get(name) != repr(part)}
        self.add((type(value), chosen))  # so that a new field with a default changes nothing

    def add_body(self, function: FunctionType) -> None:
        if (tree := _source(function)) is None:
            super().add_body(function)
            return
        used = {name for name, *_ in code.read(function.__code__).names}
        outside = {name: function.__globals__[name] for name in used & set(function.__globals__)}
        _Walk(self, tree, outside | closure(function)).emit([tree.args, tree.body])


class _Walk:
    """Writes a function's syntax tree, with numbers for its own names and values for all others."""

    def __init__(self, design: Design, tree: Function, outside: dict[str, Any]) -> None:
        self.design, self.outside = design, outside
        self.numbers: dict[str, int] = {}
        self.locals = {
            getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "name", None)
            for node in ast.walk(tree)
            if isinstance(node, ast.arg | ast.FunctionDef) or isinstance(getattr(node, "ctx", 0), ast.Store)
        }

    def _name(self, name: str) -> None:
        self.design.add(self.numbers.setdefault(name, len(self.numbers)) if name in self.locals else name)

    def _outside(self, node: ast.AST) -> bool:
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes, node = [node.attr, *attributes], node.value
        if not isinstance(node, ast.Name) or node.id not in self.outside:
            return False
        value, rest = code.follow(self.outside[node.id], attributes)
        if callable(value) and hasattr(value, "__name__") and not inspect.ismethod(value):
            value = {code.LIBRARY: "library", code.INSTALLED: value.__name__}.get(_home(value), value)
        self.design.add((value, list(rest)))
        return True

    def emit(self, node: Any) -> None:
        if isinstance(node, list):
            self.design.write("[")
            for part in node:
                self.emit(part)
            self.design.write("]")
        elif not isinstance(node, ast.AST):
            self.design.write(repr(node))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) or self._outside(node):
            pass  # a docstring, or written already
        elif isinstance(node, ast.Name | ast.arg):
            self._name(node.id if isinstance(node, ast.Name) else node.arg)
        else:
            self.design.write(type(node).__name__)
            for field, part in ast.iter_fields(node):
                if isinstance(node, ast.FunctionDef) and field == "name":
                    self._name(part)
                elif field not in NO_EFFECT and part not in (None, []):
                    self.design.write(field)
                    self.emit(part)


@dataclasses.dataclass(frozen=True)
class Identity:
    design: str  # of the notebook's part
    code: str  # of everything that the trial reaches, as it is in this process
    patches: str  # of the reader's code that it reaches only through the library; empty if there is none


def identify(function: Callable[..., Any], settings: Mapping[str, Any], context: Any, *more: Any) -> Identity:
    """`context` is library code that the function is handed. `more` tells trials apart further."""
    bound = inspect.signature(function).bind(None, **settings)
    bound.apply_defaults()
    stated, reached = Design(), Digest(versions=False)
    design = stated.of(function, list(bound.arguments.values()), *more)
    everything = reached.of(function, dict(settings), context)
    # A dataclass's generated methods look like the reader's, but have no source.
    hidden = [f for f in reached.own if f not in stated.own and f.__code__.co_filename != "<string>"]
    return Identity(design[:16], everything[:16], Design().of(*hidden)[:16] if hidden else "")
