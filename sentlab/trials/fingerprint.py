"""A short digest of everything that determines a result: values, weights and source code."""

import ast
import dataclasses
import inspect
import json
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd
import torch
import xxhash

ROOT = Path(__file__).parents[2]
# These move results about but never change one. (A loaded model is fingerprinted by its contents.)
PLUMBING = {
    "lib.errors",
    "lib.files",
    "lib.launch",
    "lib.engine.disk",
    "lib.engine.processes",
    "lib.engine.progress",
    "lib.engine.checkpoint",
    "lib.engine.folder",
    "lib.sbert.folder",
    "lib.laser.folder",
    "lib.funnel.folder",
}


def fingerprint(*values: Any) -> str:
    digest = xxhash.xxh3_128()
    for part in _parts(values):
        data = part.encode() if isinstance(part, str) else part
        digest.update(f"{len(data)}:".encode())
        digest.update(data)
    return digest.hexdigest()


def _parts(value: Any) -> Iterator[Any]:
    yield type(value).__name__
    if value is None or isinstance(value, str | bytes | int | float | np.generic):
        yield repr(value)
    elif isinstance(value, torch.Tensor):
        yield f"{value.dtype}{tuple(value.shape)}"
        yield value.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}"
        yield from _parts(value.tolist()) if value.dtype == object else [value.ravel().view(np.uint8).data]
    elif isinstance(value, pd.DataFrame):
        yield from _parts(list(value.items()))  # in order: a search runs from the first column
    elif isinstance(value, pd.Series):
        yield from _parts(value.tolist())
    elif isinstance(value, Mapping):
        yield from _parts(sorted(value.items()))
    elif isinstance(value, list | tuple | range):
        yield str(len(value))
        for item in value:
            yield from _parts(item)
    elif isinstance(value, frozenset | set):
        yield from sorted(map(fingerprint, value))
    elif isinstance(value, torch.nn.Module):
        yield from _module_parts(value)
    elif isinstance(value, partial):
        yield from _parts((value.func, value.args, value.keywords))
    elif inspect.ismethod(value):
        yield from _parts((value.__func__, value.__self__))
    elif inspect.isfunction(value) or inspect.isclass(value):
        yield from _code_parts(value)
    elif isinstance(value, CodeType):
        yield from _parts((value.co_code, value.co_consts, value.co_names))
    elif dataclasses.is_dataclass(value):
        yield from _parts((type(value), vars(value)))
    else:
        raise TypeError(f"A {type(value).__name__} can't be part of a cache key.")


def _module_parts(model: torch.nn.Module) -> Iterator[Any]:
    yield repr(model)
    yield from _parts((model.state_dict(), [p.requires_grad for p in model.parameters()]))
    yield from _parts(list(dict.fromkeys(type(module) for module in model.modules())))
    for module in model.modules():
        # Settings such as a loss's margin are plain attributes.
        plain = {
            k: v for k, v in vars(module).items() if isinstance(v, str | int | float | tuple) and k[0] != "_"
        }
        yield repr(sorted(item for item in plain.items() if item[0] not in ("training", "name_or_path")))
        if hasattr(module, "config") and hasattr(module, "base_model"):
            yield json.dumps({k: v for k, v in module.config.to_dict().items() if k[0] != "_"}, default=str)  # type: ignore[union-attr,operator]


def _code_parts(thing: Any) -> Iterator[Any]:
    yield f"{thing.__module__}.{thing.__qualname__}"
    if thing.__module__.startswith(("lib.", "sentlab.")):
        yield from (_source(name)[0] for name in sorted(_imported_by(thing.__module__)))
    elif inspect.isclass(thing):
        if thing.__module__.partition(".")[0] not in (
            "torch",
            "transformers",
            "builtins",
        ):  # keyed by version
            methods = [f.__code__ for f in vars(thing).values() if inspect.isfunction(f)]
            yield from _parts((methods, thing.__bases__))
    else:
        yield from _parts((thing.__code__, thing.__defaults__))
    if inspect.isfunction(thing):
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        yield from _parts([content for content in cells if content is not thing])


def _imported_by(module: str) -> set[str]:
    """The module and all of `lib` that it imports, directly or not."""
    found, pending = set(), [module]
    while pending:
        name = pending.pop()
        if name not in found and name not in PLUMBING and _file(name).exists():
            found.add(name)
            pending += _source(name)[1]
    return found


def _file(module: str) -> Path:
    return ROOT.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _source(module: str) -> tuple[str, list[str]]:
    """A module's code without comments, docstrings or layout, and what it imports from `lib`."""
    tree = ast.parse(_file(module).read_text(encoding="utf-8"))
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:]
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith(("lib", "sentlab")):
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return ast.dump(tree), imports
