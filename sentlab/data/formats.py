"""The files in which data sets are published, and the Parquet in which a data folder keeps them."""

import glob
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lib.errors import InputError
from lib.files import atomic

READERS = {".parquet": "Parquet", ".json": "JSON", ".jsonl": "JSON", ".csv": "CSV", ".tsv": "CSV"}
WORTH_SQUEEZING = 30_000_000  # bytes of a table; a larger one would take too long


def reader_of(file: str | Path) -> str | None:
    """Whether or not the file is compressed."""
    return next((READERS[suffix] for suffix in reversed(Path(file).suffixes) if suffix in READERS), None)


def read(paths: Sequence[Path], label: str, **options: Any) -> pd.DataFrame:
    """By the readers behind `load_dataset`, which would tell a server of each call, even for local files."""
    import datasets

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity(datasets.logging.CRITICAL)  # we report a bad file ourselves
    kind = str(reader_of(paths[0]))
    reader = getattr(datasets.Dataset, f"from_{kind.lower()}")
    options = ({"sep": "\t"} if ".tsv" in paths[0].suffixes else {}) | options
    try:
        with tempfile.TemporaryDirectory() as scratch:  # so that an edited file is never read from a cache
            files = [glob.escape(str(path)) for path in paths]
            return reader(files, cache_dir=scratch, keep_in_memory=True, **options).to_pandas()
    except Exception as error:
        raise InputError(
            f"{label} has no rows, or can't be read as {kind}: {error.__cause__ or error}"
        ) from error


def write(table: pa.Table, path: Path) -> None:
    """Small, since a data folder is made once and then carried about."""
    texts = [field.name for field in table.schema if field.type in (pa.string(), pa.large_string())]
    # From version 23, pyarrow ends a page after 20,000 rows, which makes a large table a fifth larger.
    long_pages = {"max_rows_per_page": max(1, len(table))} if int(pa.__version__.split(".")[0]) >= 23 else {}
    with atomic(path) as scratch:
        pq.write_table(
            table.replace_schema_metadata(),
            scratch,
            compression="zstd",
            compression_level=16 if table.nbytes < WORTH_SQUEEZING else 3,
            use_dictionary=False,
            column_encoding=dict.fromkeys(texts, "DELTA_BYTE_ARRAY"),
            data_page_size=WORTH_SQUEEZING,  # each page is compressed alone
            write_statistics=False,
            **long_pages,
        )
