"""A page shows what JupyterLab shows of a notebook, and nothing on it runs or fetches."""

import base64
import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from IPython.display import Math

from sentlab.lesson import discussion, show
from sentlab.report import streams
from sentlab.report.cells import Renderer

ROOT = Path(__file__).parents[1]
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()


def shown(source="", outputs=(), **cell):
    """The HTML of a Markdown cell and of these outputs, and the pictures that were stored."""
    kept = []
    renderer = Renderer(lambda picture, caption: kept.append(picture) or "kept")
    parts = [renderer.source({"kind": "markdown", "source": source, **cell})]
    return "".join(parts + [renderer.output(output) for output in streams.joined(outputs)]), kept


def parsed(source="", outputs=(), **cell):
    return BeautifulSoup(f"<html>{shown(source, outputs, **cell)[0]}", "html.parser")


def displayed(kind, content):
    return parsed(outputs=[{"data": {kind: content, "text/plain": "<an object>"}}])


def formulas(page):
    return [(formula["display"], formula.text) for formula in page("math")]


@pytest.mark.parametrize("name", ["align", "align*", "aligned", "eqnarray", "split"])
@pytest.mark.parametrize("around", ["{}", "Then\n{}\nholds.", "$$\n{}\n$$", "- An item: {}", "<div>{}</div>"])
def test_an_environment_keeps_its_rows_and_is_not_read_as_markdown(name, around):
    rows = r" y &= [w*x](t) \label{one} \\ z &= 2*a*b \nonumber "
    page = parsed(around.format(rf"\begin{{{name}}}{rows}\end{{{name}}}"))
    assert [row.text for row in page("mtr")] == ["y=[w*x](t)", "z=2*a*b"]
    assert not page(["a", "em"]) and "$" not in page.text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\begin{equation} a_1 * b_1 * c \end{equation}", [("block", "a1*b1*c")]),
        (r"\\(a\\) and \\[b\\]", [("inline", "a"), ("block", "b")]),
        ("$$\na\n- b\n$$", [("block", "a−b")]),
        (r"$\text{a<b}$ and $\times$2", [("inline", "a<b"), ("inline", "×")]),
        ("| a |\n|---|\n| $x$ |", [("inline", "x")]),
        (r"$\newcommand{\one}{z}$ so $\one$", [("inline", ""), ("inline", "z")]),
        ("It costs $5 or $6.", []),
        ("`$a$`, and\n```\n$$b$$\n```", []),
    ],
)
def test_formulas_in_markdown(source, expected):
    assert formulas(parsed(source)) == expected


def test_formulas_in_outputs():
    assert formulas(displayed("text/latex", Math("x = 42")._repr_latex_())) == [("inline", "x=42")]
    mixed = displayed("text/latex", r"If <b> then \[a<b\]")
    assert formulas(mixed) == [("block", "a<b")] and mixed.text.startswith("If <b> then")
    assert formulas(displayed("text/html", "<p>$x$</p><code>$y$</code>")) == [("inline", "x")]
    assert displayed("text/latex", r"$\left( x$").code.text == r"\left( x"


@pytest.mark.parametrize(
    "text", ["$a$ and $$b$$", r"\(a\) \[b\] \begin{c}d\end{c}", "<b>&lt; ~~a~~ *b* [c](d) `e`"]
)
def test_a_users_text_stays_text(text, monkeypatch):
    assert displayed("text/markdown", show.literal(text)).text.strip() == text
    assert parsed(outputs=[{"data": {"text/plain": text}}]).text == text
    monkeypatch.setattr(show, "display", (tables := []).append)
    show.table(pd.DataFrame([text]))
    assert displayed("text/html", tables[0].data).td.text == text


def test_markup_that_jupyterlab_shows():
    page = parsed(
        "## A b\n\n<details><summary>Hint</summary>\n\n~~old~~ [up](#A-b)\n\n</details>\n\n- [x] done\n\n"
        '<span style="color:red;position:fixed;background:url(x)">red</span>'
    )
    assert page.details.find("del").text == "old" and page.a["href"] == "#" + page.h2["id"]
    assert page.li.text == "☑ done" and page.span["style"] == "color:red"
    assert parsed("*a* <b>", kind="raw").pre.text == "*a* <b>"
    assert displayed("application/json", {"é": [1]}).text == '{\n  "é": [\n    1\n  ]\n}'
    assert "can't be shown" in displayed("text/html", '<iframe src="other.html"></iframe>').text


def test_printed_text_is_the_same_wherever_the_kernel_cut_it():
    text = "loss: \x1b[31m1<2\x1b[0m\r\n 10%\r100%\nabcd\rxy\nno\b\byes\n"
    for cut in range(len(text)):
        pieces = [("stdout", text[:cut]), ("stdout", [text[cut:]]), ("stderr", "oh")]
        page = parsed(outputs=[{"output_type": "stream", "name": n, "text": t} for n, t in pieces])
        assert [block.text for block in page("pre")] == ["loss: 1<2\n100%\nxycd\nyes\n", "oh"]
        assert page.find(class_="ansi-red-fg").text == "1<2"


def test_every_equation_of_the_lessons_becomes_mathml():
    for path in ROOT.glob("notebooks/*.ipynb"):
        prose = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown"]
        for source in [*prose, *discussion.passages(path.stem).values()]:
            page, _ = shown(source)
            assert not re.search(r"[$\\]", page), source
            assert page.count('display="block"') == source.count("$$") // 2


@pytest.mark.parametrize(
    "inside, safe",
    [
        ('<metadata><x/></metadata><path id="a" clip-path="url(#b)"/><use href="#a"/>', True),
        ("<script>a()</script>", False),
        ('<rect onload="a()"/>', False),
        ('<image href="other.png"/>', False),
        ("<style>@import 'other.css';</style>", False),
        ("<foreignObject/>", False),
        ("<unclosed>", False),
    ],
)
def test_an_svg_is_shown_only_if_it_just_draws(inside, safe):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg"><title>a & b</title>{inside}</svg>'.replace("&", "&amp;")
    for kind in ("image/svg+xml", "text/html"):
        page, kept = shown(outputs=[{"data": {kind: svg}}])
        assert bool(kept) == ("<img" in page) == safe != ("can't be shown" in page)
        assert "a &amp; b" in page and "<svg" not in page


@pytest.mark.parametrize(
    "address, held",
    [
        ("attachment:a%20b.png", True),
        (f"data:image/png;base64,{PNG}", True),
        ("attachment:lost.png", False),
        ("data:image/png;base64,AAAA", False),
        ("../elsewhere.png", False),
    ],
)
def test_a_picture_in_markdown_is_shown_or_gets_a_notice_with_its_caption(address, held):
    for source in (f"![my plot]({address})", f'<img src="{address}" alt="my plot">'):
        attachments = {"a b.png": {"image/png": PNG}}
        page, kept = shown(source, attachments=attachments)
        assert bool(kept) == held
        assert ('<img alt="my plot" src="kept">' if held else "safely here: my plot") in page
