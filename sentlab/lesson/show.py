"""Putting text, tables and `lib`'s own source into a notebook's output."""

import copy
import html
import inspect
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, Markdown, display
from markupsafe import Markup
from matplotlib.figure import Figure
from pandas.io.formats.style import Styler

from lib.engine.model import TextModel
from lib.engine.progress import headless
from lib.errors import InputError
from sentlab.core.markdown import literal
from sentlab.tables.formats import as_html
from sentlab.tables.table import Table

Picture: TypeAlias = Figure | pd.DataFrame | Styler
DIFFERS = "Yours differs from the library's"
MOST_LINES, MOST_CHARACTERS = 30, 3_000  # in Play, which answers in seconds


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


def bullets(lines: list[str]) -> None:
    if lines:
        say("\n".join(f"- {literal(line)}" for line in lines))


def source(*things: Any) -> None:
    """The code that really runs, not a copy of it."""
    code = "\n\n".join(inspect.cleandoc("\n" + inspect.getsource(thing)) + "\n" for thing in things)
    files = dict.fromkeys(f"`{thing.__module__.replace('.', '/')}.py`" for thing in things)
    say(f"From {', '.join(files)}:\n\n```python\n{code}```")


def _escaped(styler: Styler) -> str:
    """`Styler.format(escape=...)` would undo the formats that were chosen, so its template escapes."""
    styler = copy.copy(styler)
    escaping = Styler.env.overlay(autoescape=True, cache_size=0)
    styler.template_html_table = escaping.get_template("html_table.tpl")
    body = styler.to_html(sparse_index=False, sparse_columns=False)  # spans would be escaped too
    return re.sub(r'(<th class="blank[^>]*>)&amp;nbsp;', r"\1", body)  # pandas' filler, not the user's text


def table(frame: pd.DataFrame | Styler) -> None:
    with pd.option_context("display.max_colwidth", None):
        if isinstance(frame, Styler):
            body = _escaped(frame)
        else:
            body = frame.to_html(float_format="{:,.2f}".format, na_rep="–", border=0)
    display(HTML(f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'))  # "$5 or $6" is no equation


def paper_table(table: Table, closed: bool = False) -> None:
    body = as_html(table)
    if closed:
        body = Markup("<details><summary>{}</summary>{}</details>").format(table.title, body)
    display(HTML(str(body)), metadata={"table": table.key})


def folded(content: pd.DataFrame | list[str], title: str) -> None:
    """A table or a list, closed until it is clicked."""
    if isinstance(content, list):
        body = "<ul>" + "".join(f"<li>{html.escape(line)}</li>" for line in content) + "</ul>"
    else:
        with pd.option_context("display.max_colwidth", None):
            body = content.to_html(float_format="{:,.1f}".format, na_rep="–", border=0)
    display(HTML(f"<details><summary>{html.escape(title)}</summary>{body}</details>"))


def agreement(pairs: Mapping[str, tuple[Any, Any]], tolerance: float = 1e-4) -> None:
    """Whether what the reader has built equals `lib`'s. Each pair is (the reader's value, `lib`'s)."""
    differing = []
    for name, values in pairs.items():
        built, wanted = (np.asarray(x.tolist() if hasattr(x, "tolist") else x, float) for x in values)
        if built.shape != wanted.shape:
            differing.append(f"{name} (its shape is {built.shape}, and the library's {wanted.shape})")
        elif not np.allclose(built, wanted, atol=tolerance):
            differing.append(f"{name} (by up to {np.abs(built - wanted).max():.3g})")
    if not differing:
        print(f"The same as the library's: {', '.join(pairs)}.")
        return
    print(
        f"{DIFFERS}: {', '.join(differing)}. That is to be expected if you have changed a step above. "
        "The experiments below use the library's."
    )


def unreadable(encoder: TextModel, texts: Iterable[str]) -> None:
    """A note, if the model's tokenizer turns parts of these texts into its unknown token."""
    if parts := encoder.reader.unknown_parts(texts):
        listed = ", ".join(parts[:8])
        if len(parts) > 8:
            listed += " and more"
        say(
            f"> **Note.** The model can't read {literal(listed)}. It sees one and the same unknown token for "
            "each, so texts that differ only there look alike to it."
        )


def _picture(picture: Picture) -> None:
    if isinstance(picture, pd.DataFrame | Styler):
        table(picture)
        return
    display(picture)
    plt.close(picture)


def playground(draw: Callable[[list[str]], Picture], lines: list[str], after: str = "Set-up") -> None:
    """A text box that redraws a figure or table from its lines. A headless run gets a still picture.

    `after` names the cell that defines what `draw` uses.
    """

    def from_text(text: str) -> Picture:
        if not (typed := [line for line in text.split("\n") if line.strip()]):
            raise InputError("The box is empty.")
        if len(typed) > MOST_LINES or len(text) > MOST_CHARACTERS:
            raise InputError(f"The box takes at most {MOST_LINES} lines and {MOST_CHARACTERS:,} characters.")
        return draw(typed)

    advice = "Type one entry on each line" + (f", such as: {lines[0]}" if lines else ".")

    if headless():  # nobody could act on advice, so an error must fail the run
        _picture(from_text("\n".join(lines)))
        return

    def redraw(value: str) -> None:
        earlier = set(plt.get_fignums())
        try:
            _picture(from_text(value))
        except InputError as error:
            print(*str(error).split(), advice)
        except UnboundLocalError:  # a fault in `draw`, which no other cell can mend
            raise
        except NameError as error:
            print(f"Run the notebook from the top through “{after}” first, then this cell: {error}.")
        finally:
            for half_drawn in set(plt.get_fignums()) - earlier:
                plt.close(half_drawn)

    box = ipywidgets.Textarea(
        "\n".join(lines), rows=len(lines) + 2, layout={"width": "90%"}, description="text"
    )
    panel = ipywidgets.interactive(redraw, {"manual": True, "manual_name": "Redraw"}, value=box)
    display(panel)
    panel.update()
