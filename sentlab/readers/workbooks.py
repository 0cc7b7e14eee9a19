"""An XLSX workbook's cells, as a spreadsheet shows them."""

import io
import re
import warnings
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from lib.errors import InputError
from sentlab.readers.cells import SheetError, plain, some
from sentlab.readers.limits import check_size

MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
# Excel's spelling of a control character or an underscore, which openpyxl leaves in the text.
ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)


def _shown(cell: Any) -> str:
    """Formats count where they change what a value means. Its digits are never rounded away."""
    value = cell.value
    if cell.data_type == "e":
        return SheetError(value)
    if isinstance(value, str):
        return re.sub(r"\r\n?", "\n", ESCAPE.sub(lambda code: chr(int(code[1], 16)), value))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) in (int, float):
        form = cell.number_format or ""
        if "%" in form:
            factor = 100 if "%" in re.sub(r'"[^"]*"|[\\_*].', "", form) else 1  # a quoted % is only a suffix
            return f"{value * factor:.12g}%"
        if set(form) == {"0"} and type(value) is int:
            return str(value).zfill(len(form))
    return str(value)


def _fill_merged(sheet: Any, rows: list[list[str]]) -> None:
    """A cell merged downwards belongs to each of its rows. One merged across stays one cell."""
    with sheet._get_source() as source:  # openpyxl's read-only sheets don't tell their merged ranges
        ranges = MERGED.findall(source.read())
    for cells in ranges:
        column, top, _, bottom = range_boundaries(cells.decode())
        if top <= len(rows) and column <= len(rows[top - 1]):
            for row in rows[top:bottom]:
                row += [""] * (column - len(row))
                row[column - 1] = rows[top - 1][column - 1]


def _sheets(path: Path, content: bytes, computed: bool) -> dict[str, list[list[str]]]:
    """The visible sheets that hold anything."""
    sheets = {}
    cells = size = 0
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # the stated size is often wrong
            rows = []
            for row in sheet.iter_rows():
                rows.append(["" if cell.value is None else _shown(cell) for cell in row])
                cells += len(row)
                size += len("".join(rows[-1]))  # a repeated text is stored once
                check_size(path, size=size, cells=cells, rows=len(rows))
            _fill_merged(sheet, rows)
            if any(map(any, rows)):
                sheets[sheet.title] = rows
    return sheets


def _choose_sheet(path: Path, sheets: dict[str, list[list[str]]], wanted: str | None) -> str:
    if wanted:
        names = [name for name in sheets if plain(name) == plain(wanted)]
    else:
        tables = [name for name, rows in sheets.items() if sum(sum(map(bool, row)) > 1 for row in rows) > 1]
        names = tables or list(sheets)
    if len(names) != 1:
        problem = f"has no sheet {wanted!r}" if wanted else "has several sheets"
        raise InputError(f"{path} {problem}. Choose one with --sheet: {some(map(repr, sheets))}.")
    return names[0]


def read_workbook(path: Path, content: bytes, sheet: str | None) -> list[list[str]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(path, size=sum(entry.file_size for entry in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path} is a zip archive, but no XLSX workbook. Save it as XLSX or CSV.")
    if not (sheets := _sheets(path, content, computed=True)):
        return []
    name = _choose_sheet(path, sheets, sheet)
    rows = sheets[name]
    if not all(
        map(all, rows)
    ):  # a script that writes the text "=1+1" makes a formula that was never computed
        for row, typed in zip(rows, _sheets(path, content, computed=False)[name], strict=True):
            for i, cell in enumerate(typed):
                if not row[i] and cell.startswith("=") and '"' not in cell:
                    row[i] = cell
    while not any(rows[-1]):  # rows that have only a style
        rows.pop()
    return rows
