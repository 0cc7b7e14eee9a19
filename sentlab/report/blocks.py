"""Tables in the docs that are written from records, between <!-- NAME --> and <!-- end -->."""

import re
from collections.abc import Mapping
from pathlib import Path

from lib.files import write_bytes

_BLOCK = re.compile(r"<!-- ([\w ]+) -->\n(.*?)<!-- end -->", re.DOTALL)


def replace_marked(page: Path, blocks: Mapping[str, str]) -> None:
    def block(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->\n{blocks[match[1]]}\n<!-- end -->" if match[1] in blocks else match[0]

    write_bytes(page, _BLOCK.sub(block, page.read_text(encoding="utf-8")).encode())


def outdated(page: Path, blocks: Mapping[str, str]) -> list[str]:
    """The names of the blocks that the page lacks, or holds with another text."""
    held = _BLOCK.findall(page.read_text(encoding="utf-8", errors="replace")) if page.is_file() else []
    return [name for name, text in blocks.items() if {old for n, old in held if n == name} != {f"{text}\n"}]
