"""What a lesson says about its results. It is kept apart from the notebook, since it holds for one run only.

Each lesson has a Markdown file in its study's folder `discussion`, with a `##` heading for each passage.
"""

import re

from sentlab.core.plugins import STUDIES
from sentlab.lesson import show


def passages(lesson: str) -> dict[str, str]:
    """By their headings. A notebook of one's own has none."""
    found: dict[str, str] = {}
    for path in STUDIES.glob("*/discussion/*.md"):
        if path.stem == lesson:
            _, *parts = re.split(r"^## (.+)$", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
            found = {heading: text.strip() for heading, text in zip(parts[::2], parts[1::2], strict=True)}
    return found


def show_passage(lesson: str, heading: str) -> None:
    if text := passages(lesson).get(heading):
        show.say(text)
