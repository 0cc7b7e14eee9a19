"""A trace is a few named facts about a trial: texts, which must be equal, and numbers, which may round."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
import xxhash
from numpy.typing import ArrayLike

Trace = dict[str, str | list[float]]
EXACT, COMPUTED = 1e-6, 2e-4  # how far numbers may differ, as a share of the largest: read, or from a model


def summary(values: ArrayLike) -> list[float]:
    """Their count, the first three, and moments of which one depends on the order."""
    flat = np.asarray(values, float).ravel()
    if not len(flat):
        return [0]
    by_place = flat @ np.cos(np.arange(len(flat))) / np.sqrt(len(flat))
    return [len(flat), *(float(f"{x:.8g}") for x in (*flat[:3], flat.mean(), flat.std(), by_place))]


def _leaves(value: Any) -> Iterator[Any]:
    """Texts, numbers and arrays of numbers, however they are nested or named."""
    if isinstance(value, torch.Tensor):
        value = value.detach().cpu().float().numpy()
    if isinstance(value, str | int | float | np.number | np.bool_):
        yield value
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        yield value.ravel()
    elif isinstance(value, pd.DataFrame):
        yield from _leaves([column.to_numpy() for _, column in value.items()])
    elif isinstance(value, Mapping):
        yield from _leaves(list(value.values()))
    elif isinstance(value, Sequence | np.ndarray | pd.Series):
        for part in value:
            yield from (part,) if isinstance(part, str) else _leaves(part)
    elif dataclasses.is_dataclass(value):
        yield from _leaves(list(vars(value).values()))


def trace_of(name: str, rows: Any) -> Trace:
    """A digest of the texts in `rows`, and a summary of the numbers."""
    digest, count, numbers = xxhash.xxh3_64(), 0, []
    for leaf in _leaves(rows):
        if isinstance(leaf, str):
            digest.update(leaf.encode(errors="surrogatepass") + b"\0")
            count += 1
        else:
            numbers.append(np.atleast_1d(leaf))
    trace: Trace = {}
    if count:
        trace[name] = f"{count:,} texts ({digest.hexdigest()[:10]})"
    if numbers:
        trace[f"the numbers in {name}" if count else name] = summary(np.concatenate(numbers))
    return trace


def difference(old: Trace, new: Trace, tolerance: float) -> str:
    """The first fact that differs, in words, or an empty text."""
    for name in old | new:
        if name not in old or name not in new:
            return f"{name}: {'gone' if name in old else 'new'}"
        was, now = old[name], new[name]
        if isinstance(was, str) or isinstance(now, str):
            if was != now:
                return f"{name}: {now}, recorded as {was}"
        elif was[0] != now[0]:
            return f"{name}: {now[0]:,} numbers, recorded as {was[0]:,}"
        else:
            gaps = np.abs(np.subtract(was, now))
            if gaps.max() > tolerance * max(map(abs, was[1:]), default=0) + 1e-9:
                return f"{name}: {now[gaps.argmax()]:.5g}, recorded as {was[gaps.argmax()]:.5g}"
    return ""
