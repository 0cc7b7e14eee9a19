"""Loading a catalogue set, and keeping a note of what was used."""

import hashlib
from pathlib import Path
from typing import Any

import pandas as pd

from lib.errors import InputError
from sentlab.data import formats, location, sample
from sentlab.data.catalogue import CATALOGUE, LABEL_COLUMNS, NESTED_COLUMNS, MissingData


def rows(table: pd.DataFrame) -> list[tuple[Any, ...]]:
    """The first three columns as training examples."""
    return list(table.iloc[:, :3].itertuples(index=False, name=None))


def subset(table: pd.DataFrame, limit: int | None) -> pd.DataFrame:
    """At most `limit` rows, drawn at random but always the same. 0 or None keeps all."""
    if not limit or limit >= len(table):
        return table
    return table.sample(frac=1, random_state=0).head(limit).reset_index(drop=True)


class Data:
    """One source of data: "sample", "hub" or a data folder."""

    keyable = False  # its files may change, so a cached function must be given the tables themselves

    def __init__(self, where: str) -> None:
        self._where = location.resolve(where)
        self.kind = location.kind_of(self._where)
        self.used: dict[str, dict[str, Any]] = {}  # by label and fingerprint, never by path

    def table(
        self, name: str, split: str, config: str | None = None, limit: int | None = None
    ) -> pd.DataFrame:
        """A split with the catalogue's columns. Graded labels are scaled to run from 0 to 1."""
        if name not in CATALOGUE:
            raise InputError(f"There is no data set {name!r}. The catalogue has {', '.join(CATALOGUE)}.")
        config = config or CATALOGUE[name].config
        label = f"{name}/{config}/{split}"
        if self.kind == "sample":
            whole, note = sample.table(name, config, split).copy(), sample.NOTE
        else:
            whole, note = self._load(name, config, split)
            whole = checked(whole, name, label)
        table = subset(whole, limit)
        flat = table.astype({column: str for column in NESTED_COLUMNS if column in table})
        self.used[label if len(table) == len(whole) else f"{label}[{len(table)}]"] = {
            "rows": len(table),
            "of": len(whole),
            "fingerprint": hashlib.sha256(
                pd.util.hash_pandas_object(flat, index=False).to_numpy().tobytes()
            ).hexdigest()[:12],
            "credit": "sentlab" if self.kind == "sample" else CATALOGUE[name].credit,
            "note": note,
        }
        return table

    def pairs(
        self, name: str, split: str, config: str | None = None, limit: int | None = None
    ) -> pd.DataFrame:
        """As `table`, with the first columns called text_a, text_b and label."""
        table = self.table(name, split, config, limit)
        return table.set_axis(["text_a", "text_b", "label", *table.columns[3:]], axis=1)

    def fingerprint(self, label: str) -> str:
        """What `used` would hold today under this label."""
        path, _, limit = label.removesuffix("]").partition("[")
        match path.split("/"):
            case ["files", name]:
                self.files(name, credit="")
            case [name, config, split]:
                self.table(name, split, config, int(limit or 0))
        return str(self.used.get(label, {}).get("fingerprint", ""))

    def files(self, *names: str, credit: str) -> list[Path]:
        """Publishers' own files, from a data folder's files/. Empty unless all are there."""
        paths = [Path(self._where, "files", name) for name in names]
        if self.kind != "folder" or not all(path.is_file() for path in paths):
            return []
        for path in paths:
            content = path.read_bytes()
            lines, digest = content.count(b"\n"), hashlib.sha256(content).hexdigest()[:12]
            facts = {"rows": lines, "of": lines, "fingerprint": digest, "credit": credit, "note": ""}
            self.used[f"files/{path.name}"] = facts
        return paths

    def model(self, name: str) -> str | Path:
        """The data folder's own copy of a Hub model, if it has one."""
        copy = Path(self._where, "models", name)
        return copy if Path(self._where).is_absolute() and name and (copy / "config.json").is_file() else name

    def _load(self, name: str, config: str, split: str) -> tuple[pd.DataFrame, str]:
        if self.kind == "hub":
            return from_hub(name, config, split), ""
        path = Path(self._where, file := f"{name}/{config}/{split}.parquet")
        if not path.is_file():
            raise MissingData(f"The data folder has no {file}. {advice(name, config, split)}")
        source = location.describe(Path(self._where, name))
        note = "" if source.get("complete") else source.get("note") or "Not the whole set."
        return formats.read([path], file), note


def advice(name: str, config: str = "default", split: str = "train") -> str:
    entry = CATALOGUE[name]
    origin = entry.publisher or f"https://huggingface.co/datasets/{entry.hub}"
    return (
        f"Get it from {origin}, save it with the columns {', '.join(entry.columns)} "
        f"as {name}/{config}/{split}.parquet in a data folder, and pass that folder as --data."
    )


def from_hub(name: str, config: str, split: str) -> pd.DataFrame:
    """`MissingData` means that the Hub does not have it. Any other failure is an `InputError`."""
    from sentlab.data import hub  # which imports `datasets`, and that is slow

    if (repository := CATALOGUE[name].hub) is None:
        raise MissingData(f"{name} is not on the Hugging Face Hub. {advice(name, config, split)}")
    try:
        paths, options = hub.split_files(repository, config, split)
    except MissingData as error:
        if not CATALOGUE[name].publisher:
            raise
        raise MissingData(f"{error} {advice(name, config, split)}") from None
    return formats.read(paths, str(paths[0]), **options)


def checked(table: pd.DataFrame, name: str, label: str) -> pd.DataFrame:
    entry = CATALOGUE[name]
    table = table.rename(columns=lambda column: str(column).strip().lower())
    if absent := [column for column in entry.columns if column not in table]:
        raise InputError(f"{label} has no column {absent[0]!r}. It has {', '.join(table.columns)}.")
    table = table[list(entry.columns)].dropna(how="all")
    if len(table) == 1 and table.iloc[0].map(pd.api.types.is_list_like).all():  # Sprint is one row of lists
        table = table.explode(list(entry.columns), ignore_index=True)

    def refuse(bad: pd.Series, column: str, expected: str) -> None:
        if bad.any():
            row = int(bad.idxmax())
            raise InputError(
                f"{label}, row {row + 1}: {column} is {table[column][row]!s:.40}, not {expected}."
            )

    for column in entry.columns:
        if column in NESTED_COLUMNS:
            refuse(~table[column].map(pd.api.types.is_list_like), column, NESTED_COLUMNS[column])
            continue
        if column not in LABEL_COLUMNS:
            refuse(~table[column].map(lambda cell: isinstance(cell, str)), column, "a text")
            continue
        values = pd.to_numeric(table[column], errors="coerce")
        if entry.scale:
            low, high = entry.scale
            refuse(~values.between(low, high), column, f"a score from {low} to {high}")
            table[column] = (values - low) / (high - low)
        else:
            classes = entry.classes or values.nunique()
            refuse(~values.isin(range(classes)), column, f"a class from 0 to {classes - 1}")
            table[column] = values.astype(int)
    return table.reset_index(drop=True)
