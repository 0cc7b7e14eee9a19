"""Putting text, tables and `lib`'s own source into a notebook's output."""

import html
import inspect
import re
import sys
import warnings
from collections.abc import Callable
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from lib.engine.progress import headless


def say(markdown: str) -> None:
    display(Markdown(markdown))


def tidy_warnings() -> None:
    """Show each warning once, and without the file's path, which does not belong in a saved notebook."""
    seen = set()

    def show_once(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
        if (text := f"{category.__name__}: {message}") not in seen:
            seen.add(text)
            print(text, file=sys.stderr)

    warnings.showwarning = show_once


def literal(text: str) -> str:
    """Text that Markdown will show as it is."""
    return re.sub(r"([\\`*_\[\]$|])", r"\\\1", html.escape(text, quote=False))


def bullets(lines: list[str]) -> None:
    if lines:
        say("\n".join(f"- {literal(line)}" for line in lines))


def source(*things: Any) -> None:
    """The code that really runs, not a copy of it."""
    code = "\n\n".join(inspect.cleandoc("\n" + inspect.getsource(thing)) + "\n" for thing in things)
    files = dict.fromkeys(f"`{thing.__module__.replace('.', '/')}.py`" for thing in things)
    say(f"From {', '.join(files)}:\n\n```python\n{code}```")


def table(frame: pd.DataFrame) -> None:
    with pd.option_context("display.max_colwidth", None):
        display(HTML(frame.to_html(float_format="{:,.2f}".format, na_rep="–", border=0)))


def folded(frame: pd.DataFrame, title: str) -> None:
    """A long table, closed until it is clicked."""
    body = frame.to_html(float_format="{:,.1f}".format, na_rep="–", border=0)
    display(HTML(f"<details><summary>{html.escape(title)}</summary>{body}</details>"))


def _picture(figure: Figure | pd.DataFrame) -> None:
    if isinstance(figure, pd.DataFrame):
        table(figure)
        return
    display(figure)
    plt.close(figure)


def playground(draw: Callable[[list[str]], Figure | pd.DataFrame], lines: list[str]) -> None:
    """A text box that redraws a figure or table from its lines. A headless run gets a still picture."""

    def redraw(text: str) -> None:
        if typed := [line for line in text.split("\n") if line.strip()]:
            _picture(draw(typed))

    _interact(
        redraw,
        "text",
        ipywidgets.Textarea,
        value="\n".join(lines),
        rows=len(lines) + 2,
        layout={"width": "90%"},
    )


def slider(draw: Callable[[int], Figure], name: str, value: int, highest: int) -> None:
    """The same, for a number from 1 to `highest`."""
    _interact(
        lambda number: _picture(draw(number)), name, ipywidgets.IntSlider, value=value, min=1, max=highest
    )


def _interact(redraw: Callable[[Any], None], name: str, widget: type, **options: Any) -> None:
    if headless():
        redraw(options["value"])
        return
    control = widget(description=name, **options)
    manual = {"manual": True, "manual_name": "Redraw"}
    panel = ipywidgets.interactive(lambda value: redraw(value), manual, value=control)
    display(panel)
    panel.update()
