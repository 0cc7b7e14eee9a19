"""A short digest of everything that determines a result: values, weights, and the code that they reach.

It reads live objects, not files. So it sees a function that a notebook has redefined, a global that the
function uses, and an entry added to one of `lib`'s tables. A class lists attributes that never affect a
result in `not_in_key`, and sets `keyable = False` if its results depend on more than it holds.
"""

import copyreg
import inspect
import json
import os
import sys
from collections.abc import Mapping
from functools import cached_property, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
import regex
import torch
import xxhash

from lib.engine.text import TextReader
from sentlab.cache import code

ROOT = Path(__file__).parents[2]
# These move results about but never change one.
PLUMBING = {
    "lib.errors",
    "lib.files",
    "lib.launch",
    "sentlab.cache.disk",
    "lib.engine.processes",
    "lib.engine.progress",
    "lib.engine.checkpoint",
    "lib.engine.manifest",
    "lib.engine.saving",
    "lib.sbert.saving",
    "lib.laser.saving",
    "lib.funnel.saving",
    "sentlab.cache.stages",
    "sentlab.cache.code",
    "sentlab.cache.fingerprint",
}
_PLAIN = (str, bytes, int, float, bool, type(None))
_OF_EVERY_MODULE = {*vars(torch.nn.Module()), "name_or_path"}


class Unkeyable(TypeError):
    """Something that a result depends on can't be looked into, so the result must not be reused."""


def fingerprint(*values: Any) -> str:
    return Digest().of(*values)


class Digest:
    def __init__(self, versions: bool = True) -> None:
        self.versions, self._hash = versions, xxhash.xxh3_128()
        self._met: dict[int, tuple[int, Any]] = {}

    def of(self, *values: Any) -> str:
        try:
            self.add(values)
        except RecursionError:
            raise Unkeyable("a value that contains itself") from None
        return self._hash.hexdigest()

    def write(self, part: Any) -> None:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        self._hash.update(b"%d:" % len(data))
        self._hash.update(data)

    def _first_time(self, value: Any) -> bool:
        if id(value) in self._met:
            self.write(f"the same as {self._met[id(value)][0]}")
            return False
        self._met[id(value)] = len(self._met), value  # kept alive, or another object could get its id
        return True

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind in _PLAIN:
            self.write(repr(value))
        elif kind in (list, tuple):
            self.write(f"{kind.__name__} {len(value)}")
            for item in value:
                self.add(item)
        elif kind is dict and value is not sys.modules:
            self.add(("dict", list(value.items())))
        elif kind in (set, frozenset):
            self.add(("set", sorted(type(self)(self.versions).of(item) for item in value)))
        elif isinstance(value, torch.Tensor):
            self.write(f"{value.dtype}{tuple(value.shape)}{value.requires_grad}")
            self.write(value.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data)
        elif isinstance(value, np.ndarray | np.generic):
            self.write(f"{value.dtype}{value.shape}")
            self.add(value.tolist()) if value.dtype == object else self.write(value.ravel().view("u1").data)
        elif isinstance(value, pd.DataFrame):
            self.add(("table", list(value.items())))
        elif isinstance(value, pd.Series):
            self.add(("column", np.asarray(value.index), value.tolist()))
        elif isinstance(value, Path):
            self.add((str(value), value.is_file() and (value.stat().st_size, value.stat().st_mtime_ns)))
        elif isinstance(value, partial):
            self.add(("partial", value.func, value.args, value.keywords))
        elif any(value is part for part in (os.environ, sys.modules, sys.stdout, sys.stderr)):
            self.write("the process")  # of the environment, `add_body` takes the variables that are named
        elif isinstance(value, regex.Pattern):  # whose compiled form differs between processes
            self.add(("pattern", value.pattern, value.flags))
        elif kind.__module__ == "torch._ops":
            self.add_name("torch", getattr(value, "__name__", ""))
        elif inspect.isbuiltin(value):  # which may be a method, such as a dict's `get`
            self.add((value.__name__, value.__self__ if value.__module__ is None else None))
        elif inspect.ismethod(value):
            self.add((value.__func__, value.__self__))
        elif self._first_time(value):
            self._add_object(value)

    def _add_object(self, value: Any) -> None:
        if isinstance(value, ModuleType):
            self.add_module(value)
        elif isinstance(value, FunctionType):
            self.add_function(value)
        elif isinstance(value, type):
            self.add_class(value)
        elif isinstance(value, property):
            self.add((value.fget, value.fset))
        elif isinstance(value, cached_property):
            self.add(value.func)
        elif hasattr(value, "__wrapped__"):  # a cached function, or a static or class method
            self.add((type(value), value.__wrapped__))
        elif isinstance(value, torch.nn.Module):
            self._add_model(value)
        else:
            self.add_instance(value)

    def add_name(self, module: str, name: str) -> None:
        """Another package's code goes by its name and version."""
        package = sys.modules.get(module.partition(".")[0])
        self.write(f"{module}.{name} {self.versions and package and vars(package).get('__version__')}")

    def add_module(self, module: ModuleType) -> None:
        if module.__name__ in PLUMBING or code.owner(module.__name__) == code.INSTALLED:
            self.add_name(module.__name__, "")
        else:  # a package lists those of its modules that this process happens to have imported
            inside = {name for name in vars(module) if f"{module.__name__}.{name}" in sys.modules}
            self.add({k: v for k, v in vars(module).items() if not k.startswith("__") and k not in inside})

    def add_function(self, function: FunctionType) -> None:
        home = function.__globals__.get("__name__", "")
        if home in PLUMBING:
            self.add_name(home, function.__qualname__)
        elif code.owner(home) == code.INSTALLED:  # which may be a decorator around code that counts
            self.add_name(home, function.__qualname__)
            self.add(getattr(function, "__wrapped__", None) or list(closure(function).values()))
        else:
            self.add((function.__defaults__, function.__kwdefaults__, vars(function)))
            self.add_body(function)

    def add_body(self, function: FunctionType) -> None:
        reading = code.read(function.__code__)
        self.add((reading.steps, list(closure(function).values())))
        for name, *attributes in reading.names:
            if name in function.__globals__:
                self.add(code.follow(function.__globals__[name], attributes)[0])
            elif name in ("eval", "exec", "globals"):
                raise Unkeyable(f"{function.__name__}, which calls {name}")
        is_own = code.owner(function.__globals__.get("__name__", "")) == code.OWN
        # What our library imports from outside is a dependency, even an optional one that is missing here.
        by_name = (code.INSTALLED,) if is_own else (code.INSTALLED, code.OWN)
        if is_own and {"environ", "getenv"} & {part for name in reading.names for part in name}:
            self.add(sorted(item for item in os.environ.items() if repr(item[0]) in reading.steps))
        for name in reading.imports:
            try:
                self.add(name if code.owner(name) in by_name else _with_parts(name, reading))
            except (ImportError, ValueError):
                raise Unkeyable(f"{function.__name__}, which imports {name or '.'}") from None

    def add_class(self, kind: type) -> None:
        if kind.__module__ in PLUMBING or code.owner(kind.__module__) == code.INSTALLED:
            self.add_name(kind.__module__, kind.__qualname__)
        else:
            self.add((kind.__name__, kind.__bases__, members(kind)))

    def add_instance(self, value: Any) -> None:
        kind = type(value)
        if not getattr(kind, "keyable", True):
            raise Unkeyable(f"a {kind.__name__}")
        self.add(kind)
        if kind.__module__ in PLUMBING and not hasattr(kind, "__dataclass_fields__"):
            return
        if code.owner(kind.__module__) != code.INSTALLED and hasattr(value, "__dict__"):
            self.add(attributes_of(value))
            if isinstance(value, Mapping | list | tuple | set | str):
                self.add(dict(value) if isinstance(value, Mapping) else list(value))
            return
        home = vars(sys.modules[kind.__module__]) if kind.__module__ in sys.modules else {}
        name = next((name for name, other in home.items() if other is value), "")
        if (
            name
            and code.owner(kind.__module__) == code.INSTALLED
            and not isinstance(value, np.random.RandomState)
        ):
            self.add_name(
                kind.__module__, name
            )  # a fixture of its package, such as one of SciPy's distributions
            return
        try:  # what pickling would save, though nothing is pickled
            reduce = copyreg.dispatch_table.get(kind)
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:
            raise Unkeyable(f"a {kind.__name__}") from None
        self.add(recipe if isinstance(recipe, str) else [*recipe[:3], *(list(x or ()) for x in recipe[3:5])])

    def _add_model(self, model: torch.nn.Module) -> None:
        settings = {k: v for k, v in attributes_of(model).items() if k not in _OF_EVERY_MODULE}
        if code.owner(type(model).__module__) == code.INSTALLED:  # less its own bookkeeping
            settings = {k: v for k, v in settings.items() if k[0] != "_" and _is_setting(v)}
            if hasattr(model, "config") and hasattr(model, "base_model"):
                config = {k: v for k, v in vars(model)["config"].to_dict().items() if k[0] != "_"}
                settings["config"] = json.dumps(config, default=str)
        hooks = model._forward_pre_hooks, model._forward_hooks, model._backward_hooks
        self.add((type(model), sorted(settings.items()), [list(some.values()) for some in hooks]))
        self.add([dict(part) for part in (model._parameters, model._buffers, model._modules)])


def _with_parts(name: str, reading: code.Reading) -> list[ModuleType]:
    """A module and, if it is a package, those of its modules that the function imports from it."""
    module = import_module(name)
    parts = [f"{name}.{part}" for home, part in reading.taken if home == name and hasattr(module, "__path__")]
    return [module, *(import_module(part) for part in parts if find_spec(part))]


def _is_setting(value: Any) -> bool:
    return isinstance(value, (*_PLAIN, tuple, partial, torch.Tensor)) or inspect.isroutine(value)


def closure(function: FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            found[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            found[name] = None
    return found


def members(kind: type) -> list[tuple[str, Any]]:
    """What a class's body defines, without what Python adds to it."""
    return sorted(
        (name, value)
        for name, value in vars(kind).items()
        if isinstance(value, FunctionType)
        or not (
            name.startswith(("__", "_abc_")) or isinstance(value, MemberDescriptorType | GetSetDescriptorType)
        )
    )


def attributes_of(value: Any) -> dict[str, Any]:
    kind = type(value)
    left_out = {name for base in kind.__mro__ for name in vars(base).get("not_in_key", ())}
    if isinstance(value, TextReader):  # it holds a digest of these
        left_out |= {"tokenizer", "_backend"}
    return {
        name: part
        for name, part in vars(value).items()
        if name not in left_out and not isinstance(getattr(kind, name, None), cached_property)
    }
