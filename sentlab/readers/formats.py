"""Any table file as rows of cells. The content says which format it is, since names often mislead."""

import io
import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.readers import limits
from sentlab.readers.delimited import read_delimited
from sentlab.readers.encodings import encoding_remark
from sentlab.readers.formulas import unguard
from sentlab.readers.lines import Lines, read_bytes

JSON = {".json", ".jsonl", ".ndjson"}


@dataclass
class Grid:
    rows: list[list[Any]]  # texts, except in JSON and Parquet, whose cells have types
    names: list[str] | None = None  # of the columns, in JSON and Parquet
    classes: dict[str, list[str]] = field(
        default_factory=dict
    )  # by column: the names of its labels 0, 1, ...
    separator: str = ""
    encoding_remark: str = ""


def _classes(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """As the `datasets` library declares them."""
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features") or {}
    return {
        name: feature["names"]
        for name, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and feature.get("names")
    }


def _parquet(path: Path, content: bytes) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(io.BytesIO(content))
    facts, schema = file.metadata, file.schema_arrow
    encoded = sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups))
    cells = facts.num_rows * len(schema)
    limits.check_size(path, size=encoded, cells=cells, rows=facts.num_rows, columns=len(schema))
    # A repeated text is stored once, so its true size shows only as the rows are decoded.
    columns: list[list[pa.Array]] = [[] for _ in schema]
    size = 0
    for batch in file.iter_batches(512):
        for pieces, piece in zip(columns, batch.columns, strict=True):
            pieces.append(piece.dictionary_decode() if pa.types.is_dictionary(piece.type) else piece)
            size += pieces[-1].nbytes
        limits.check_size(path, size=size)
    values = []
    for pieces in filter(None, columns):
        column = pa.chunked_array(pieces)
        if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
            with suppress(pa.ArrowInvalid):  # Hive and Impala store UTF-8 texts as bytes
                column = column.cast(pa.large_string())
        values.append(column.to_pylist())
    return Grid(
        [list(row) for row in zip(*values, strict=True)], schema.names, _classes(schema.metadata or {})
    )


def _parse_json(text: str, where: str) -> Any:
    try:
        value = json.loads(text)
        if "\\ud" in text.lower():  # half of a surrogate pair is no character
            json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise InputError(
            f"{where} is not valid JSON. Give a list of objects, or one object on each line."
        ) from None
    return value


def _json(path: Path, lines: list[str]) -> Grid:
    if next(filter(str.strip, lines), "").lstrip().startswith("["):
        records = _parse_json("\n".join(lines), str(path))
    else:
        records = [_parse_json(line.strip() or "{}", f"{path}, line {i}") for i, line in enumerate(lines, 1)]
    names: dict[str, None] = {}
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"{path}, row {number}: expected a JSON object with names and values.")
        names |= dict.fromkeys(record)
        limits.check_size(path, columns=len(names), cells=len(names) * len(records))
    return Grid([[record.get(name) for name in names] for record in records], list(names))


def _text_table(path: Path, content: bytes, encoding: str | None) -> Grid:
    limits.check_size(path, cells=max(map(content.count, b",;\t")) + content.count(b"\n"))
    file = Lines(path, encoding, content, longest=limits.MAX_BYTES)
    lines = list(iter(file))
    while lines and not lines[-1].strip(" "):  # blank lines at the end are no records, unlike "" or ,,
        lines.pop()
    first = next(filter(str.strip, lines), "").lstrip()
    if first.startswith(('{"', '{ "')) or JSON & {suffix.lower() for suffix in path.suffixes}:
        grid = _json(path, lines)
    else:
        rows, separator = read_delimited(path, lines)
        unguard(rows)
        grid = Grid(rows, separator=separator)
    grid.encoding_remark = encoding_remark(file.encoding, lines)
    return grid


def _binary_table(path: Path, content: bytes, sheet: str | None) -> Grid:
    try:
        if content.startswith(b"PAR1"):
            return _parquet(path, content)
        from sentlab.readers.workbooks import read_workbook  # openpyxl is slow to import

        return Grid(read_workbook(path, content, sheet))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file fails in many ways
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged: {reason}") from None


def read_grid(path: Path, sheet: str | None = None, encoding: str | None = None) -> Grid:
    content = read_bytes(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or password-protected workbook. Save it as plain XLSX or CSV.")
    if content.startswith((b"PK\x03\x04", b"PAR1")):
        grid = _binary_table(path, content, sheet)
    else:
        grid = _text_table(path, content, encoding)
    for number, row in enumerate(grid.rows, 1):
        if any(isinstance(cell, str) and len(cell) > limits.MAX_TEXT for cell in row):
            raise InputError(f"{path}, row {number}: a cell has more than {limits.MAX_TEXT:,} characters.")
    return grid
