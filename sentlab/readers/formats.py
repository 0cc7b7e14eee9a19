"""Any table file as rows of text cells. The content says which format it is, not the name."""

import io
import json
import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.readers.cells import plain, some
from sentlab.readers.delimited import split_table
from sentlab.readers.encodings import encoding_remark
from sentlab.readers.lines import MAX_BYTES, decode_named, read_bytes, split_lines

MAX_CELL = 100_000  # characters
MAX_CELLS = 50_000_000
MAX_COLUMNS = 16_384  # as in a spreadsheet

Grid = tuple[list[str] | None, list[list[str]]]  # the column names, if the format has any, and the rows


@dataclass
class Cells:
    names: list[str] | None  # of the columns, if the format has any
    rows: list[list[str]]
    separator: str = ""
    encoding_remark: str = ""


def _text(value: Any) -> str:
    return "" if value is None or value != value else str(value)


def _check_size(path: Path, unpacked: int, cells: int = 0) -> None:
    if unpacked > MAX_BYTES or cells > MAX_CELLS:
        raise InputError(
            f"{path} unpacks to more than {MAX_BYTES // 10**6} MB or {MAX_CELLS:,} cells. Split it."
        )


def _workbook(path: Path, content: bytes, wanted: str | None) -> Grid:
    from sentlab.readers.workbooks import read_sheets

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_size(path, sum(entry.file_size for entry in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path} is a zip archive, but no XLSX workbook. Save it as XLSX or CSV.")
    read = partial(read_sheets, content, check=partial(_check_size, path, 0))
    sheets = read(computed=True)
    tables = [name for name, rows in sheets.items() if sum(sum(map(bool, r)) > 1 for r in rows) > 1]
    names = [name for name in sheets if plain(name) == plain(wanted)] if wanted else tables or list(sheets)
    if not sheets:
        return None, []
    if len(names) != 1:
        problem = f"has no sheet {wanted!r}" if wanted else "has several sheets"
        raise InputError(f"{path} {problem}. Choose one with --sheet: {some(map(repr, sheets))}.")
    rows = sheets[names[0]]
    if not all(map(all, rows)):  # a script that writes "=1+1" makes a formula that was never computed
        typed = read(computed=False)[names[0]]
        rows = [
            [value or raw * (raw[:1] == "=" and '"' not in raw) for value, raw in zip(*both, strict=True)]
            for both in zip(rows, typed, strict=True)
        ]
    return None, rows


def _parquet(path: Path, content: bytes) -> Grid:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
    facts = file.metadata
    unpacked = sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
    _check_size(path, unpacked, facts.num_rows * facts.num_columns)
    table = file.read()
    columns = [[_text(value) for value in column.to_pylist()] for column in table.columns]
    return table.column_names, [list(row) for row in zip(*columns, strict=True)]


def _json(path: Path, text: str) -> Grid:
    records = []
    for line_number, line in enumerate(split_lines(text), 1):
        try:
            record = json.loads(line.strip() or "{}", parse_int=str, parse_float=str)
            "".join(value for value in record.values() if isinstance(value, str)).encode()
        except (ValueError, AttributeError, RecursionError):
            raise InputError(
                f"{path}, line {line_number}: JSON Lines needs one whole, valid object on each line."
            ) from None
        records.append(record)
    names = list(dict.fromkeys(name for record in records for name in record))
    _check_size(path, 0, len(names) * len(records))
    return names, [[_text(record.get(name)) for name in names] for record in records]


def read_cells(path: Path, sheet: str | None = None, encoding: str | None = None) -> Cells:
    content = read_bytes(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or password-protected workbook. Save it as plain XLSX or CSV.")
    if content.startswith((b"PK\x03\x04", b"PAR1")):
        try:
            grid = _workbook(path, content, sheet) if content[:2] == b"PK" else _parquet(path, content)
        except InputError:
            raise
        except Exception as error:  # a damaged file fails in many ways
            raise InputError(f"{path} is damaged: {str(error).partition(chr(10))[0]}") from None
        cells = Cells(*grid)
    else:
        text, encoding = decode_named(content, str(path), encoding)
        is_json = text.lstrip().startswith(('{"', '{ "')) or {".json", ".jsonl"} & set(path.suffixes)
        cells = Cells(*_json(path, text)) if is_json else Cells(None, *split_table(text))
        cells.encoding_remark = encoding_remark(encoding, (cell for row in cells.rows for cell in row))
    for row_number, row in enumerate(cells.rows, 1):
        if cells.separator and len(row) > MAX_COLUMNS:
            raise InputError(f"{path}, row {row_number} has {len(row):,} cells, more than a table can hold.")
        if max(map(len, row), default=0) > MAX_CELL:
            raise InputError(f"{path}, row {row_number}: a cell has more than {MAX_CELL:,} characters.")
    return cells


def read_grid(path: Path, sheet: str | None = None) -> Grid:
    cells = read_cells(path, sheet)
    return cells.names, cells.rows
