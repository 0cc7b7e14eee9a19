"""Comparing an answer with the right result, and with the usual mistakes."""

import reprlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

Answer = Callable[..., Any]


class Wrong(Exception):
    """What to tell the reader. The marker shows the input, `expected` and their result below it."""

    def __init__(self, advice: str = "", expected: Any = None) -> None:
        super().__init__(advice)
        self.expected = expected


class _Rounded(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = 10
        self.maxstring = self.maxother = 60

    def repr1(self, value: Any, level: int) -> str:
        value = _plain(value)
        if isinstance(value, float):  # to the place at which `same` tells two numbers apart
            return str(round(value, 4) + 0.0).removesuffix(".0")
        return super().repr1(value, level)


shown = _Rounded().repr


def _plain(value: Any) -> Any:
    """Arrays and tensors as lists, at any depth."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") and not isinstance(value, type) else value


def _numbers(value: Any) -> np.ndarray | None:
    """None for what is no array of numbers, such as a text or a ragged list."""
    try:
        array = np.asarray(_plain(value))
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _form(value: Any) -> str:
    if (array := _numbers(value)) is None:
        if isinstance(value, list | tuple):
            return "a list whose items differ in length or are not numbers"
        return "a text" if isinstance(value, str) else f"of the type {type(value).__name__}"
    if array.ndim > 1:
        return f"an array of the shape {array.shape}"
    if array.ndim == 0:
        return "a single number"
    return "a list of 1 number" if array.size == 1 else f"a list of {array.size} numbers"


def same(result: Any, expected: Any) -> bool:
    got, wanted = _numbers(result), np.asarray(_plain(expected), float)
    return got is not None and got.shape == wanted.shape and np.allclose(got, wanted, atol=1e-4)


def expect(result: Any, expected: Any, *mistakes: tuple[Any, str]) -> None:
    """Each mistake is (the result that it leads to, what to tell the reader)."""
    if same(result, expected):
        return
    for value, advice in mistakes:
        if same(result, value):
            raise Wrong(advice, expected)
    if (got := _form(result)) != (wanted := _form(expected)):
        raise Wrong(f"your result is {got}, and it should be {wanted}", expected)
    raise Wrong("your result has the right form, but not the right value", expected)


@contextmanager
def returns(form: str) -> Iterator[None]:
    """Decorates a check that takes the result apart. If it can't, the reader is told the `form` to return."""
    try:
        yield
    except (Wrong, NotImplementedError):
        raise
    except Exception as error:
        raise Wrong(f"your result has the wrong form. Return {form}") from error
