"""`lib.read_pairs`."""

import warnings
from collections.abc import Mapping
from os import PathLike

import pandas as pd

from sentlab.readers.pairs import read_pair_file


def read_pairs(
    path: str | PathLike[str],
    text_a: str | int | None = None,
    text_b: str | int | None = None,
    label: str | int | None = None,
    scale: str | tuple[float, float] | None = None,
    *,
    labels: str | Mapping[str, float] | None = None,
    sheet: str | None = None,
    header: int | str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A table file's pairs: text_a, text_b, label (from 0 to 1) and row (as numbered in the file).

    Columns go by name or by number from 1, and are found unaided where that is unambiguous.
    A query is text_a wherever it stands, and 1 means alike even if the file gives distances.
    `label="none"` reads a file of matching pairs, and gives each the label 1.
    `labels` gives words their values, as in {"bad": 0, "good": 1}. One warning lists the rows left out.
    `header` is a row's number or "none", and the result's `attrs["header"]` says what was taken as one.
    """
    file = read_pair_file(path, text_a, text_b, label, scale, labels, sheet, header=header, encoding=encoding)
    if remarks := file.remarks():
        warnings.warn(f"{file.name}: {'; '.join(remarks)}.", stacklevel=2)
    file.pairs.attrs["header"] = file.heading
    return file.pairs
