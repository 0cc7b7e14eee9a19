"""Printed text as JupyterLab shows it, however the kernel cut it into pieces."""

from itertools import groupby
from typing import Any

Output = dict[str, Any]


def joined(outputs: list[Output]) -> list[Output]:
    """Neighbouring pieces of one stream become one output. Only a stream has a name."""
    whole: list[Output] = []
    for name, pieces in groupby(outputs, key=lambda output: output.get("name")):
        if name:
            whole.append({"name": name, "text": "".join("".join(piece.get("text", "")) for piece in pieces)})
        else:
            whole += pieces
    return whole


def _redrawn(line: str) -> str:
    if "\r" not in line and "\b" not in line:
        return line
    shown: list[str] = []
    cursor = 0
    for character in line:
        if character == "\r":
            cursor = 0
        elif character != "\b":
            shown[cursor : cursor + 1] = [character]
            cursor += 1
        elif cursor:
            cursor -= 1
            del shown[cursor]
    return "".join(shown)


def overwritten(text: str) -> str:
    """What is left after carriage returns and backspaces, with which progress bars redraw their line."""
    return "\n".join(map(_redrawn, text.split("\n")))
