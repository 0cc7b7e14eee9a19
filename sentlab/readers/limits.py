"""The limits on what is held in memory. They are the same for every format, and count what it unpacks to."""

from pathlib import Path

from lib.errors import InputError

MAX_BYTES = 500 * 10**6
MAX_CELLS = 50 * 10**6
MAX_ROWS = 20 * 10**6
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_TEXT = 100_000  # characters


def check_size(path: Path, *, size: int = 0, cells: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Readers call this as they go, so that they stop before the memory is spent."""
    if size > MAX_BYTES:
        raise InputError(f"{path} holds more than {MAX_BYTES // 10**6} MB when unpacked. Split it.")
    if columns > MAX_COLUMNS:
        raise InputError(f"{path} has more than {MAX_COLUMNS:,} columns. Give each text a row of its own.")
    if rows > MAX_ROWS:
        raise InputError(f"{path} has more than {MAX_ROWS:,} rows. Split it.")
    if cells > MAX_CELLS:
        raise InputError(f"{path} has more than {MAX_CELLS:,} cells. Split it.")
