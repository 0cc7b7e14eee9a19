"""Progress bars that stay out of saved notebooks and of logs."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TextIO

from tqdm import tqdm

_silent = ContextVar("silent", default=False)
_outer: ContextVar[tqdm | None] = ContextVar("outer", default=None)


@contextmanager
def silence() -> Iterator[None]:
    """No new bar is shown inside the block, since the caller has its own."""
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


def headless() -> bool:
    """Is this a notebook's kernel that nobody sits at? papermill forbids `input()`; Jupyter doesn't."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    kernel = getattr(shell, "kernel", None)
    return kernel is not None and not kernel.get_parent().get("content", {}).get("allow_stdin", False)


def _terminal() -> TextIO:
    if not headless():
        return sys.stderr
    # ipykernel redirects descriptor 2 into the notebook, and keeps the real one under this name.
    descriptor = getattr(sys.stderr, "_original_stdstream_copy", None) or 2
    return os.fdopen(descriptor, "w", closefd=False, errors="replace")


class _LogLines:
    """Turns a bar's redrawing into whole lines, for a log file."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> None:
        if text.strip():
            print("    " + text.strip(), file=self.stream, flush=True)

    def flush(self) -> None:
        self.stream.flush()


class _Postfix:
    """Shows a bar's text at the end of another bar."""

    def __init__(self, bar: tqdm) -> None:
        self.bar = bar

    def write(self, text: str) -> None:
        if text.strip():
            self.bar.set_postfix_str(text.strip(), refresh=False)
            self.bar.update(0)

    def flush(self) -> None:
        pass


@contextmanager
def only(bar: tqdm) -> Iterator[tqdm]:
    """Inside the block, other bars only add their counts to this one. Nested bars would flood a notebook."""
    bar.miniters = 0  # or it would wait for progress of its own to be drawn again
    bar.dynamic_miniters = False
    token = _outer.set(bar)
    try:
        with bar:
            yield bar
    finally:
        _outer.reset(token)


def progress(description: str, total: int, initial: int = 0, unit: str = "step") -> tqdm:
    """A bar that appears only if the work takes a while."""
    stream = _terminal()
    style: dict[str, Any] = {"file": stream, "delay": 2}
    if (outer := _outer.get()) is not None:
        style = {"file": _Postfix(outer), "bar_format": "{desc} {n_fmt}/{total_fmt}", "position": 0}
    elif not stream.isatty() and (headless() or "ipykernel" not in sys.modules):
        text = "{desc}: {n_fmt}/{total_fmt} [{elapsed}<{remaining}{postfix}]"
        style = {
            "file": _LogLines(stream),
            "delay": 5,
            "mininterval": 30,
            "maxinterval": 60,
            "bar_format": text,
            "position": 0,  # or a bar inside another would write cursor movements
        }
    return tqdm(
        desc=description, total=total, initial=initial, unit=unit, leave=False, disable=_silent.get(), **style
    )


@contextmanager
def quiet() -> Iterator[None]:
    """Without transformers' bars and its report on the pretraining heads that we leave out."""
    from transformers import logging as log  # slow to import, and most bars need none of it

    verbosity, hook = (
        log.get_verbosity(),
        log.set_tqdm_hook(lambda make, args, options: make(*args, **options | {"disable": True})),
    )
    log.set_verbosity_error()
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        log.set_tqdm_hook(hook)
