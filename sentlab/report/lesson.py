"""An executed notebook as a page: its blocks, its contents, and where each claim is dealt with."""

import re
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from sentlab.report import streams
from sentlab.report.cells import Heading, Keep, Renderer
from sentlab.report.findings import Finding, finding
from sentlab.report.runs import Finished


@dataclass
class Block:
    """A cell's source, or one of its outputs."""

    html: Markup
    heading: Heading | None  # the last one so far
    kind: str = ""  # "figure", "table" or "verdict", which can be linked to
    anchor: str = ""
    found: Finding | None = None  # of a verdict


@dataclass
class Lesson:
    blocks: list[Block]
    contents: list[Heading]
    places: dict[str, dict[str, str]]  # claim -> "heading", "figure" or "table" -> anchor

    @property
    def findings(self) -> list[Finding]:
        return [block.found for block in self.blocks if block.found]


def _claim(output: dict[str, Any]) -> str | None:
    found = re.match(r"\*\*(\w+): ", "".join(output.get("data", {}).get("text/markdown", "")))
    return found[1] if found else None


def _places(blocks: list[Block], at: int) -> dict[str, str]:
    """The figure and table of a verdict's section: the last before it, or else the next.

    Where the section has none, they are those that the page draws from the record, below the verdict.
    """
    verdict = blocks[at]
    near = [*reversed(blocks[:at]), *blocks[at:]] if verdict.html else []
    near = [block for block in near if block.heading is verdict.heading]
    return {"heading": verdict.heading.anchor if verdict.heading else verdict.anchor} | {
        kind: next((block.anchor for block in near if block.kind == kind), f"{verdict.anchor}-{kind}")
        for kind in ("figure", "table")
    }


def lesson(run: Finished, keep: Keep) -> Lesson:
    renderer, blocks = Renderer(keep), list[Block]()
    findings = {claim["id"]: finding([(run, claim)]) for claim in run.record["claims"]}

    def add(html: Markup) -> Block:
        blocks.append(Block(html, renderer.headings[-1] if renderer.headings else None))
        return blocks[-1]

    for cell in run.cells:
        add(renderer.source(cell))
        for output in streams.joined(cell.get("outputs", [])):
            block = add(renderer.output(output))
            if found := findings.pop(_claim(output), None):
                block.kind, block.anchor, block.found = "verdict", found.id, found
            elif "<img" in block.html or "<table" in block.html:
                block.kind = "figure" if "<img" in block.html else "table"
                block.anchor = f"{block.kind}-{sum(other.kind == block.kind for other in blocks)}"
    # A verdict that is in the record alone still gets its place, at the end.
    blocks += [Block(Markup(), None, "verdict", found.id, found) for found in findings.values()]
    places = {block.anchor: _places(blocks, at) for at, block in enumerate(blocks) if block.found}
    return Lesson(blocks, [heading for heading in renderer.headings if heading.level in (2, 3)], places)
