"""The end of a lesson: what its trials cost, and its record, saved and summed up."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lib.errors import InputError
from sentlab.core import provenance, record
from sentlab.core.claims import CLAIMS
from sentlab.lesson import show
from sentlab.lesson.claims import in_words


def seconds_of(trials: list[dict[str, Any]]) -> float:
    """On as many cores as the first trial's run had, which is the machine that the record names.

    A trial's cost includes every model that it needs. Together, they train a shared one only once.
    """
    total, trained = 0.0, set[str]()
    for facts in trials:
        own = facts.get("trainings", {})
        shared = sum(seconds for key, seconds in own.items() if key in trained)
        first = trials[0]["hardware"]
        share = facts["hardware"]["threads"] / (first["threads"] * first["jobs"])
        total += max(0, facts["seconds"] - shared) * share
        trained |= set(own)
    return total


def _lost(path: Path, result: dict[str, Any]) -> list[str]:
    """What the record at `path` has and `result` lacks, as when the cells that compute it were not run."""
    try:
        earlier = record.read(path)
    except InputError:
        return []
    had, has = ({*one.get("effects", ()), *(c["id"] for c in one["claims"])} for one in (earlier, result))
    return sorted(had - has) + [key for key in ("metrics", "trials") if earlier.get(key) and not result[key]]


def save(result: dict[str, Any], figures: Mapping[str, bytes], out: Path, folder: str) -> None:
    notebook = result["notebook"]
    path = Path("papermill_runs", folder, f"{notebook}.json")
    if lost := _lost(out / path, result):
        show.say(
            f"Nothing was written, since this run lacks the earlier record's {', '.join(lost)}. Run all "
            f"cells from the top, or delete `{path.as_posix()}` if they are meant to go."
        )
        return
    files = {out / "figures" / folder / f"{notebook}-{name}": content for name, content in figures.items()}
    record.write(out / path, result, files)
    _sum_up(result)


def _sum_up(result: dict[str, Any]) -> None:
    if claims := result["claims"]:
        rows = {claim["id"]: {"claim": CLAIMS[claim["id"]], "verdict": in_words(claim)} for claim in claims}
        show.table(pd.DataFrame(rows).T)
    data, machine = result["data"], result["hardware"]
    show.folded(pd.DataFrame(data["sets"]).T, f"The data behind this run (source: {data['source']})")
    where = machine["device"]
    if where == "cpu":
        where = f"{provenance.cores_used(machine)} ({machine['processor']})"
    cost = (
        f"With no evidence and an empty cache, the run takes {result['seconds'] / 60:.1f} minutes and "
        f"{result['peak_memory_mb']:,} MB on {where}."
    )
    show.say(f"This was a replay. {cost}" if result["replay"] else cost)
