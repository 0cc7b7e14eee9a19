"""sentlab: Sentence-BERT and its relatives, short enough to read.

Importing this package is instant: torch is loaded only when a model is.
"""

import warnings
from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING

from lib.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from lib.engine.encoder import SentenceEncoder

__all__ = ["InputError", "load", "read_pairs"]
__version__ = "0.1.0"


def load(
    name_or_folder: str | PathLike[str],
    *,
    pooling: str | None = None,
    layers: int | None = None,
    max_length: int | None = None,
    device: str | None = None,
    int8: bool = False,
) -> "SentenceEncoder":
    """Open a BERT-like, sentence-transformers, LASER or Funnel model from the Hub or a folder.

    `pooling` ("mean", "max" or "cls") and `max_length` (in tokens) override the model's own
    settings; a plain BERT gets mean pooling. `layers` keeps only the first so many layers.
    `int8` makes a BERT-like model encode faster on the CPU, and slightly less exactly.
    """
    from lib.engine.folder import kind_of
    from lib.engine.pretrained import locate
    from lib.funnel.folder import load_funnel
    from lib.laser.folder import load_laser
    from lib.sbert.folder import load_encoder
    from lib.sbert.quantised import Int8Encoder

    if int8:
        if device not in (None, "cpu"):
            raise InputError(f"int8 runs on the CPU, not on {device!r}.")
        return Int8Encoder(
            load(name_or_folder, pooling=pooling, layers=layers, max_length=max_length, device="cpu")
        )
    root, options = locate(name_or_folder), (pooling, layers, max_length, device)
    if (kind := kind_of(root)) == "laser":
        return load_laser(root, *options)
    return load_funnel(root, *options) if kind == "funnel" else load_encoder(root, *options)


def read_pairs(
    path: str | PathLike[str],
    text_a: str | int | None = None,
    text_b: str | int | None = None,
    label: str | int | None = None,
    scale: str | tuple[float, float] | None = None,
    *,
    labels: str | Mapping[str, float] | None = None,
    sheet: str | None = None,
) -> "DataFrame":
    """A table file's pairs: text_a, text_b, label (from 0 to 1) and row (as numbered in the file).

    Columns go by name or by number from 1, and are found unaided where that is unambiguous.
    `labels` gives words their values, as in {"bad": 0, "good": 1}. One warning lists the rows left out.
    """
    from lib.data.pairs import read_pair_file

    file = read_pair_file(path, text_a, text_b, label, scale, labels, sheet)
    if remarks := file.remarks():
        warnings.warn(f"{file.name}: {'; '.join(remarks)}.", stacklevel=2)
    return file.pairs
