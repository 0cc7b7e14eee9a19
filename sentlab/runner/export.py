"""`sentlab export`: a run's evidence as tables for other tools."""

import csv
from pathlib import Path

import pandas as pd

from lib.engine.manifest import save_folder
from lib.errors import InputError
from sentlab.core.destination import require_replaceable
from sentlab.readers.formulas import guard
from sentlab.runner import stored
from sentlab.tables import formats
from sentlab.tables.recorded import in_records
from sentlab.trials import evidence
from sentlab.trials.results import scores_of

KIND = "export"
WHO = ["notebook", "experiment", "arm", "seed"]


def _write(table: pd.DataFrame, path: Path) -> None:
    texts = {
        name: table[name].map(guard)
        for name in ("notebook", "experiment", "arm", "set", "name")
        if name in table
    }
    table.assign(**texts).to_csv(path, index=False, quoting=csv.QUOTE_MINIMAL)


def _rows(trials: list[evidence.Evidence], items: bool) -> pd.DataFrame:
    parts = [
        trial.rows[(trial.rows["kind"] == evidence.ITEM) == items].assign(**{k: trial.facts[k] for k in WHO})
        for trial in trials
    ]
    return pd.concat(parts).astype({"seed": "Int64", "group": "Int64"})


def run(folder: Path, out: Path, with_items: bool = False) -> int:
    if not (trials := stored.trials(folder)):
        raise InputError(f"{folder} holds no evidence. Its scores are in each record's metrics.")
    require_replaceable(out, KIND, "-o")
    tables = {"scores": scores_of(trials).drop(columns="split")}
    if with_items:
        items = _rows(trials, items=True).rename(columns={"name": "set", "position": "item"})
        tables["items"] = items[[*WHO, "set", "item", "value", "gold", "group"]]
    tables["series"] = _rows(trials, items=False)[[*WHO, "kind", "name", "position", "value"]]

    papers = in_records(stored.records(folder).values())

    def write(root: Path) -> None:
        for name, table in tables.items():
            _write(table, root / f"{name}.csv")
        for filled in papers.values():
            formats.write(filled, root / "tables")

    save_folder(out, write, kind=KIND)
    print(f"Wrote to {out}: " + ", ".join(f"{name}.csv ({len(t):,} rows)" for name, t in tables.items()))
    if papers:
        print(f"The papers' tables are in {out / 'tables'}, as CSV, LaTeX and Markdown: {', '.join(papers)}.")
    else:
        print("Its records hold none of the papers' tables. Run its lessons again to get them.")
    if without := [name for name, result in stored.records(folder).items() if not result.get("trials")]:
        print(f"No evidence yet: {', '.join(without)}.")
    return 0
