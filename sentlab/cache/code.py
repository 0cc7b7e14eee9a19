"""Reading live code: whose it is, what it does, and which names outside itself it uses."""

import dis
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

LIBRARY, INSTALLED, OWN = "library", "installed", "own"  # ours; other packages; the reader's
_IDLE = {"NOP", "RESUME", "EXTENDED_ARG"}


def _was_installed(file: Path) -> bool:
    """Whether a package's first file lies in site-packages, or pip put it elsewhere with `--target`."""
    if {"site-packages", "dist-packages"} & set(file.parts):
        return True
    top = file.parent if file.stem == "__init__" else file
    # Only an installer writes a RECORD. A reader's editable project has none beside its source.
    beside = (found for found in distributions(path=[str(top.parent)]) if found.read_text("RECORD"))
    return any(path.parts[0] == top.name for found in beside for path in found.files or ())


@cache
def owner(module: str | None) -> str:
    package = (module or "__main__").partition(".")[0]
    if package in ("lib", "sentlab"):
        return LIBRARY
    if package in sys.stdlib_module_names:
        return INSTALLED
    if package in sys.modules:
        file = getattr(sys.modules[package], "__file__", None)
    else:
        file = getattr(find_spec(package), "origin", None)
    return INSTALLED if package != "__main__" and file and _was_installed(Path(file)) else OWN


class Reading(NamedTuple):
    steps: str  # the instructions, without comments, docstrings, line numbers or the names of locals
    names: tuple[tuple[str, ...], ...]  # each global that it loads, with the attributes taken from it
    imports: tuple[str, ...]
    taken: tuple[tuple[str, str], ...]  # the module and the name of each "from module import name"


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _argument(step: dis.Instruction) -> Any:
    if isinstance(step.argval, frozenset):  # whose order differs between processes
        return sorted(map(repr, step.argval))
    if isinstance(step.argval, CodeType):
        return None
    if step.opname == "KW_NAMES" or step.opcode in (*dis.haslocal, *dis.hasfree):
        return step.arg
    return step.argval


@cache
def read(code: CodeType) -> Reading:
    steps: list[Any] = []
    names: list[list[str]] = []
    imports, taken = [], []
    for part in _nested(code):
        steps += [part.co_varnames[: part.co_argcount + part.co_kwonlyargcount], part.co_exceptiontable]
        chained = False
        for step in (step for step in dis.get_instructions(part) if step.opname not in _IDLE):
            keywords = step.opname == "KW_NAMES" and part.co_consts[step.arg or 0]
            steps.append((step.opname, keywords or _argument(step)))
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                names.append([step.argval])
                chained = True
            elif chained := chained and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                names[-1].append(step.argval)
            elif step.opname == "IMPORT_NAME":
                imports.append(step.argval)
            elif step.opname == "IMPORT_FROM":
                taken.append((imports[-1], step.argval))
    return Reading(repr(steps), tuple(dict.fromkeys(map(tuple, names))), tuple(imports), tuple(taken))


def follow(value: Any, attributes: Sequence[str]) -> tuple[Any, Sequence[str]]:
    """Of a module or a table of settings, only the part that is used. Also returns the attributes left."""
    while attributes and isinstance(value, ModuleType | SimpleNamespace) and hasattr(value, attributes[0]):
        value, attributes = getattr(value, attributes[0]), attributes[1:]
    return value, attributes
