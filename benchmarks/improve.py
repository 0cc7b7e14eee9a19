"""`sentlab improve` on real pairs, with and without labels, and on the same pairs shuffled.

python benchmarks/improve.py --data FOLDER [--only NAME ...] [--keep DIR]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lib.files import write_json
from sentlab.core import markdown
from sentlab.core.provenance import commit, hardware, versions
from sentlab.data.source import Data
from sentlab.report.blocks import replace_marked
from sentlab.studies.your_pairs import tasks
from sentlab.workbench.evaluators import BM25, TFIDF
from sentlab.workbench.judging import GOLD, SILVER, TEACHER, UNTOUCHED

RECORD = Path(__file__).with_name("improve.json")
PAGE = Path(__file__).parents[1] / "docs" / "improve.md"
PAIRS, FEW = 2_000, 1_000  # few leave a teacher most to teach
FILES: dict[str, list[str]] = {  # and their flags
    "exam.csv": ["--teacher"],
    "exam-shuffled.csv": [],
    "medical-matches.csv": [],
    "bws.xlsx": [],
    "medical.csv": [],
    "captions-few.csv": ["--teacher"],
    "bws-few.xlsx": ["--teacher"],
    "medical-few.csv": ["--teacher"],
    "captions-few-shuffled.csv": ["--teacher"],
}
KEPT = ("verdict", "winner", "gain", "interval", "metric", "scores", "silver_pairs", "teacher", "notes")


def table(data: Data, name: str) -> pd.DataFrame:
    count = FEW if "few" in name else PAIRS
    if name.startswith("bws"):
        return data.table("bws", "train").sample(count, random_state=0)
    if name.startswith("captions"):  # STSb's first rows
        pairs = data.table("stsb", "train").head(PAIRS).sample(count, random_state=0)
    elif name.startswith("exam"):
        pairs = tasks.exam(data, PAIRS).drop(columns="label").set_axis(["question", "answer"], axis=1)
    elif "matches" in name:
        pairs = data.pairs("medical_questions", "train").query("label == 1")
    else:
        pairs = tasks.medical(data, count)
    if "shuffled" in name:
        pairs = pairs.assign(**{pairs.columns[-1]: np.random.default_rng(0).permutation(pairs.iloc[:, -1])})
    return pairs


def improve(pairs: pd.DataFrame, path: Path) -> dict[str, Any]:
    """The whole command, from an empty cache and on one thread, whose CPU time other jobs hardly change."""
    pairs.to_excel(path, index=False) if path.suffix == ".xlsx" else pairs.to_csv(path, index=False)
    environment = os.environ | {"SENTLAB_CACHE": str(path.with_suffix(".cache")), "OMP_NUM_THREADS": "1"}
    command, before = [sys.executable, "-m", "sentlab", "improve", path.name, "--json"], os.times()
    facts = json.loads(subprocess.check_output(command + FILES[path.name], cwd=path.parent, env=environment))
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return {key: facts[key] for key in KEPT} | {
        "flags": FILES[path.name],
        "pairs": {side: facts["split"][side] for side in ("train", "dev", "test")},
        "cpu_seconds": round(seconds),
        "commit": commit(),
        "hardware": hardware(),
        "versions": versions(),
    }


def _verdicts(runs: dict[str, Any], models: tuple[str, ...]) -> str:
    rows = [
        (
            f"`{' '.join([name, *run['flags']])}`",
            f"{sum(run['pairs'].values()):,}",
            *(f"{run['scores'][model]['test']:.1f}" if model in run["scores"] else "–" for model in models),
            run["winner"],
            "{:+.1f} [{:.1f}, {:.1f}]".format(run["gain"], *run["interval"]).replace("-", "−"),
            f"`{run['verdict']}`",
            f"{run['cpu_seconds'] / 60:.1f}",
        )
        for name, run in runs.items()
    ]
    header = ("file", "pairs", *models, "dev's winner", "its gain", "verdict", "CPU minutes")
    return markdown.table(header, rows)


def _recalls(runs: dict[str, Any]) -> str:
    depths = ("recall@1", "recall@10")
    rows = [
        (
            f"`{name}`",
            model,
            *("{:.1f} [{:.1f}, {:.1f}]".format(row[k], row[f"{k} low"], row[f"{k} high"]) for k in depths),
        )
        for name, run in runs.items()
        for model, row in run["scores"].items()
        if "shuffled" not in name
    ]
    return markdown.table(("file", "model", *depths), rows)


def report(record: dict[str, Any]) -> dict[str, str]:
    """The marked blocks of the page."""
    runs = {name: record[name] for name in FILES if name in record}
    searches = {name: run for name, run in runs.items() if run["metric"] == "MRR"}
    labelled = {name: run for name, run in runs.items() if name not in searches}
    machines = " and ".join(sorted({run["hardware"]["processor"] for run in runs.values()}))
    return {
        "answers": _verdicts(searches, (BM25, UNTOUCHED, GOLD, SILVER)),
        "recall": _recalls(searches),
        "labels": _verdicts(labelled, (TFIDF, UNTOUCHED, GOLD, SILVER, TEACHER)),
        "machine": f"Times are CPU time, on one thread of an {machines} that other jobs shared.",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=os.environ.get("SENTLAB_DATA"), help="a data folder that has BWS")
    parser.add_argument("--only", nargs="*", choices=FILES, default=FILES, help="none just writes the tables")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the files and results")
    options = parser.parse_args()
    data, record = Data(options.data or "hub"), json.loads(RECORD.read_bytes()) if RECORD.exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (options.keep or Path(scratch)).resolve()).mkdir(exist_ok=True)
        for name in options.only:
            record[name] = improve(table(data, name), folder / name)
            write_json(RECORD, {file: record[file] for file in FILES if file in record})
    replace_marked(PAGE, report(record))


if __name__ == "__main__":
    main()
