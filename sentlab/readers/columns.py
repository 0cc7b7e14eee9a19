"""A table's columns, and what they hold."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.readers.cells import SheetError, is_value, missing, number, plain, spelt, words_of

TEXT_WORDS = (
    "text|sentence|sent|question|argument|string|query|passage|document|premise|hypothesis|anchor|s|q"
)
TEXT_NAME = re.compile(rf"\d?(?:first|second|left|right)?(?:{TEXT_WORDS})s?(?:\d|a|b|left|right)?")
LABEL_NAME = re.compile(
    "label|score|similar|^sim$|related|relevan|judg|quality|duplicate|paraphrase|match|gold|rating|^class$|^y$"
    "|distance|^dist$"
)
ID_NAME = re.compile(r"(?:^|[\W_])(?:[a-z]?id|idx|index|row|unnamed)(?:$|[\W_\d])|^(?:#|no\.?|nr\.?)$")
CODE_OR_DATE = re.compile(r"(?=.*\d)[!-~]+|[\d\W_T]+(?:[AP]M)?(?: ?[A-Z]{3,4}[\d+:-]*)?")


@dataclass
class Column:
    name: str  # empty where the file gives none
    position: int  # from 1
    values: list[Any]  # texts, except in JSON and Parquet
    classes: list[str] = field(default_factory=list)  # the names that the file declares for labels 0, 1, ...

    def __str__(self) -> str:
        return repr(self.name) if self.name else f"column {self.position}"

    @cached_property
    def cells(self) -> list[str]:
        return [value if isinstance(value, str) else spelt(value) for value in self.values]

    def texts(self, path: Path, rows: list[int]) -> list[str]:
        """The cells, if they are texts. Among texts a number is one too, as "42" is in a CSV file."""
        has_texts = any(isinstance(value, str) for value in self.values)
        for row, value, cell in zip(rows, self.values, self.cells, strict=True):
            if cell and not isinstance(value, str) and not (has_texts and type(value) in (int, float)):
                raise InputError(
                    f"{path}, row {row}: {self} holds {cell[:40]} ({type(value).__name__}), which is not a "
                    "text. Correct it, or choose another column."
                )
        return ["" if isinstance(cell, SheetError) else cell for cell in self.cells]

    @cached_property
    def keyword(self) -> str:
        """The name, unless it is a sentence. A form's question may hold the word "row" and head no ids."""
        return self.name if len(words_of(self.name)) <= 4 else ""

    @cached_property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if not missing(cell)]

    @cached_property
    def kind(self) -> str:
        """One of empty, id, value (numbers or yes/no), category, text and nested (lists, objects, bytes)."""
        nested = sum(isinstance(value, list | dict | bytes) for value in self.values)
        if nested > sum(isinstance(value, str) for value in self.values):
            return "nested"
        cells, distinct = self.filled, len(set(self.filled))
        if not cells:
            return "empty"
        if ID_NAME.search(re.sub("(?<=[a-z])(?=I[Dd])", "_", self.keyword).lower()):
            return "id"
        if sum(map(is_value, cells)) > 0.5 * len(cells):
            numbers = [x for x in map(number, cells) if x is not None]
            counting = distinct == len(numbers) > 3 and numbers == sorted(numbers)
            large = sum(x > 100 for x in numbers) > 0.1 * len(cells)
            is_id = all(cell.isdecimal() for cell in cells) and counting or large
            return "id" if is_id and not LABEL_NAME.search(plain(self.name)) else "value"
        if TEXT_NAME.fullmatch(plain(self.name)):
            return "text"
        if sum(bool(CODE_OR_DATE.fullmatch(cell)) for cell in cells) > 0.9 * len(cells):
            return "id"
        wordy = sum(len(cell.split()) > 2 or len(cell) > 24 for cell in cells) > 0.3 * len(cells)
        few = distinct <= min(30, len(cells) / 3) or LABEL_NAME.search(plain(self.keyword))
        return "category" if few and not wordy else "text"

    def option(self) -> str:
        """How a message offers it."""
        if self.kind == "nested":
            return f"{self} (lists, objects or bytes, not texts)"
        return f"{self} (such as {self.filled[0][:30]!r})" if self.filled else str(self)


def columns_of(names: list[str], rows: list[list[Any]], width: int) -> list[Column]:
    names = [*names, *[""] * width]
    return [
        Column(names[i].strip(), i + 1, [row[i] if i < len(row) else "" for row in rows])
        for i in range(width)
    ]
