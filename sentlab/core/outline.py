"""A lesson's sizes and sections. Its study declares them without torch, so that a command can check them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sentlab.core.plugins import parts


class Size(NamedTuple):
    """What it means, and its value under each profile. Where there is none for `gpu`, `laptop`'s holds."""

    meaning: str
    quick: Any
    laptop: Any
    paper: Any
    gpu: Any = None

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(value for value in self[1:] if value is not None)


@dataclass
class Outline:
    """`main` and `others` are its sections, each with the experiments that it needs."""

    sizes: dict[str, Size]
    main: dict[str, list[str]]
    others: dict[str, list[str]]

    def left_out(self, chosen: set[str]) -> set[str]:
        """The experiments that none of these sections needs."""
        sections = self.main | self.others
        every = {name for names in sections.values() for name in names}
        return every - {name for section in chosen for name in sections[section]}


def outline_of(lesson: str) -> Outline | None:
    return next((part.LESSONS[lesson] for part in parts("outlines").values() if lesson in part.LESSONS), None)
