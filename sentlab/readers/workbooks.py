"""An XLSX workbook's cells, as a spreadsheet shows them."""

import io
import re
import warnings
from collections.abc import Callable
from datetime import datetime
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def _shown(cell: Any) -> str:
    """Formats count where they change what a value means. Its digits are never rounded away."""
    value = cell.value
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) in (int, float):
        form = cell.number_format or ""
        if "%" in form:
            factor = 100 if "%" in re.sub(r'"[^"]*"|[\\_*].', "", form) else 1  # a quoted % is only a suffix
            return f"{value * factor:.12g}%"
        if set(form) == {"0"} and type(value) is int:
            return str(value).zfill(len(form))
    return "" if value is None else str(value)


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


def read_sheets(content: bytes, computed: bool, check: Callable[[int], None]) -> dict[str, list[list[str]]]:
    """The visible sheets that hold anything. `check` is told the number of cells so far."""
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
        sheets: dict[str, list[list[str]]] = {}
        count = 0
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # the stated size is often wrong
            rows = sheets[sheet.title] = []
            for row in sheet.iter_rows():
                check(count := count + len(row) + 1)
                rows.append(list(map(_shown, row)))
            _fill_merged(sheet, rows)
    return {name: rows for name, rows in sheets.items() if any(map(any, rows))}
