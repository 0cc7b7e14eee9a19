"""What became of each file that the report was given."""

from collections import Counter
from typing import NamedTuple

from sentlab.report.runs import Finished, Found
from sentlab.report.scoreboard import Result, design_of

POOLED, APART, SKIPPED = "pooled", "shown apart", "skipped"


class Fate(NamedTuple):
    name: str
    standing: str
    reason: str
    run: Finished | None = None


def _difference(run: Finished, other: Finished) -> str:
    ours, theirs = design_of(run), design_of(other)
    changes = [
        f"{x} is {ours.get(x)}, not {theirs.get(x)}" for x in ours | theirs if ours.get(x) != theirs.get(x)
    ]
    if run.record["profile"] != other.record["profile"]:
        changes = [f"the profile is {run.record['profile']}"]
    elif run.record["data"].get("sets") != other.record["data"].get("sets"):
        changes.append("it read other data")
    return f"Unlike in {other.label}, {'; '.join(changes) or 'its code is another version'}."


def _fate(run: Finished, runs: list[Finished], results: list[Result]) -> tuple[str, str]:
    company = Counter({x.path: len(r.runs) for r in results if r.together for x in r.runs if len(r.runs) > 1})
    if count := company[run.path]:
        return POOLED, f"It is one of {count} runs of this design."
    if not run.record["claims"]:
        return APART, "It has no verdicts."
    if any(run in replay.runs for result in results for replay in result.replays):
        return APART, "It is a replay, which is no further run."
    if same := next((r for r in results if run in r.repeats or (run in r.runs and not r.together)), None):
        return APART, f"Another run has its seed{'' if same.together else ', and disagrees'}."
    others = [
        x for x in runs if x.notebook == run.notebook and x is not run and x.record["claims"] and not x.replay
    ]
    if not others:
        return APART, "It is the only run of its lesson."
    return APART, _difference(run, max(others, key=lambda other: company[other.path]))


def fates(found: Found, board: dict[str, list[Result]]) -> list[Fate]:
    """A run's notebook, evidence and figures go with its record."""
    results, listed = [result for some in board.values() for result in some], []
    for run in found.runs:
        standing, reason = _fate(run, found.runs, results)
        listed.append(Fate(run.name, standing, f"{reason} {run.damage}".strip(), run))
    return listed + [Fate(name, SKIPPED, reason) for name, reason in found.skipped.items()]
