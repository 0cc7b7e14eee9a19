"""The tables on a paper's page of the docs, which its study's `page.py` chooses, and the list of them all."""

from collections.abc import Iterable, Mapping
from typing import Any

from sentlab.core.claims import STUDIES
from sentlab.core.markdown import table
from sentlab.core.plugins import parts
from sentlab.core.provenance import cores_used
from sentlab.tables.formats import as_markdown
from sentlab.tables.published import entries
from sentlab.tables.recorded import in_records
from sentlab.tables.table import CHECKPOINT, OURS, PUBLISHED, Cell

Records = Mapping[str, dict[str, Any]]  # of the laptop run, by the notebook's number
MISSING = "No committed run has these figures."  # which then shows as a change in the page


def _costs(records: Records, lessons: Iterable[str]) -> str:
    rows = []
    for lesson in lessons:
        if lesson not in records:
            return MISSING
        record, hardware = records[lesson], records[lesson]["hardware"]
        machine = f"{cores_used(hardware)} of {hardware['processor']}, {hardware['precision']}"
        minutes, gigabytes = record["seconds"] / 60, record["peak_memory_mb"] / 1000
        rows.append((lesson, f"{minutes:.0f}", f"{gigabytes:.1f}", machine))
    return table(("lesson", "minutes from an empty cache", "peak memory (GB)", "machine"), rows)


def blocks(folder: str, records: Records) -> dict[str, str]:
    """For the study in this folder, each table by the name of its marked block."""
    if not (page := parts("page").get(folder)):
        return {}
    metrics = {lesson: record["metrics"] for lesson, record in records.items()}
    written, filled = {"costs": _costs(records, page.LESSONS)}, in_records(records.values())
    for number in getattr(page, "SHOWN", ()):
        found = filled.get(f"{folder}-{number}")
        written[f"table {number}"] = as_markdown(found) if found else MISSING
    for name, lay_out in getattr(page, "TABLES", {}).items():
        try:
            written[name] = table(*lay_out(metrics))
        except KeyError:
            written[name] = MISSING
    return written


def leading(records: Records) -> str:
    """For the README: one model of Sentence-BERT's Table 1, from three sources."""
    if not (whole := in_records(records.values()).get("sbert-1")):
        return MISSING
    names = {
        PUBLISHED: "the paper",
        CHECKPOINT: "the authors' checkpoint, through our code",
        OURS: "ours, on two cores",
    }
    rows = []
    for row in (row for row in whole.rows if row.name == "SBERT-NLI-base"):
        cells = [row.cells.get(column, Cell()) for column in whole.columns]
        texts = [f"{cell.value:.2f}" for cell in cells]
        if interval := cells[-1].interval:
            texts[-1] += " [{:.1f}, {:.1f}]".format(*interval)
        rows.append([names[row.source], *texts])
    return table(("SBERT-NLI-base", *whole.columns), rows)


def coverage(records: Records) -> str:
    """Every table and figure of the papers' results, and how much of it we fill."""
    filled, rows = in_records(records.values()), []
    for study in STUDIES:
        for number, entry in entries(study).items():
            found = filled.get(f"{study}-{number}")
            own = [row for row in found.rows if row.source != PUBLISHED] if found else []
            cells = [found.cell(row, column) for row in own for column in found.columns] if found else []
            count = f"{sum(cell.value is not None for cell in cells)} of {len(cells)}"
            rows.append(
                (f"`{study}-{number}`", entry["title"], entry["lesson"], count, entry.get("missing", ""))
            )
    return table(
        ("file", "in the paper", "lesson", "cells filled in our rows", "what is missing, and why"), rows
    )
