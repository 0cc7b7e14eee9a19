"""Writing Markdown in which any text stays text."""

import html
import re
from collections.abc import Iterable, Sequence


def literal(text: str) -> str:
    """Text that Markdown will show as it is."""
    text = html.escape(text, quote=False).replace("\\", "&#92;")  # doubled, it could open a formula
    return re.sub(r"([`*_\[\]$|~])", r"\\\1", text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [
        "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\|", str(cell)) for cell in row) + " |"
        for row in (header, *rows)
    ]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
