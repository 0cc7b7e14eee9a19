"""A notebook's cells as HTML that needs no script.

As in JupyterLab, Markdown first becomes HTML with its formulas untouched, which is nbconvert's work. Then
pictures are stored, formulas are typeset, and the sanitiser has the last word. nbconvert's whole
exporter would serve worse: its pages fetch MathJax and run it, and it passes a run's scripts through.
"""

import html
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup
from mistune import HTMLRenderer
from nbconvert.filters.ansi import ansi2html
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from sentlab.report import pictures, sanitiser, streams
from sentlab.report.equations import Typesetter
from sentlab.report.runs import Cell

_PICTURE = re.compile(r"<img\b[^>]*>|<svg\b.*?</svg>", re.IGNORECASE | re.DOTALL)
_PLAYER = re.compile(r"<(iframe|video|audio)\b", re.IGNORECASE)
_CHECKBOX = re.compile(r'<input class="task-list-item-checkbox"[^>]*>')
Keep = Callable[[bytes, str], str]  # stores a picture with its caption, and gives its address


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    text: str


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag, re.IGNORECASE)
    return html.unescape("".join(found.groups(""))) if found else ""


def _svg_title(source: str) -> str:
    found = re.search(r"<title>([^<]*)", source)
    return html.unescape(found[1]) if found else ""


def _anchor(heading: str) -> str:
    return "section-" + re.sub(r"\W+", "-", heading.lower()).strip("-")


def _notice(thing: str, caption: str) -> Markup:
    ending = f": {caption}" if caption else "."
    return Markup('<span class="notice">{} that can\'t be shown safely here{}</span>').format(thing, ending)


class _Markdown(IPythonRenderer):
    """nbconvert's renderer, which here lists its headings and reads no file."""

    def __init__(self, ours: set[tuple[str, str]]) -> None:
        super().__init__(escape=False)
        self.headings: list[Heading] = []
        self._ours = ours

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        words = Markup(text).striptags()
        anchor = _anchor(words)
        while ("id", anchor) in self._ours:
            anchor += f"-{len(self.headings)}"
        self._ours.add(("id", anchor))
        self.headings.append(Heading(level, anchor, words))
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if url.startswith("#"):  # JupyterLab's anchor is the heading with hyphens for its spaces
            url = "#" + _anchor(unquote(url))
        return super().link(text, url, title)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return HTMLRenderer.image(self, text or html.escape(title or ""), url)

    def text(self, text: str) -> str:
        """The formulas have been taken out, so a delimiter that is left is set apart and stays text."""
        return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(html.unescape(text)))


class Renderer:
    """For the cells of one notebook."""

    def __init__(self, keep: Keep) -> None:
        self._keep = keep
        self._ours: set[tuple[str, str]] = set()  # the only addresses and anchors that survive cleaning
        self._typesetter = Typesetter()
        renderer = _Markdown(self._ours)
        self._parser = MarkdownWithMath(renderer)
        self.headings = renderer.headings

    def source(self, cell: Cell) -> Markup:
        if cell["kind"] == "markdown":
            return self._markdown(cell["source"], cell.get("attachments") or {})
        if cell["kind"] == "raw":
            return Markup("<pre>{}</pre>").format(cell["source"])
        code = highlight(cell["source"], PythonLexer(), HtmlFormatter())
        return Markup('<div class="input">{}</div>').format(Markup(code))

    def output(self, output: streams.Output) -> Markup:
        """In the richest form that it has."""
        bundle = output.get("data", {})
        data = {kind: "".join(body) for kind, body in bundle.items() if "json" not in kind}
        if kind := next((kind for kind in pictures.KINDS if kind in data), None):
            metadata = output.get("metadata", {})
            caption = metadata.get(kind, {}).get("alt") or metadata.get("alt") or _svg_title(data[kind])
            return self._picture(pictures.from_bundle({kind: data[kind]}), str(caption))
        if "text/html" in data:
            markup = self._html(data["text/html"], {})
            if not markup.striptags() and _PLAYER.search(data["text/html"]):
                return _notice("An embedded page or recording", "")
            return Markup('<div class="wide">{}</div>').format(markup)
        if "text/markdown" in data:
            return Markup('<div class="said">{}</div>').format(self._markdown(data["text/markdown"], {}))
        if "text/latex" in data:
            markup = self._html(html.escape(data["text/latex"]), {})
            return Markup('<div class="wide">{}</div>').format(markup)
        if "application/json" in bundle:
            return self._printed(json.dumps(bundle["application/json"], indent=2, ensure_ascii=False))
        text = data.get("text/plain") or "".join(output.get("text", ""))
        return self._printed(text or "\n".join(output.get("traceback", [])))

    def _printed(self, text: str) -> Markup:
        coloured = sanitiser.clean(ansi2html(streams.overwritten(text)), self._ours)
        return Markup('<pre class="output">{}</pre>').format(coloured)

    def _markdown(self, source: str, attachments: dict[str, Any]) -> Markup:
        markup = _CHECKBOX.sub(lambda box: "☑ " if "checked" in box[0] else "☐ ", self._parser.render(source))
        return self._html(markup, attachments)

    def _html(self, markup: str, attachments: dict[str, Any]) -> Markup:
        markup = _PICTURE.sub(lambda tag: self._embedded(tag[0], attachments), markup)
        return sanitiser.clean(self._typesetter.typeset(markup), self._ours)

    def _embedded(self, tag: str, attachments: dict[str, Any]) -> Markup:
        """An <img> or <svg> goes the way of all other pictures."""
        if tag.lower().startswith("<svg"):
            return self._picture(pictures.from_bundle({"image/svg+xml": tag}), _svg_title(tag))
        address, caption = _attribute(tag, "src"), _attribute(tag, "alt")
        if address.startswith("attachment:"):
            bundle = attachments.get(unquote(address.removeprefix("attachment:")), {})
            return self._picture(pictures.from_bundle(bundle), caption)
        return self._picture(pictures.from_address(address), caption)

    def _picture(self, picture: bytes | None, caption: str) -> Markup:
        if not picture:
            return _notice("A picture", caption)
        address = self._keep(picture, caption)
        self._ours.add(("src", address))
        return Markup('<img src="{}" alt="{}">').format(address, caption or "A picture with no description")


def code_style(name: str) -> str:
    return "\n".join(HtmlFormatter(style=name).get_token_style_defs(".highlight"))
