"""A table for a terminal, and as Markdown, HTML, LaTeX and CSV. Any name in it stays text."""

import csv
import io
import re
import textwrap
from itertools import chain, zip_longest
from pathlib import Path

from markupsafe import Markup
from pylatexenc.latexencode import unicode_to_latex

from sentlab.core import markdown
from sentlab.readers.formulas import guard
from sentlab.tables.layout import Entry, Layout, Line
from sentlab.tables.table import Table

ON_A_PAGE, ON_A_SCREEN = 8, 10  # columns side by side
SHORT_NAME = 8  # characters of a column's name that are no wider than its figures
LABEL = 44  # characters of a row's name on one line of a terminal


def as_text(table: Table, width: int = 120) -> str:
    layout = Layout(table)

    def marked(entry: Entry) -> str:
        return f"{entry.text} ({entry.mark})" if entry.mark else entry.text

    # A long name goes on below, beside the intervals.
    labels = {line.label.text: textwrap.wrap(marked(line.label), LABEL) for line in layout.lines}
    first = max(map(len, chain([table.heading], *labels.values())))
    widths = {
        column: 2 + max(len(column), *(max(len(marked(x)), len(x.below)) for x in entries))
        for column, *entries in zip(table.columns, *(line.entries for line in layout.lines), strict=True)
    }
    out = textwrap.wrap(layout.caption, width)
    for columns, lines in layout.blocks(max(4, (width - first) * len(widths) // sum(widths.values()))):
        rows = [(table.heading, columns)]
        for line in lines:
            cells = [[*map(marked, line.entries)], [entry.below for entry in line.entries]]
            pairs = zip_longest(labels[line.label.text], filter(any, cells))
            rows += [(label or "", texts or []) for label, texts in pairs]
        out.append("")
        for label, texts in rows:
            padded = (text.rjust(widths[column]) for column, text in zip(columns, texts, strict=False))
            out.append(f"{label.ljust(first)}{''.join(padded)}".rstrip())
    notes = [f"({letter}) {note}" if letter else note for letter, note in layout.footnotes]
    return "\n".join([*out, "", *(textwrap.fill(note, width, subsequent_indent="    ") for note in notes)])


def as_markdown(table: Table) -> str:
    layout = Layout(table)

    def cell(entry: Entry) -> str:
        mark = f"<sup>{entry.mark}</sup>" if entry.mark else ""
        return f"{markdown.literal(entry.text)}{mark} {entry.below}".strip()

    parts = [f"**{markdown.literal(table.title)}.** {markdown.literal(table.unit)}."]
    for columns, lines in layout.blocks(ON_A_SCREEN):
        header = [markdown.literal(text) for text in (table.heading, *columns)]
        parts.append(
            markdown.table(header, [[cell(x) for x in (line.label, *line.entries)] for line in lines])
        )
    for letter, note in layout.footnotes:
        parts.append(f"<sup>{letter}</sup> {markdown.literal(note)}" if letter else markdown.literal(note))
    return "\n\n".join(parts)


def _html_row(line: Line) -> Markup:
    def cell(entry: Entry) -> Markup:
        text = Markup("{}<sup>{}</sup>" if entry.mark else "{}").format(entry.text, entry.mark)
        return Markup("{}<br><small>{}</small>").format(text, entry.below) if entry.below else text

    cells = Markup().join(Markup("<td>{}</td>").format(cell(entry)) for entry in line.entries)
    if line.published:
        return Markup('<tr class="published"><td align="left">{}</td>{}</tr>').format(cell(line.label), cells)
    return Markup('<tr><th align="left">{}</th>{}</tr>').format(cell(line.label), cells)


def as_html(table: Table) -> Markup:
    layout = Layout(table)
    parts = [Markup("<p><b>{}.</b> {}.</p>").format(table.title, table.unit)]
    for columns, lines in layout.blocks(ON_A_SCREEN):
        header = Markup().join(Markup("<th>{}</th>").format(text) for text in (table.heading, *columns))
        body = Markup().join(map(_html_row, lines))
        parts.append(
            Markup("<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table>").format(header, body)
        )
    notes = (Markup("<sup>{}</sup> {}").format(*note) for note in layout.footnotes)
    parts.append(Markup("<p><small>{}</small></p>").format(Markup("<br>").join(notes)))
    # "$5 or $6" is no equation
    return Markup('<div class="paper-table tex2jax_ignore mathjax_ignore">{}</div>').format(
        Markup().join(parts)
    )


def _tex(text: str) -> str:
    """Only what LaTeX knows with no package: any other character is spelt as its code point."""
    escaped = unicode_to_latex(text, unknown_char_policy="unihex", unknown_char_warning=False)
    escaped = escaped.replace("|", r"\textbar{}")
    return re.sub(r"-(?=-)", "-{}", escaped)  # or two hyphens would join to a dash


def as_latex(table: Table) -> str:
    """For `\\input`. It needs the package booktabs, and is no float, so a long one can cross pages."""
    layout = Layout(table)

    def cell(entry: Entry) -> str:
        return _tex(entry.text) + (rf"\textsuperscript{{{entry.mark}}}" if entry.mark else "")

    def narrow(interval: str) -> str:
        return _tex(interval.replace(", ", ",").replace("−", "–"))

    def row(label: str, cells: list[str]) -> str:
        return " & ".join([f"{{}}{label}", *cells]) + r" \\"  # {} keeps a [ or * from the line above's \\

    out = [r"% Needs \usepackage{booktabs}", r"\begin{center}\footnotesize\setlength{\tabcolsep}{1.5pt}"]
    out.append(rf"\textbf{{{_tex(table.title)}.}} {_tex(table.unit)}.\par\nopagebreak\smallskip")
    long_names = sum(map(len, table.columns)) > SHORT_NAME * len(table.columns)
    for columns, lines in layout.blocks(ON_A_PAGE // 2 if long_names else ON_A_PAGE):
        kinds = r"@{}p{0.2\linewidth}" + "r" * len(columns) + "@{}"
        out += [
            rf"\begin{{tabular}}{{{kinds}}}",
            r"\toprule",
            row(_tex(table.heading), [*map(_tex, columns)]),
        ]
        for before, line in zip([None, *lines], lines, strict=False):
            if before is None or before.published != line.published:
                out.append(r"\midrule")
            cells = [
                rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{cell(x)}\\{{\tiny {narrow(x.below)}}}\end{{tabular}}"
                if x.below
                else cell(x)
                for x in line.entries
            ]
            out.append(row(rf"\raggedright {cell(line.label)}", cells))
        out += [r"\bottomrule", r"\end{tabular}\par\smallskip"]
    out.append(r"\scriptsize\raggedright")
    out += [rf"\textsuperscript{{{letter}}} {_tex(note)}\par" for letter, note in layout.footnotes]
    return "\n".join([*out, r"\end{center}", ""])


def as_csv(table: Table) -> str:
    """Numbers only in the cells: an interval's ends have columns of their own, and the notes the last."""
    header, rows = [table.heading, "source"], [[row.name, row.source] for row in table.rows]
    for column in table.columns:
        cells = [table.cell(row, column) for row in table.rows]
        parts = {
            column: [cell.value for cell in cells],
            f"{column} low": [cell.interval and cell.interval[0] for cell in cells],
            f"{column} high": [cell.interval and cell.interval[1] for cell in cells],
            f"{column} sd": [cell.spread for cell in cells],
        }
        for name, values in parts.items():
            if name == column or any(value is not None for value in values):
                header.append(name)
                for texts, value in zip(rows, values, strict=True):
                    texts.append("" if value is None else str(value))
    for texts, row in zip(rows, table.rows, strict=True):
        marked: dict[str, list[str]] = {}
        for column in table.columns:
            marked.setdefault(table.cell(row, column).note, []).append(column)
        notes = [f"{', '.join(columns)}: {note}" for note, columns in marked.items() if note]
        texts.append(" ".join(filter(None, [row.note, *notes])))
    return grid_as_csv([[*header, "notes"], *rows])


def grid_as_csv(rows: list[list[str]]) -> str:
    # Quoted, since some spreadsheets also cut a cell at a semicolon, and would run what follows.
    writer = csv.writer(file := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(map(guard, texts) for texts in rows)
    return file.getvalue()


def grid_as_latex(rows: list[list[str]]) -> str:
    """Any table of texts, whose first row is its header."""
    head, *body = ("{}" + " & ".join(map(_tex, texts)) + r" \\" for texts in rows)
    start = rf"\begin{{tabular}}{{{'l' * max(map(len, rows))}}}"
    lines = [start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join([r"% Needs \usepackage{booktabs}", *lines, ""])


def write(table: Table, folder: Path) -> None:
    """KEY.csv, KEY.tex and KEY.md. The folder is one that is being built aside."""
    folder.mkdir(parents=True, exist_ok=True)
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    (folder / f"{table.key}.csv").write_text(as_csv(table), encoding="utf-8-sig")
    (folder / f"{table.key}.tex").write_text(as_latex(table), encoding="utf-8")
    (folder / f"{table.key}.md").write_text(as_markdown(table) + "\n", encoding="utf-8")
