"""LaTeX as MathML, which a browser shows with no script."""

import html
import re
from xml.etree import ElementTree

from bs4 import BeautifulSoup
from latex2mathml.converter import convert_to_element

# The delimiters that JupyterLab gives MathJax.
FORMULA = re.compile(
    r"""
      \$\$ (?P<display_tex> .+? ) \$\$
    | \\\[ (?P<display_latex> .+? ) \\\]
    | (?P<display_environment> \\begin\{ (?P<name> [a-zA-Z]+\*? ) \} .*? \\end\{ (?P=name) \} )
    | \\\( (?P<inline_latex> .+? ) \\\)
    | \$ (?! \d [^$]* \$\d ) (?P<inline_tex> (?: \\. | [^$\\] )+ ) \$  # but "$5 or $6" names two prices
    """,
    re.VERBOSE | re.DOTALL,
)
VERBATIM = "pre, code, script, style, textarea, math, .tex2jax_ignore, .mathjax_ignore"
# What the converter lacks, and the nearest that it has. JupyterLab numbers no equation either.
REWRITES = {
    r"\\begin\{align(ed)?at\*?\}\{\d+\}": r"\\begin{align*}",
    r"\\(begin|end)\{(align|aligned|alignat|alignedat|flalign|eqnarray)\*?\}": r"\\\1{align*}",
    r"\\(begin|end)\{(gather|gathered|multline)\*?\}": r"\\\1{matrix}",
    r"\\label\{[^}]*\}|\\(nonumber|notag)\b": "",
    r"\\arg\b": r"\\operatorname{arg}",
}


class Typesetter:
    """For one notebook, since a formula may use the commands that an earlier one defined."""

    def __init__(self) -> None:
        self._definitions = ""

    def typeset(self, markup: str) -> str:
        """The HTML with each formula in its text replaced. The result is not yet safe."""
        page = BeautifulSoup(f"<html>{markup}", "html.parser")  # or it warns of what looks like an address
        verbatim = {id(text) for element in page.select(VERBATIM) for text in element.find_all(string=True)}
        for text in list(page.strings):
            if id(text) not in verbatim and FORMULA.search(text):
                text.replace_with(BeautifulSoup(self._with_formulas(text), "html.parser"))
        return str(page)

    def _with_formulas(self, text: str) -> str:
        parts, done = [], 0
        for found in FORMULA.finditer(text):
            group = str(found.lastgroup)
            display = "block" if group.startswith("display") else "inline"
            parts += [html.escape(text[done : found.start()]), self._mathml(found[group], display)]
            done = found.end()
        return "".join(parts) + html.escape(text[done:])

    def _mathml(self, latex: str, display: str) -> str:
        known = latex
        for pattern, replacement in REWRITES.items():
            known = re.sub(pattern, replacement, known)
        try:
            formula = convert_to_element(self._definitions + known, display=display)
        except Exception:  # its errors share no base class
            return f"<code>{html.escape(latex)}</code>"
        if not any(formula.itertext()) and re.search(r"command|\\def|MathOperator", known):
            self._definitions += known + "\n"
        for element in formula.iter():  # it holds its symbols as character references
            element.text = html.unescape(element.text or "")
        return ElementTree.tostring(formula, encoding="unicode", short_empty_elements=False)
