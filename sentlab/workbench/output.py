"""Writing a command's results without losing a file, and without text turning into a formula."""

import csv
import gzip
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from lib.engine.manifest import RESULT, manifest
from lib.errors import InputError
from lib.files import atomic
from sentlab.readers.cells import spelt
from sentlab.readers.formats import JSON
from sentlab.readers.formulas import guard

Rows = Iterable[Sequence[Any]]
UNWRITABLE = re.compile(r"\.(xls|xlsm|xlsb|ods|xlsx\.gz|parquet\.gz|zip|bz2|xz|zst|npy)$", re.IGNORECASE)
# Unless it is quoted, LibreOffice cuts a cell of a CSV file here too, and would run what follows.
CUT_BEFORE_FORMULA = re.compile(r"[;\t]\s*[=+\-@]")
PARQUET_BLOCK = 50_000  # rows


def check(path: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """Refuse a bad destination before the work, not after it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and any(path.samefile(other) for other in inputs):
        raise InputError(f"{path} is one of the inputs. Name another file to write.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Name another file, or pass --overwrite.")
    _check_writable(path)


def check_table(path: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """The same for a destination of `write_table`."""
    _check_format(path)
    check(path, inputs, overwrite)


def _check_format(path: Path) -> None:
    if UNWRITABLE.search(path.name):
        raise InputError(
            f"{path} names a format that can't be written. Use .csv, .tsv, .xlsx, .jsonl or .parquet."
        )


def check_folder(path: Path) -> None:
    """The same for a folder that is replaced whole."""
    if path.resolve() == Path.cwd():
        raise InputError("The results can't replace the current folder. Name a folder inside it.")
    _check_writable(path)


def check_result(path: Path, overwrite: bool) -> None:
    """The same for a folder of results, which may replace only an earlier one."""
    check_folder(path)
    if path.is_file() or (path.is_dir() and any(path.iterdir())):
        if path.is_file() or manifest(path).get("kind") != RESULT:
            raise InputError(f"{path} holds something else. Name a new or empty folder with --out.")
        if not overwrite:
            raise InputError(f"{path} holds an earlier result. Name another --out, or pass --overwrite.")


def _check_writable(path: Path) -> None:
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path} can't be written: {folder} is not a folder that you may write to.")


def one_line(text: str) -> str:
    """For a terminal, which would obey control characters."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    try:
        with atomic(path) as scratch:
            yield scratch
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from None


def write_table(
    path: Path, names: Sequence[str], rows: Rows, *, header: bool = True, decimals: int | None = None
) -> None:
    """Write rows as they come, in the format that the file's name says. Any other name gets TSV.

    Cells are given as they are: texts, numbers, or None for an empty one. Floats are rounded
    to `decimals`. Without a `header`, the names appear only in JSON and Parquet, which need them.
    """
    _check_format(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    rows = ([_plain(value, decimals) for value in row] for row in rows)
    if header and suffix not in (".parquet", *JSON):
        rows = chain([names], rows)
    with writing(path) as scratch:
        if suffix == ".parquet":
            _write_parquet(scratch, _distinct(names), rows)
        elif suffix == ".xlsx":
            _write_workbook(scratch, rows)
        else:
            opener = gzip.open if path.suffix.lower() == ".gz" else open
            # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
            encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"
            with opener(scratch, "wt", encoding=encoding, newline="") as file:
                if suffix in JSON:
                    _write_json(file, _distinct(names), rows, as_array=suffix == ".json")
                else:
                    _write_delimited(file, rows, "," if suffix == ".csv" else "\t", decimals)


def write_csv(path: Path, table: pd.DataFrame) -> None:
    write_table(path, list(table.columns), table.itertuples(index=False), decimals=4)


def _plain(value: Any, decimals: int | None) -> Any:
    """Python's own types for NumPy's, and None for NaN."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is pd.NA or (isinstance(value, float) and np.isnan(value)):
        return None
    if isinstance(value, float) and decimals is not None:
        return round(value, decimals)
    return value


def _distinct(names: Sequence[str]) -> list[str]:
    """For the formats in which a repeated name would hide a column."""
    distinct: list[str] = []
    for position, name in enumerate(names, 1):
        while name in distinct:
            name = f"{name}_{position}"
        distinct.append(name)
    return distinct


def _spelt(value: Any, decimals: int | None) -> str:
    if isinstance(value, float) and decimals is not None:
        return f"{value:.{decimals}f}"
    return spelt(value)


def _write_delimited(file: TextIO, rows: Rows, separator: str, decimals: int | None) -> None:
    for row in rows:
        cells = [guard(_spelt(value, decimals)) for value in row]
        risky = separator == "," and any(map(CUT_BEFORE_FORMULA.search, cells))
        # The csv module quotes a CR only if the line end has one, so CRLF is replaced afterwards.
        line = io.StringIO()
        csv.writer(line, delimiter=separator, quoting=csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL).writerow(
            cells
        )
        file.write(line.getvalue().removesuffix("\r\n") + "\n")


def _write_json(file: TextIO, names: list[str], rows: Rows, as_array: bool) -> None:
    records = (spelt(dict(zip(names, row, strict=True))) for row in rows)
    if as_array:
        file.write("[" + next(records, ""))
        file.writelines(",\n" + record for record in records)
        file.write("]\n")
    else:
        file.writelines(record + "\n" for record in records)


def _write_parquet(path: Path, names: list[str], rows: Rows) -> None:
    """The first block of rows sets the columns' types."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    records = (dict(zip(names, row, strict=True)) for row in rows)
    try:
        block = list(islice(records, PARQUET_BLOCK))
        types = [pa.array([record[name] for record in block]).type for name in names]
        schema = pa.schema(
            zip(names, [pa.string() if kind == pa.null() else kind for kind in types], strict=True)
        )
        with pq.ParquetWriter(path, schema) as writer:
            while block:
                writer.write_table(pa.Table.from_pylist(block, schema))
                block = list(islice(records, PARQUET_BLOCK))
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"Parquet needs one type in each column ({error}). Write .csv or .jsonl.") from None


def _write_workbook(path: Path, rows: Rows) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(rows):
            for j, value in enumerate(row):
                if type(value) in (int, float) and abs(value) < 1e15:  # a sheet keeps 15 digits
                    failed = sheet.write_number(i, j, value)
                else:
                    failed = (text := spelt(value)) and sheet.write_string(i, j, text)
                if failed:
                    raise InputError(
                        f"Row {i + 1:,} does not fit a sheet, which holds 1,048,576 rows and 32,767 "
                        "characters in a cell. Write .csv or .parquet."
                    )
