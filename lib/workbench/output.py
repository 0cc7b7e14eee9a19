"""Writing a command's results without losing a file, and without text turning into a formula."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from lib.errors import InputError
from lib.files import atomic


def check(path: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """Refuse a bad destination before the work, not after it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and any(path.samefile(other) for other in inputs):
        raise InputError(f"{path} is one of the inputs. Name another file to write.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Name another file, or pass --overwrite.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path} can't be written: {folder} is not a folder that you may write to.")


def cell(text: str) -> str:
    """A spreadsheet would run a cell that starts with = + - or @, unless an apostrophe leads."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    """Tab-separated UTF-8, a line for each row. A cell with a quotation mark is quoted, as in CSV."""
    try:
        with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t", lineterminator="\n")
            writer.writerows([text.replace("\t", " ") for text in row] for row in rows)
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from None
