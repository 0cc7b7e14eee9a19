"""A user's file of pairs. With no labels, every pair is taken to be a match."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from sentlab.readers.cells import in_rows, plain, some
from sentlab.readers.columns import LABEL_NAME, TEXT_NAME, Column
from sentlab.readers.labels import Meanings, Scale, read_labels
from sentlab.readers.roles import is_directed, place
from sentlab.readers.tables import Header, Table, read_table

Name = str | int | None


@dataclass
class PairFile:
    name: str
    pairs: pd.DataFrame  # text_a, text_b, label, row
    columns: dict[str, str]  # how each of the first three is called in the file
    scale: tuple[float, float]  # the file's label for the least alike pair, and for the most alike
    left_out: dict[str, list[int]]  # rows, by reason
    overlong: list[int]
    heading: str = ""  # what was taken as the header, in words
    encoding_remark: str = ""
    groups: pd.Series | None = None  # by row, if a column was named for them
    categories: pd.DataFrame = field(default_factory=pd.DataFrame)  # by row: the other columns of few values
    directed: bool = False  # the columns' names say that text_a searches for text_b

    @property
    def positive(self) -> bool:
        return bool((self.pairs["label"] == 1).all())

    @property
    def binary(self) -> bool:
        return bool(self.pairs["label"].isin([0, 1]).all())

    def remarks(self) -> list[str]:
        lines = [f"{why}, left out: {in_rows(rows)}" for why, rows in self.left_out.items()]
        if self.overlong:
            lines.append(f"cells beyond the last column, ignored: {in_rows(self.overlong)}")
        if self.scale[0] > self.scale[1]:
            lines.append(f"in {self.columns['label']}, {self.scale[1]:g} is taken as the most alike")
        return list(filter(None, [self.encoding_remark, *lines]))


@dataclass
class PairRows:
    """A file of pairs as it stands: every column, and every row below the header."""

    names: list[str]  # of all the columns; "text_a", "text_b" or "column 3" where the file has no header
    has_header: bool
    rows: list[list[Any]]  # each as long as `names`; a cell keeps the type that the file gives it
    numbers: list[int]  # of the rows, as the file numbers them
    text_columns: tuple[int, int]  # indices into `names`, the query's first
    pairs: list[tuple[str, str]]  # each row's two texts, stripped and perhaps blank, the query first
    directed: bool
    remarks: list[str]  # how the file was read


def _text_columns(table: Table, given: list[Column | None], *others: Column | None) -> list[Column]:
    taken = [column.position for column in (*given, *others) if column]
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
    rest = iter(sorted(found or [], key=lambda column: place(column.name)))
    return [column or next(rest) for column in given]


def _label_column(table: Table, free: list[Column], optional: bool) -> Column | None:
    possible = [column for column in free if column.kind not in ("empty", "id", "nested")]
    named = [column for column in possible if LABEL_NAME.search(plain(column.name))]
    named = [
        column for column in named if column.keyword or column.kind != "text"
    ]  # not "Why do they match?"
    named = [column for column in named if "dist" not in plain(column.name)] or named  # beside a true label
    values = [column for column in possible if column.kind == "value"]
    varied = [column for column in values if len(set(column.filled)) > 1]
    found = named or varied or values or possible
    if len(found) > 1:
        raise table.choose(found, "has several columns that could be the label", "--label")
    # An empty column called "label" is a fault, not a sign that all the pairs match.
    if not found and (not optional or any(LABEL_NAME.search(plain(column.name)) for column in free)):
        raise table.choose(table.columns, "has no column of labels beside its texts", "--label")
    return found[0] if found else None


@contextmanager
def _way_out(offered: bool) -> Iterator[None]:
    """Where we had to guess at the labels and failed, the file may have none."""
    try:
        yield
    except InputError as error:
        if not offered:
            raise
        raise InputError(f"{error} If every pair is a match, say --label none.") from None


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
    group: Name = None,
    optional: bool = False,
) -> PairFile:
    """If labels are `optional`, a file may lack them unasked. Otherwise `label` must be "none"."""
    unlabelled = isinstance(label, str) and label.strip().lower() == "none"
    names = {
        "--text-a": text_a,
        "--text-b": text_b,
        "--label": None if unlabelled else label,
        "--group": group,
    }
    table = read_table(Path(path).expanduser(), sheet, names.values(), header=header, encoding=encoding)
    if len(table.columns) < 2:
        raise InputError(
            f"{path} needs two columns of text, and perhaps a label, but has only one column. "
            "Separate them by commas, semicolons or tabs."
        )
    if len(table.columns) == 2 and not (optional or unlabelled):
        raise InputError(
            f"{path} needs three columns, two texts and a label, and has 2. "
            "If every pair is a match, say --label none."
        )
    if table.doubt:
        raise InputError(table.doubt)
    a, b, marks, grouping = (None if name is None else table.find(name, flag) for flag, name in names.items())
    a, b = _text_columns(table, [a, b], marks, grouping)
    free = [column for column in table.columns if all(column is not other for other in (a, b, grouping))]
    with _way_out(True):
        marks = marks or (None if unlabelled else _label_column(table, free, optional))
    if a is b or marks is a or marks is b:
        raise InputError("--text-a, --text-b and --label must be three different columns.")

    last = marks or b
    texts_a, texts_b = (column.texts(table.path, table.rows) for column in (a, b))
    pairs = pd.DataFrame({"text_a": texts_a, "text_b": texts_b, "cell": last.cells}).map(str.strip)
    pairs["row"], left_out = table.rows, {"above the table": table.titles}

    def leave_out(why: str, bad: pd.Series) -> pd.DataFrame:
        left_out[why] = pairs["row"][bad].tolist()
        return pairs[~bad]

    pairs = leave_out("empty", (pairs[["text_a", "text_b", "cell"]] == "").all(axis=1))
    pairs = leave_out("a repeated header", (pairs["text_a"] == a.name) & (pairs["cell"] == last.name))
    pairs = leave_out("a blank text", (pairs["text_a"] == "") | (pairs["text_b"] == ""))
    values, used = np.ones(len(pairs)), (0.0, 1.0)
    if marks:
        with _way_out(label is None and not LABEL_NAME.search(plain(marks.name))):
            values, used = read_labels(
                marks, pairs["cell"].tolist(), pairs["row"].tolist(), f"{path}, {marks}", scale, labels
            )
    pairs = pairs.assign(label=values)
    pairs = leave_out("a blank label", np.isnan(pairs["label"]))
    if pairs.empty:
        raise InputError(f"{path} has no row in which {some(filter(None, (a, b, marks)))} are all filled.")

    def by_row(column: Column) -> pd.Series:
        return pd.Series(column.cells, table.rows, name=str(column)).str.strip()

    others = [column for column in free if column.kind == "category" and column is not marks]
    return PairFile(
        table.path.name,
        pairs[["text_a", "text_b", "label", "row"]].reset_index(drop=True),
        {"text_a": str(a), "text_b": str(b), "label": str(marks or "")},
        used,
        {why: rows for why, rows in left_out.items() if rows},
        list(table.overlong),
        table.heading,
        table.encoding_remark,
        by_row(grouping) if grouping else None,
        pd.DataFrame({str(column): by_row(column) for column in filter(None, [grouping, *others])}),
        is_directed(a.name, b.name),
    )


def read_pair_rows(
    path: str | os.PathLike[str],
    text_a: Name = None,
    text_b: Name = None,
    sheet: str | None = None,
    *,
    header: Header = None,
    encoding: str | None = None,
) -> PairRows:
    """Labels are neither needed nor interpreted, and no row is left out."""
    table = read_table(Path(path).expanduser(), sheet, [text_a, text_b], header=header, encoding=encoding)
    if table.doubt:
        raise InputError(table.doubt)
    flags = {"--text-a": text_a, "--text-b": text_b}
    a, b = _text_columns(
        table, [None if name is None else table.find(name, flag) for flag, name in flags.items()]
    )
    if a is b:
        raise InputError("--text-a and --text-b must be two different columns.")
    texts_a, texts_b = (column.texts(table.path, table.rows) for column in (a, b))
    rows = [list(row) for row in zip(*(column.values for column in table.columns), strict=True)]
    width = len(table.columns) + max(map(len, table.overlong.values()), default=0)
    for number, row in zip(table.rows, rows, strict=True):
        row += table.overlong.get(number, [])
        row += [""] * (width - len(row))
    names = [column.name for column in table.columns]
    has_header = any(names)
    if not has_header:
        names = [str(column) for column in table.columns]
        names[a.position - 1], names[b.position - 1] = "text_a", "text_b"
    names += [f"column {i + 1}" for i in range(len(names), width)]
    return PairRows(
        names=names,
        has_header=has_header,
        rows=rows,
        numbers=table.rows,
        text_columns=(a.position - 1, b.position - 1),
        pairs=[(one.strip(), other.strip()) for one, other in zip(texts_a, texts_b, strict=True)],
        directed=is_directed(a.name, b.name),
        remarks=table.remarks(),
    )
