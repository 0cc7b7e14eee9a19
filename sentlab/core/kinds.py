"""A value from a command line or YAML, given the type that a notebook declares. Both are only parsed.

pydantic converts and checks. What is left to us is to read an annotation without evaluating it, and the
short forms of a command line, such as `1,2` and `a=1,b=2`.
"""

import ast
import difflib
import json
import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Annotated, Any, Literal, Union

from pydantic import BeforeValidator, Field, FiniteFloat, TypeAdapter, ValidationError

from lib.errors import InputError

SCALARS = {"int": int, "float": FiniteFloat, "bool": bool, "str": str, "path": str}
COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict)}
COLLECTIONS |= {"sequence": list, "iterable": list, "collection": list, "mapping": dict}
WANTED = {  # by pydantic's name for the fault
    "int_parsing": "a whole number",
    "float_parsing": "a number",
    "finite_number": "a number",
    "bool_parsing": "true or false",
    "string_type": "a text",
}
ANY = ast.Name("Any")


class _Quoted(str):
    """An item in quotation marks, which stays a text where no type is declared."""


def kind_of(value: Any) -> str:
    """The annotation that a default implies."""
    name = type(value).__name__
    if value is None:
        return "Any | None"
    if not isinstance(value, list | tuple | set):
        return name
    item, *others = set(map(kind_of, value)) or {"str" if name == "list" else "Any"}
    if others:
        return name
    return f"tuple[{item}, ...]" if name == "tuple" else f"{name}[{item}]"


def _parse(text: str) -> ast.expr:
    """`ANY`, unless all of the text is one expression."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        node = ast.parse(text, mode="eval").body
        if ast.get_source_segment(text, node) == text:
            return node
    return ANY


def _head(kind: ast.expr) -> tuple[str, list[ast.expr]]:
    """typing.Dict[str, int] gives "dict" and its two arguments."""
    if isinstance(kind, ast.Constant) and isinstance(kind.value, str):
        return _head(_parse(kind.value.strip()))
    if isinstance(kind, ast.BinOp):
        return "union", [kind.left, kind.right]
    if not isinstance(kind, ast.Subscript):
        return ast.unparse(kind).rpartition(".")[2].lower(), []
    return _head(kind.value)[0], kind.slice.elts if isinstance(kind.slice, ast.Tuple) else [kind.slice]


def _structure(text: str, node: ast.expr) -> Any:
    """Collections as they are written, with their items still as text."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        items = [_structure(text, item) for item in node.elts]
        return tuple(items) if isinstance(node, ast.Tuple) else items
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {_structure(text, key or ANY): _structure(text, value) for key, value in pairs}
    if isinstance(node, ast.Constant) and isinstance(node.value, str | bool | None):
        return _Quoted(node.value) if isinstance(node.value, str) else node.value
    return ast.get_source_segment(text, node)


def _items(value: Any) -> Any:
    """`a,b`, or the same in any brackets."""
    if isinstance(value, tuple(COLLECTIONS.values())):
        return value
    text = str(value).strip()
    if isinstance(node := _parse(text), ast.List | ast.Tuple | ast.Set | ast.Dict):
        return _structure(text, node)
    inside = text[1:-1] if text[:1] + text[-1:] in ("[]", "()", "{}") else text
    return [item for part in inside.split(",") if (item := part.strip(" '\""))]


def _pairs(value: Any) -> Any:
    """`a=1,b=2`, or the same in braces."""
    items = _items(value)
    if isinstance(items, dict):
        return items
    return dict([part.strip(" '\"") for part in re.split("[:=]", str(item), maxsplit=1)] for item in items)


def _text(value: Any) -> Any:
    """Scalars are read from their text, or pydantic would take True for the number 1."""
    return value if isinstance(value, list | tuple | dict) else str(value)


def _guess(value: Any) -> Any:
    """Where no type is declared, a text is what JSON makes of it."""
    if isinstance(value, dict):
        return {_guess(key): _guess(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_guess, value))
    if isinstance(value, _Quoted):
        return str(value)
    with suppress(TypeError, ValueError):
        return json.loads(value, parse_constant=str)
    return value


def _none(value: Any) -> Any:
    return None if str(value).lower() in ("none", "null") and not isinstance(value, _Quoted) else value


def _bracketed(value: Any) -> Any:
    if not str(value).startswith(("[", "(", "{")):
        raise ValueError
    return value


def _after(read: Callable[[Any], Any], kind: Any) -> Any:
    return Annotated[kind, BeforeValidator(read)]


def _union(members: list[ast.expr]) -> Any:
    """The first member that fits. But `none` comes first, and brackets give a list even in `str | list`."""
    members = sorted(members, key=lambda member: _head(member)[0] != "none")
    kinds = [_after(_bracketed, _type(member)) for member in members if _head(member)[0] in COLLECTIONS]
    first, *others = dict.fromkeys([*kinds, *map(_type, members)])
    return Annotated[Union[first, *others], Field(union_mode="left_to_right")] if others else first


def _type(annotation: ast.expr) -> Any:
    """pydantic's type, in which each part first reads its own short form."""
    head, inner = _head(annotation)
    if head in SCALARS:
        return _after(_text, SCALARS[head])
    if head == "none":
        return _after(_none, None)
    if head == "optional" and inner:
        return _union([*inner, ast.Constant(None)])
    if head == "union" and inner:
        return _union(inner)
    if head == "annotated" and inner:
        return _type(inner[0])
    if head == "literal":
        choices = {str(choice): choice for choice in map(ast.literal_eval, inner)}
        return _after(lambda value: choices.get(str(value).strip(), value), Literal[*choices.values()])
    if head not in COLLECTIONS:
        return _after(_guess, Any)
    make, items = COLLECTIONS[head], [_type(item) for item in inner or [ANY]]
    if make is dict:
        return _after(_pairs, make[items[0], items[-1]])
    if make is tuple and (not inner or ast.unparse(inner[-1]) == "..."):
        return _after(_items, make[items[0], ...])
    return _after(_items, make[*items])


def typed(name: str, value: Any, kind: str) -> Any:
    """`value` turned into `kind`, an annotation such as "int | None" or "dict[str, float]"."""
    try:
        return TypeAdapter(_type(_parse(kind))).validate_python(value)
    except ValidationError as error:
        faults = [fault for fault in error.errors() if fault["type"] not in ("none_required", "value_error")]
    except (TypeError, ValueError):  # an annotation that is no type, or a list as a key
        faults = []
    if faults and all(fault["type"] in WANTED for fault in faults):  # then the item at fault can be named
        kind = " or ".join(dict.fromkeys(WANTED[fault["type"]] for fault in faults))
        value = faults[0]["input"]
    raise InputError(f"{name} must be {kind}, not {value!r}.")


def one_of(value: str, choices: Iterable[str], noun: str) -> str:
    """`value` if it is among the choices, else an error that names the nearest."""
    options = list(choices)
    if value in options:
        return value
    near = difflib.get_close_matches(value.lower(), options, 1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    raise InputError(f"There is no {noun} {value!r}.{hint} Choices: {', '.join(options) or 'none'}.")
