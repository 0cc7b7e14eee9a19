"""One trial's evidence: a Parquet file of numbers, with the facts of how they were made."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lib.errors import InputError
from lib.files import atomic

FORMAT = 1
NUMBERS = ("position", "value", "gold", "group")
COLUMNS = ("kind", "name", *NUMBERS)
# A test or dev item's outcome; a training loss; a dev score during training; any other number; a timing.
ITEM, LOSS, CURVE, VALUE, SECONDS = "item", "loss", "curve", "value", "seconds"


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:40] or "x"


def ending(design: str, seed: int | None) -> str:
    """Of a trial's file name. What comes before it is only for people."""
    return f"-{design[:10]}-{'once' if seed is None else seed}.parquet"


@dataclass
class Evidence:
    facts: dict[str, Any]
    rows: pd.DataFrame

    @property
    def file(self) -> str:
        """Under a run's evidence/ folder."""
        facts = self.facts
        name = slug(facts["arm"]) + ending(facts["design"], facts["seed"])
        return f"{facts['notebook']}/{slug(facts['experiment'])}/{name}"

    def part(self, kind: str, name: str) -> pd.DataFrame:
        return self.rows[(self.rows["kind"] == kind) & (self.rows["name"] == name)]

    def names(self, kind: str) -> list[str]:
        return list(self.rows["name"][self.rows["kind"] == kind].unique())

    def _checksum(self) -> str:
        texts = [self.facts, *(self.rows[column].tolist() for column in ("kind", "name"))]
        numbers = np.nan_to_num(self.rows[list(NUMBERS)].to_numpy("<f8"), nan=-1.0)
        return hashlib.sha256(json.dumps(texts).encode() + numbers.tobytes()).hexdigest()

    def write(self, folder: Path) -> Path:
        about = {"format": FORMAT, "checksum": self._checksum(), "facts": self.facts}
        table = pa.Table.from_pandas(self.rows, preserve_index=False)
        table = table.replace_schema_metadata({"sentlab": json.dumps(about)})
        try:
            with atomic(folder / self.file) as scratch:
                pq.write_table(
                    table,
                    scratch,
                    compression="zstd",
                    use_dictionary=["kind", "name", "gold", "group"],
                    column_encoding={"value": "BYTE_STREAM_SPLIT", "position": "DELTA_BINARY_PACKED"},
                )
        except OSError as error:
            raise InputError(f"Evidence can't be written under {folder}: {error.strerror}.") from None
        return folder / self.file


def read(path: Path) -> Evidence:
    advice = "Restore it, or delete it so that the trial is run again."
    try:
        with pq.ParquetFile(path) as file:
            about = json.loads(file.schema_arrow.metadata[b"sentlab"])
            if not (newer := about["format"] > FORMAT):
                evidence = Evidence(about["facts"], file.read().to_pandas()[list(COLUMNS)])
                whole = evidence._checksum() == about["checksum"]
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        raise InputError(f"The evidence {path} is missing or damaged. {advice}") from None
    if newer:
        raise InputError(f"The evidence {path} was written by a newer sentlab. Upgrade to read it.")
    if not whole:
        raise InputError(f"The evidence {path} has been changed or damaged since it was written. {advice}")
    return evidence
