"""The tables of costs and scores on a paper's page of the docs. Its study's `tables.py` lays them out."""

from collections.abc import Iterable, Mapping
from typing import Any

from sentlab.core.plugins import parts
from sentlab.core.provenance import cores_used
from sentlab.report.markdown import table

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
    if not (study := parts("tables").get(folder)):
        return {}
    metrics = {lesson: record["metrics"] for lesson, record in records.items()}
    written = {"costs": _costs(records, study.LESSONS)}
    for name, lay_out in study.TABLES.items():
        try:
            written[name] = table(*lay_out(metrics))
        except KeyError:
            written[name] = MISSING
    return written
