"""A notebook's cells as HTML that needs no script: equations become MathML.

A run may come from anyone, so all that it holds passes a list of allowed tags.
"""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import mistune
import nh3
from latex2mathml.converter import convert
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from sentlab.report import pictures
from sentlab.report.runs import Cell

MATHML = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot munder mover munderover
    mtable mtr mtd mstyle mpadded mphantom"""
OF_MATHML = "display mathvariant stretchy fence form width minsize maxsize accent displaystyle scriptlevel"
_TAGS = (nh3.ALLOWED_TAGS | set(MATHML.split())) - {"img", "area", "map", "nav"}
_ATTRIBUTES = {"*": {"class", "colspan", "rowspan", "start"}, "a": {"href"}} | dict.fromkeys(
    MATHML.split(), set(OF_MATHML.split())
)
_cleaner = nh3.Cleaner(tags=_TAGS, attributes=_ATTRIBUTES)
_PICTURE = re.compile(r"(<img\b[^>]*>|<svg\b.*?</svg>)", re.IGNORECASE | re.DOTALL)
Keep = Callable[[bytes, str], str]  # stores a picture with its caption, and gives its address


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    text: str


def _code(source: str) -> str:
    return str(highlight(source, PythonLexer(), HtmlFormatter()))


def _math(latex: str, display: str) -> str:
    try:
        latex = re.sub(r"\\arg\b", r"\\operatorname{arg}", latex)  # which the converter lacks
        return _cleaner.clean(convert(latex, display=display))
    except Exception:  # its errors share no base class
        return f"<code>{html.escape(latex)}</code>"


def _plain(text: str) -> Markup:
    return Markup('<pre class="output">{}</pre>').format(re.sub(r"\x1b\[[\d;]*m", "", text))


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag, re.IGNORECASE)
    return html.unescape("".join(found.groups(""))) if found else ""


def _svg_title(source: str) -> str:
    found = re.search(r"<title>([^<]*)", source)
    return html.unescape(found[1]) if found else ""


class Renderer(mistune.HTMLRenderer):
    """For the cells of one notebook. It gives each heading an anchor, and lists them in `headings`."""

    def __init__(self, keep: Keep | None = None) -> None:
        super().__init__(escape=True)
        self.headings: list[Heading] = []
        self._keep = keep
        self._attachments: dict[str, Any] = {}
        self._ours: set[tuple[str, str]] = set()  # the only addresses and anchors that survive cleaning
        self._parse = mistune.create_markdown(renderer=self, plugins=["table", "math"])

    def markdown(self, source: str, attachments: dict[str, Any] | None = None) -> Markup:
        self._attachments = attachments or {}
        return self._clean(str(self._parse(source)))

    def source(self, cell: Cell) -> Markup:
        if cell["kind"] != "code":
            return self.markdown(cell["source"], cell.get("attachments"))
        return Markup('<div class="input">{}</div>').format(Markup(_code(cell["source"])))

    def output(self, output: dict[str, Any]) -> Markup:
        data = {kind: "".join(body) for kind, body in output.get("data", {}).items() if "json" not in kind}
        if kind := next((kind for kind in pictures.KINDS if kind in data), None):
            metadata = output.get("metadata", {})
            caption = metadata.get(kind, {}).get("alt") or metadata.get("alt") or _svg_title(data[kind])
            return self._picture(pictures.from_bundle({kind: data[kind]}), str(caption))
        if "text/markdown" in data:
            return Markup('<div class="said">{}</div>').format(self.markdown(data["text/markdown"]))
        if "text/html" in data:
            markup = self._with_pictures(data["text/html"], str)
            return Markup('<div class="wide">{}</div>').format(self._clean(markup))
        text = data.get("text/plain") or "".join(output.get("text", ""))
        return _plain(text or "\n".join(output.get("traceback", [])))

    def _clean(self, markup: str) -> Markup:
        def allowed(tag: str, name: str, value: str) -> str | None:
            return value if name not in ("src", "id") or (name, value) in self._ours else None

        more = {"img": {"src", "alt"}} | {f"h{level}": {"id"} for level in range(1, 7)}
        return Markup(
            nh3.clean(markup, tags=_TAGS | {"img"}, attributes=_ATTRIBUTES | more, attribute_filter=allowed)
        )

    def _picture(self, picture: bytes | None, caption: str) -> Markup:
        if not picture or not self._keep:
            notice = Markup('<span class="notice">A picture that can\'t be shown safely here{}</span>')
            return notice.format(f": {caption}" if caption else ".")
        address = self._keep(picture, caption)
        self._ours.add(("src", address))
        return Markup('<img src="{}" alt="{}">').format(address, caption)

    def _linked(self, address: str, caption: str) -> Markup:
        if address.startswith("attachment:"):
            bundle = self._attachments.get(unquote(address.removeprefix("attachment:")), {})
            return self._picture(pictures.from_bundle(bundle), caption)
        return self._picture(pictures.from_address(address), caption)

    def _with_pictures(self, markup: str, rest: Callable[[str], str]) -> str:
        """Pictures that are written as HTML go the way of all others. `rest` treats what lies between."""

        def picture(tag: str) -> str:
            if tag.lower().startswith("<svg"):
                return self._picture(pictures.from_bundle({"image/svg+xml": tag}), _svg_title(tag))
            return self._linked(_attribute(tag, "src"), _attribute(tag, "alt"))

        return "".join(
            picture(part) if n % 2 else rest(part) for n, part in enumerate(_PICTURE.split(markup))
        )

    # What mistune calls.

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        words = Markup(text).striptags()
        anchor = "section-" + re.sub(r"\W+", "-", words.lower()).strip("-")
        while ("id", anchor) in self._ours:
            anchor += f"-{len(self.headings)}"
        self._ours.add(("id", anchor))
        self.headings.append(Heading(level, anchor, words))
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return str(self._linked(html.unescape(url), Markup(text).striptags() or title or ""))

    def inline_html(self, markup: str) -> str:
        return self._with_pictures(markup, html.escape)

    def block_html(self, markup: str) -> str:
        return f"<p>{self.inline_html(markup.strip())}</p>\n"

    def block_code(self, code: str, info: str | None = None) -> str:
        return _code(code) if info == "python" else super().block_code(code)

    def text(self, text: str) -> str:
        return html.escape(html.unescape(text))

    def block_math(self, latex: str) -> str:
        return _math(latex, "block")

    def inline_math(self, latex: str) -> str:
        return _math(latex, "inline")


def markdown(source: str) -> Markup:
    return Renderer().markdown(source)


def render(cell: Cell, keep: Keep) -> Markup:
    """`keep(picture, caption)` stores a picture and gives its address."""
    renderer = Renderer(keep)
    return renderer.source(cell) + Markup("\n").join(map(renderer.output, cell.get("outputs", [])))


def code_style() -> str:
    return str(HtmlFormatter(style="friendly", nobackground=True).get_style_defs(".highlight"))
