"""A user's texts: the lines of a text file, or one column of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lib.errors import InputError
from sentlab.readers.cells import plain
from sentlab.readers.columns import TEXT_NAME, Column
from sentlab.readers.encodings import encoding_remark
from sentlab.readers.lines import Lines, held_lines
from sentlab.readers.tables import Header, Table, header_row, read_table

TABLES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet"}


@dataclass
class Texts:
    texts: list[str] | Lines  # blank ones too, so that positions match the file's
    rows: Sequence[int]
    origin: str  # what was read, in words
    remarks: list[str] = field(default_factory=list)  # how it was read
    doubt: str = ""  # the question to ask, if the first text may be a header
    columns: list[list[str]] = field(default_factory=list)  # all of a table's


def is_table(path: Path) -> bool:
    return Path(path.name.lower().removesuffix(".gz")).suffix in TABLES


def _text_column(table: Table) -> Column:
    texts = table.of_kind("text") or table.of_kind("category")
    if not texts:  # codes and numbers are texts only where a name says so, or the file holds nothing else
        others = table.of_kind("value", "id")
        texts = others if len(others) == 1 else [column for column in others if _is_named(column)]
    if not texts:
        raise table.choose(table.columns, "has no column of text", "--column")
    found = list(filter(_is_named, texts)) or texts
    if len(found) > 1:
        raise table.choose(texts, "has several columns of text", "--column")
    return found[0]


def _is_named(column: Column) -> bool:
    return bool(TEXT_NAME.fullmatch(plain(column.name)))


def _from_lines(lines: Lines) -> Texts:
    count = len(lines)  # reads them all, so that a bad one is refused before any work
    if not any(map(str.strip, lines)):
        raise InputError(f"{lines.path} is empty.")
    remarks = list(filter(None, ["a text a line, no header", encoding_remark(lines.encoding, lines)]))
    return Texts(lines, range(1, count + 1), f"lines 1 to {count:,}", remarks)


def read_texts(
    path: Path,
    column: str | None = None,
    sheet: str | None = None,
    *,
    header: Header = None,
    encoding: str | None = None,
) -> Texts:
    if column is None and not header_row(header) and not is_table(path):
        return _from_lines(Lines(path, encoding) if path.is_file() else held_lines(path, encoding))
    table = read_table(path, sheet, [column], header=header, encoding=encoding)
    chosen = _text_column(table) if column is None else table.find(column, "--column")
    origin = f"{chosen}, rows {table.rows[0]:,} to {table.rows[-1]:,}"
    columns = [column.cells for column in table.columns]
    return Texts(chosen.texts(path, table.rows), table.rows, origin, table.remarks(), table.doubt, columns)


def read_distinct_texts(path: Path, encoding: str | None = None) -> tuple[list[str], list[str]]:
    """The distinct lines, or the distinct cells of every column of text, and how they were read."""
    if is_table(path):
        table = read_table(path, encoding=encoding)
        cells = [cell for column in table.of_kind("text") for cell in column.texts(path, table.rows)]
        remarks = table.remarks()
    else:
        file = _from_lines(held_lines(path, encoding))
        cells, remarks = list(file.texts), file.remarks
    if not (texts := list(dict.fromkeys(filter(None, map(str.strip, cells))))):
        raise InputError(f"{path} has no column of text.")
    return texts, remarks
