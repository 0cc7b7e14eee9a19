"""A user's file of labelled pairs."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lib.errors import InputError
from sentlab.readers.cells import in_rows, plain
from sentlab.readers.columns import LABEL_NAME, TEXT_NAME, Column
from sentlab.readers.labels import Meanings, Scale, read_labels
from sentlab.readers.tables import Header, Table, read_table

Name = str | int | None
SECOND = re.compile("[2b]$|^2|second|right|hypothesis|^(?:answer|response|passage|document)s?$")


@dataclass
class PairFile:
    name: str
    pairs: pd.DataFrame  # text_a, text_b, label, row
    columns: dict[str, str]  # how each of the first three is called in the file
    scale: tuple[float, float]
    left_out: dict[str, list[int]]  # rows, by reason
    overlong: list[int]
    heading: str = ""  # what was taken as the header, in words
    encoding_remark: str = ""

    @property
    def binary(self) -> bool:
        return bool(self.pairs["label"].isin([0, 1]).all())

    def remarks(self) -> list[str]:
        lines = [f"{why}, left out: {in_rows(rows)}" for why, rows in self.left_out.items()]
        extra = f"cells beyond the last column, ignored: {in_rows(self.overlong)}"
        return list(filter(None, [self.encoding_remark, *lines, extra * bool(self.overlong)]))


def _text_columns(table: Table, given: list[Column | None], label: Column | None) -> list[Column]:
    taken = [column.position for column in (*given, label) if column]
    free = [column for column in table.columns if column.position not in taken]
    texts = [column for column in free if column.kind == "text"]
    named = [column for column in free if TEXT_NAME.fullmatch(plain(column.name))]
    full = [column for column in texts if len(column.filled) > len(table.rows) / 3]
    words = [column for column in free if column.kind in ("text", "category")]
    wanted = given.count(None)
    found = next((some for some in (named, texts, full, words) if len(some) == wanted), None)
    if wanted and found is None:
        problem = "has more than two columns of text" if len(texts) > wanted else "lacks two columns of text"
        raise table.choose(texts if len(texts) > wanted else free, problem, "--text-a and --text-b")
    # "sentence2" is the second text, wherever it stands.
    rest = iter(sorted(found or [], key=lambda column: bool(SECOND.search(plain(column.name)))))
    return [column or next(rest) for column in given]


def _label_column(table: Table, texts: list[Column]) -> Column:
    free = [column for column in table.columns if column.position not in [t.position for t in texts]]
    possible = [column for column in free if column.kind not in ("empty", "id")]
    named = [column for column in possible if LABEL_NAME.search(plain(column.name))]
    values = [column for column in possible if column.kind == "value"]
    varied = [column for column in values if len(set(column.filled)) > 1]
    found = named or varied or values or possible
    if len(found) > 1:
        raise table.choose(found, "has several columns that could be the label", "--label")
    if not found:
        raise table.choose(table.columns, "has no column of labels beside its texts", "--label")
    return found[0]


def read_pair_file(
    path: str | os.PathLike[str],
    text_a: Name = None,
    text_b: Name = None,
    label: Name = None,
    scale: Scale | None = None,
    labels: Meanings | None = None,
    sheet: str | None = None,
    *,
    header: Header = None,
    encoding: str | None = None,
) -> PairFile:
    table = read_table(
        Path(path).expanduser(), sheet, (text_a, text_b, label), header=header, encoding=encoding
    )
    if len(table.columns) < 3:
        raise InputError(
            f"{path} needs three columns, two texts and a label, and has {len(table.columns)}. "
            "In a text file, separate them by commas, semicolons or tabs."
        )
    if table.doubt:
        raise InputError(table.doubt)
    a, b, marks = (
        None if name is None else table.find(name, flag)
        for name, flag in ((text_a, "--text-a"), (text_b, "--text-b"), (label, "--label"))
    )
    a, b = _text_columns(table, [a, b], marks)
    marks = marks or _label_column(table, [a, b])
    if len({a.position, b.position, marks.position}) < 3:
        raise InputError("--text-a, --text-b and --label must be three different columns.")

    pairs = pd.DataFrame({"text_a": a.cells, "text_b": b.cells, "cell": marks.cells}).map(str.strip)
    pairs["row"], left_out = table.rows, {"above the table": table.titles}

    def leave_out(why: str, bad: pd.Series) -> pd.DataFrame:
        left_out[why] = pairs["row"][bad].tolist()
        return pairs[~bad]

    pairs = leave_out("empty", (pairs[["text_a", "text_b", "cell"]] == "").all(axis=1))
    pairs = leave_out("a repeated header", (pairs["text_a"] == a.name) & (pairs["cell"] == marks.name))
    pairs = leave_out("a blank text", (pairs["text_a"] == "") | (pairs["text_b"] == ""))
    values, used = read_labels(
        pairs["cell"].tolist(), pairs["row"].tolist(), f"{path}, {marks}", scale, labels
    )
    pairs = pairs.assign(label=values)
    pairs = leave_out("a blank label", np.isnan(pairs["label"]))
    if pairs.empty:
        raise InputError(f"{path} has no row in which {a}, {b} and {marks} are all filled.")
    return PairFile(
        table.path.name,
        pairs[["text_a", "text_b", "label", "row"]].reset_index(drop=True),
        {"text_a": str(a), "text_b": str(b), "label": str(marks)},
        used,
        {why: rows for why, rows in left_out.items() if rows},
        table.overlong,
        table.heading,
        table.encoding_remark,
    )
