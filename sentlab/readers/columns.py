"""A table's columns, and what they hold."""

import re
from dataclasses import dataclass
from functools import cached_property

from sentlab.readers.cells import is_value, missing, number, plain

TEXT_WORDS = "text|sentence|sent|question|argument|string|query|passage|premise|hypothesis|anchor|s|q"
TEXT_NAME = re.compile(rf"\d?(?:first|second|left|right)?(?:{TEXT_WORDS})s?(?:\d|a|b|left|right)?")
LABEL_NAME = re.compile(
    "label|score|similar|^sim$|related|relevan|judg|quality|duplicate|paraphrase|match|gold|rating|^class$|^y$"
)
ID_NAME = re.compile(r"(?:^|[\W_])(?:[a-z]?id|idx|index|row|unnamed)(?:$|[\W_\d])|^(?:#|no\.?|nr\.?)$")


@dataclass
class Column:
    name: str  # empty where the file gives none
    position: int  # from 1
    cells: list[str]

    def __str__(self) -> str:
        return repr(self.name) if self.name else f"column {self.position}"

    @cached_property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if not missing(cell)]

    @cached_property
    def kind(self) -> str:
        """One of empty, id, value (numbers or yes/no), category and text."""
        cells, distinct = self.filled, len(set(self.filled))
        if not cells:
            return "empty"
        if ID_NAME.search(re.sub("(?<=[a-z])(?=I[Dd])", "_", self.name).lower()):
            return "id"
        if sum(map(is_value, cells)) > 0.5 * len(cells):
            numbers = [x for x in map(number, cells) if x is not None]
            counting = distinct == len(numbers) > 3 and numbers == sorted(numbers)
            large = sum(x > 100 for x in numbers) > 0.1 * len(cells)
            is_id = all(cell.isdecimal() for cell in cells) and counting or large
            return "id" if is_id and not LABEL_NAME.search(plain(self.name)) else "value"
        if TEXT_NAME.fullmatch(plain(self.name)):
            return "text"
        if sum(bool(re.fullmatch(r"(?=.*\d)[!-~]+|[\d\W_T]+", cell)) for cell in cells) > 0.9 * len(cells):
            return "id"  # codes and dates
        wordy = sum(len(cell.split()) > 2 or len(cell) > 24 for cell in cells) > 0.3 * len(cells)
        few = distinct <= min(30, len(cells) / 3) or LABEL_NAME.search(plain(self.name))
        return "category" if few and not wordy else "text"

    def option(self) -> str:
        """How a message offers it."""
        return f"{self} (such as {self.filled[0][:30]!r})" if self.filled else str(self)


def columns_of(names: list[str], rows: list[list[str]], width: int) -> list[Column]:
    names = [*names, *[""] * width]
    return [
        Column(names[i].strip(), i + 1, [row[i] if i < len(row) else "" for row in rows])
        for i in range(width)
    ]
