"""A user's texts: the lines of a text file, or one column of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lib.errors import InputError
from sentlab.readers.cells import in_rows, plain
from sentlab.readers.formats import MAX_CELL
from sentlab.readers.lines import Lines, stream_lines
from sentlab.readers.tables import TEXT_NAME, Column, Table, read_table

TABLES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet"}


@dataclass
class Texts:
    texts: list[str] | Lines  # blank ones too, so that positions match the file's
    rows: Sequence[int]
    origin: str  # what was read, in words


def is_table(path: Path) -> bool:
    return Path(path.name.lower().removesuffix(".gz")).suffix in TABLES


def _text_column(table: Table) -> Column:
    texts = table.of_kind("text") or table.of_kind("category", "value", "id")
    named = [column for column in texts if TEXT_NAME.fullmatch(plain(column.name))]
    if len(named or texts) != 1:
        raise table.choose(texts, "has several columns of text", "--column")
    return (named or texts)[0]


def read_texts(path: Path, column: str | None = None, sheet: str | None = None) -> Texts:
    if column is None and not is_table(path):
        lines = stream_lines(path, MAX_CELL)
        if not any(map(str.strip, lines)):
            raise InputError(f"{path} is empty.")
        return Texts(lines, range(1, len(lines) + 1), f"lines 1 to {len(lines):,}")
    table = read_table(path, sheet, [column])
    chosen = _text_column(table) if column is None else table.find(column, "--column")
    origin = f"{chosen}, rows {table.rows[0]:,} to {table.rows[-1]:,}"
    if table.overlong:
        origin += f"; cells beyond the last column were ignored in {in_rows(table.overlong)}"
    return Texts(chosen.cells, table.rows, origin)


def read_all_texts(path: Path) -> list[str]:
    """The distinct lines, or the distinct cells of every column of text."""
    if is_table(path):
        cells = [cell for column in read_table(path).of_kind("text") for cell in column.cells]
    else:
        cells = list(read_texts(path).texts)
    if not (texts := list(dict.fromkeys(filter(None, map(str.strip, cells))))):
        raise InputError(f"{path} has no column of text.")
    return texts
