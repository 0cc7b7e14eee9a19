"""A notebook's cells as HTML that needs no script: equations become MathML.

A run may come from anyone, so all that it holds passes a list of allowed tags.
"""

import base64
import html
import re
from collections.abc import Callable
from typing import Any

import mistune
import nh3
from latex2mathml.converter import convert
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from sentlab.report.runs import Cell

MATHML = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot munder mover munderover
    mtable mtr mtd mstyle mpadded mphantom"""
OF_MATHML = "display mathvariant stretchy fence form width minsize maxsize accent displaystyle scriptlevel"
_cleaner = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS | set(MATHML.split())) - {"img", "area", "map"},
    attributes={"*": {"class", "colspan", "rowspan", "start"}, "a": {"href"}}
    | dict.fromkeys(MATHML.split(), set(OF_MATHML.split())),
)


def _code(source: str) -> str:
    return str(highlight(source, PythonLexer(), HtmlFormatter()))


def _math(latex: str, display: str) -> str:
    try:
        return convert(re.sub(r"\\arg\b", r"\\operatorname{arg}", latex), display=display)  # which it lacks
    except Exception:  # its errors share no base class
        return f"<code>{html.escape(latex)}</code>"


class _Renderer(mistune.HTMLRenderer):
    def block_code(self, code: str, info: str | None = None) -> str:
        return _code(code) if info == "python" else super().block_code(code)

    def text(self, text: str) -> str:
        return html.escape(html.unescape(text))

    def block_math(self, latex: str) -> str:
        return _math(latex, "block")

    def inline_math(self, latex: str) -> str:
        return _math(latex, "inline")


_markdown = mistune.create_markdown(renderer=_Renderer(escape=True), plugins=["table", "math"])


def markdown(source: str) -> Markup:
    return Markup(_cleaner.clean(str(_markdown(source))))


def _plain(text: str) -> Markup:
    return Markup('<pre class="output">{}</pre>').format(re.sub(r"\x1b\[[\d;]*m", "", text))


def _output(output: dict[str, Any], keep: Callable[[bytes, str], str]) -> Markup:
    data = {kind: "".join(content) for kind, content in output.get("data", {}).items() if "json" not in kind}
    if "image/png" in data:
        caption = str(output.get("metadata", {}).get("image/png", {}).get("alt", ""))
        return Markup('<img src="{}" alt="{}">').format(
            keep(base64.b64decode(data["image/png"]), caption), caption
        )
    if "text/markdown" in data:
        return Markup('<div class="said">{}</div>').format(markdown(data["text/markdown"]))
    if "text/html" in data:
        return Markup('<div class="wide">{}</div>').format(Markup(_cleaner.clean(data["text/html"])))
    return _plain(
        data.get("text/plain") or "".join(output.get("text", "")) or "\n".join(output.get("traceback", []))
    )


def render(cell: Cell, keep: Callable[[bytes, str], str]) -> Markup:
    """`keep(png, caption)` stores a picture and gives its address."""
    if cell["kind"] != "code":
        return markdown(cell["source"])
    code = Markup('<div class="input">{}</div>').format(Markup(_code(cell["source"])))
    return code + Markup("\n").join(_output(output, keep) for output in cell.get("outputs", []))


def code_style() -> str:
    return str(HtmlFormatter(style="friendly", nobackground=True).get_style_defs(".highlight"))
