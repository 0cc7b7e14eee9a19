"""`sentlab improve` with its defaults on 2,000 real pairs, and on the same pairs with shuffled labels.

python benchmarks/improve.py --data FOLDER [--only NAME ...] [--keep DIR]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lib.files import write_json
from sentlab.data.source import Data
from sentlab.report import markdown
from sentlab.runner.record import hardware, versions
from sentlab.workbench.judging import GOLD, SILVER, TEACHER, TFIDF, UNTOUCHED

RECORD = Path(__file__).with_name("improve.json")
PAGE = Path(__file__).parents[1] / "docs" / "improve.md"
FILES = ("bws.xlsx", "medical.csv", "bws-shuffled.xlsx", "medical-shuffled.csv")


def table(data: Data, name: str) -> pd.DataFrame:
    if name.startswith("bws"):
        pairs = data.table("bws", "train").sample(2_000, random_state=0)
    else:
        pairs = data.table("medical_questions", "train").head(2_000)
    if "shuffled" in name:
        pairs[pairs.columns[2]] = np.random.default_rng(0).permutation(pairs.iloc[:, 2].to_numpy())
    return pairs


def improve(pairs: pd.DataFrame, path: Path) -> dict[str, Any]:
    """The whole command, from an empty cache."""
    pairs.to_excel(path, index=False) if path.suffix == ".xlsx" else pairs.to_csv(path, index=False)
    environment = os.environ | {"SENTLAB_CACHE": str(path.with_suffix(".cache"))}
    command, began = [sys.executable, "-m", "sentlab", "improve", path.name, "--json"], time.perf_counter()
    facts = json.loads(subprocess.check_output(command, cwd=path.parent, env=environment))
    kept = {key: facts[key] for key in ("verdict", "winner", "gain", "interval", "metric", "scores", "notes")}
    sizes = {
        side: len(part)
        for side, part in pd.read_csv(path.with_name(f"{path.stem}-improved") / "split.csv").groupby("side")
    }
    return kept | {
        "pairs": sizes,
        "seconds": round(time.perf_counter() - began),
        "hardware": hardware(),
        "versions": versions(),
    }


def report(record: dict[str, Any]) -> str:
    models = [
        name
        for name in (TFIDF, UNTOUCHED, GOLD, SILVER, TEACHER)
        if any(name in run["scores"] for run in record.values())
    ]
    rows = [
        (
            name,
            *(f"{run['scores'][model]['test']:.1f}" if model in run["scores"] else "–" for model in models),
            "{:+.1f} [{:.1f}, {:.1f}]".format(run["gain"], *run["interval"]),
            f"`{run['verdict']}`",
            f"{run['seconds'] / 60:.0f}",
        )
        for name in FILES
        if (run := record.get(name))
    ]
    machines = {"{cores} cores of an {processor}".format(**run["hardware"]) for run in record.values()}
    header = ("file", *models, "gain of dev's winner", "verdict", "minutes")
    return f"{markdown.table(header, rows)}\n\nOn {' and on '.join(sorted(machines))}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=os.environ.get("SENTLAB_DATA"), help="a data folder that has BWS")
    parser.add_argument("--only", nargs="+", choices=FILES, default=FILES)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the files and results")
    options = parser.parse_args()
    data = Data(options.data or "hub")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (options.keep or Path(scratch)).resolve()).mkdir(exist_ok=True)
        for name in options.only:
            result = improve(table(data, name), folder / name)
            record = json.loads(RECORD.read_bytes()) if RECORD.exists() else {}
            write_json(RECORD, record := record | {name: result})
            markdown.replace_marked(PAGE, {"measured": report(record)})


if __name__ == "__main__":
    main()
