"""One trial's evidence: a Parquet file of numbers, with the facts of how they were made."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lib.errors import InputError
from lib.files import atomic

FORMAT = 2  # which has a design beside it, and calls each metric by its own name
NUMBERS = ("position", "value", "gold", "group")
COLUMNS = ("kind", "name", *NUMBERS)
# A test or dev item's outcome; a training loss; a dev score during training; any other number; a timing.
ITEM, LOSS, CURVE, VALUE, SECONDS = "item", "loss", "curve", "value", "seconds"
ADVICE = "Restore it, or delete it so that the trial is run again."
MISNAMED_IN_FORMAT_1 = [  # the notebook, how the experiment's and the set's names begin, and the true metric
    ("06_laser_evaluation", "tatoeba", "", "error"),
    ("08_funnel_ablations", "heads", "exact match/", "exact match"),
    ("08_funnel_ablations", "heads", "F1/", "answer F1"),
    ("08_funnel_ablations", "heads", "Matthews/", "matthews"),
    ("09_your_pairs", "", "MRR", "MRR"),
]


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:40] or "x"


def file_of(facts: dict[str, Any]) -> str:
    """Under a run's evidence/ folder."""
    return f"{_stem(facts)}-{'once' if facts['seed'] is None else facts['seed']}.parquet"


def design_file_of(facts: dict[str, Any]) -> str:
    return f"{_stem(facts)}.json"


def _stem(facts: dict[str, Any]) -> str:
    return f"{facts['notebook']}/{slug(facts['experiment'])}/{slug(facts['arm'])}-{facts['design'][:10]}"


@dataclass
class Evidence:
    facts: dict[str, Any]
    rows: pd.DataFrame

    @property
    def file(self) -> str:
        return file_of(self.facts)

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


def _about(path: Path) -> dict[str, Any]:
    try:
        about = json.loads(pq.read_schema(path).metadata[b"sentlab"])
        if about["format"] <= FORMAT and file_of(about["facts"]):
            return dict(about)
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        raise InputError(f"The evidence {path} is missing or damaged. {ADVICE}") from None
    raise InputError(f"The evidence {path} was written by a newer sentlab. Upgrade to read it.")


def facts_in(path: Path) -> dict[str, Any]:
    """Without reading its rows. Every experiment asks this of all its notebook's files."""
    return _facts(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(maxsize=2_048)
def _facts(path: Path, changed: int) -> dict[str, Any]:
    return dict(_about(path)["facts"])


def read(path: Path) -> Evidence:
    about = _about(path)
    try:
        with pq.ParquetFile(path) as file:
            evidence = Evidence(about["facts"], file.read().to_pandas()[list(COLUMNS)])
        whole = evidence._checksum() == about["checksum"]
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        raise InputError(f"The evidence {path} is missing or damaged. {ADVICE}") from None
    if not whole:
        raise InputError(f"The evidence {path} has been changed or damaged since it was written. {ADVICE}")
    if about["format"] == 1:
        _name_metrics(evidence.facts)
    return evidence


def _name_metrics(facts: dict[str, Any]) -> None:
    """Format 1 called every mean over items accuracy, and Matthews' correlation Spearman's."""
    for name, about in facts["sets"].items():
        for notebook, experiment, start, metric in MISNAMED_IN_FORMAT_1:
            in_it = facts["notebook"] == notebook and facts["experiment"].startswith(experiment)
            if in_it and name.startswith(start):
                about["metric"] = metric
