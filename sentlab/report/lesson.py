"""An executed notebook as a page: its blocks, its contents, and where each claim is dealt with."""

import re
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from sentlab.core.plugins import parts
from sentlab.report import streams
from sentlab.report.cells import Heading, Keep, Renderer
from sentlab.report.findings import Finding, finding
from sentlab.report.fittings import Fittings
from sentlab.report.runs import Finished
from sentlab.tables.recorded import in_records

LINKS = {claim: x for page in parts("page").values() for claim, x in getattr(page, "LINKS", {}).items()}
LONG = 24  # lines of code, beyond which a cell is folded


@dataclass(eq=False)
class Block:
    """A cell's source, or one of its outputs."""

    html: Markup
    heading: Heading | None  # the last one so far
    anchor: str = ""
    code: str = ""  # of a code cell
    downloads: Markup = Markup()
    found: Finding | None = None  # of a verdict
    linked: bool = False

    @property
    def folded(self) -> bool:
        return len(self.code.splitlines()) > LONG

    @property
    def summary(self) -> str:
        names = re.findall(r"^(?:def|class) (\w+)", self.code, re.MULTILINE)
        return f"{len(self.code.splitlines())} lines of code" + (f": {', '.join(names)}" if names else "")


@dataclass
class Lesson:
    title: str
    blocks: list[Block]
    contents: list[Heading]
    places: dict[str, dict[str, str]]  # claim -> "figure", "table" or "code" -> anchor


def _claim(output: dict[str, Any]) -> str | None:
    found = re.match(r"\*\*(\w+): ", "".join(output.get("data", {}).get("text/markdown", "")))
    return found[1] if found else None


def _anchor(output: dict[str, Any]) -> str:
    """A lesson names its figures and the paper's tables."""
    metadata = output.get("metadata", {})
    named = {**metadata, **metadata.get("image/png", {})}
    return next((f"{kind}-{named[kind]}" for kind in ("figure", "table") if kind in named), "")


def _places(blocks: list[Block], verdict: Block) -> dict[str, str]:
    """Those that the claim's study names. For any other, the page draws a figure or table from the record."""
    figure, table, words = LINKS.get(verdict.anchor, ("", "", ""))
    above = [block for block in blocks[: blocks.index(verdict)] if block.code] if verdict.html else []
    targets = {
        "figure": [block for block in blocks if block.anchor == f"figure-{figure}"],
        "table": [block for block in blocks if block.anchor == f"table-{table}"],
        "code": [block for block in above if words and words in block.code] or above,
    }
    places = {kind: f"{verdict.anchor}-{kind}" for kind in ("figure", "table")}
    for kind, some in targets.items():
        if some:
            some[-1].linked, places[kind] = True, some[-1].anchor
    return places


def lesson(run: Finished, keep: Keep, fittings: Fittings) -> Lesson:
    renderer, blocks, tables = Renderer(keep), list[Block](), in_records([run.record])
    findings = {claim["id"]: finding([(run, claim)]) for claim in run.record["claims"]}

    def add(html: Markup, anchor: str = "") -> Block:
        is_new = all(block.anchor != anchor for block in blocks)
        blocks.append(
            Block(html, renderer.headings[-1] if renderer.headings else None, anchor if is_new else "")
        )
        return blocks[-1]

    for number, cell in enumerate(run.cells):
        if cell["kind"] != "code":
            add(renderer.source(cell))
        elif cell["source"].strip():
            add(renderer.source(cell), f"cell-{number}").code = cell["source"]
        for output in streams.joined(cell.get("outputs", [])):
            block = add(renderer.output(output), anchor := _anchor(output))
            if found := findings.pop(_claim(output), None):
                block.anchor, block.found = found.id, found
            elif table := tables.get(anchor.removeprefix("table-")):
                block.downloads = fittings.downloads(table)
            else:
                block.downloads = fittings.downloads_of(block.html)
    # A verdict that is in the record alone still gets its place, at the end.
    blocks += [Block(Markup(), None, found.id, found=found) for found in findings.values()]
    places = {block.anchor: _places(blocks, block) for block in blocks if block.found}
    for block in blocks:
        block.html = fittings.fit(block.html, block.downloads, opened=block.linked)
    title = next((heading.text for heading in renderer.headings if heading.level == 1), run.notebook)
    return Lesson(
        title, blocks, [heading for heading in renderer.headings if heading.level in (2, 3)], places
    )
