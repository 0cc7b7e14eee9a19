"""Comparing an answer with the right result, and with the usual mistakes."""

from collections.abc import Callable
from typing import Any

import numpy as np

Answer = Callable[..., Any]


class Wrong(Exception):
    pass


def same(result: Any, expected: Any) -> bool:
    got, wanted = np.asarray(result, float), np.asarray(expected, float)
    return got.shape == wanted.shape and np.allclose(got, wanted, atol=1e-4)


def expect(result: Any, expected: Any, *mistakes: tuple[Any, str]) -> None:
    """Each mistake is (the result that it leads to, what to tell the reader)."""
    if same(result, expected):
        return
    for value, advice in mistakes:
        if same(result, value):
            raise Wrong(advice)
    if np.shape(result) != np.shape(expected):
        raise Wrong(f"your result has the shape {tuple(np.shape(result))}, not {tuple(np.shape(expected))}")
    raise Wrong(
        f"I expected {np.round(expected, 3).tolist()} and got {np.asarray(result, float).round(3).tolist()}"
    )
