"""Do two runs agree? A replay must match its record; a fresh run must lie within the seeds' spread."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd
from scipy.stats import t

from sentlab.tables.recorded import in_records
from sentlab.trials.evidence import Evidence
from sentlab.trials.results import scores_of
from sentlab.trials.verdicts import CONTRADICTED, REPRODUCED

Record = dict[str, Any]
FALSE_ALARMS = 0.01  # for all the scores of one experiment together
# In points. Rounding moves a score even if nothing is random, and more so in training or in bf16.
ROUNDING, ROUNDING_IN_TRAINING = 0.1, 1.0
OK, ACCEPTED, DIFFERS, STALE, REMARK = "ok", "accepted", "DIFFERS", "STALE", "note"


class Finding(NamedTuple):
    where: str
    what: str
    result: str
    detail: str = ""


def _effect(outcome: Record) -> str:
    return "{:,.2f} [{:,.2f}, {:,.2f}]".format(outcome["effect"], *outcome["interval"])


def _conditions(claim: Record) -> dict[str, Record]:
    return {c["name"]: c for c in [*claim["conditions"], *filter(None, [claim.get("provided")])]}


def _close(a: float, b: float, slack: float = 0) -> bool:
    return math.isclose(a, b, rel_tol=1e-4, abs_tol=2e-3 + slack)


def _cells(record: Record) -> dict[str, float]:
    return {
        f"{key}, {row.label}, {column}": cell.value
        for key, table in in_records([record]).items()
        for row in table.rows
        for column, cell in row.cells.items()
        if cell.value is not None
    }


def replayed(new: Record, old: Record) -> Iterator[str]:
    """How a replay differs from the record of the run that made its evidence."""
    for name in old["metrics"] | new["metrics"]:
        was, now = (record["metrics"].get(name) for record in (old, new))
        if was is None or now is None or not _close(was, now):
            yield f"{name} is {now}, recorded as {was}"
    cells = [_cells(record) for record in (old, new)]
    for name in cells[0] | cells[1] if "tables" in old else ():
        was, now = (some.get(name) for some in cells)
        if was is None or now is None or not _close(was, now):
            yield f"{name} is {now}, recorded as {was}"
    claims = [{claim["id"]: claim for claim in record["claims"]} for record in (old, new)]
    for name in claims[0] | claims[1]:
        before, after = (some.get(name, {"verdict": "not judged", "conditions": []}) for some in claims)
        if before["verdict"] != after["verdict"]:
            yield f"{name} is {after['verdict']}, recorded as {before['verdict']}"
        elif _conditions(before).keys() != _conditions(after).keys():
            yield f"{name} has other conditions"
        else:
            for was, now in zip(_conditions(before).values(), _conditions(after).values(), strict=True):
                slack = (was["interval"][1] - was["interval"][0]) / 10  # another NumPy may resample otherwise
                ends = all(_close(a, b, slack) for a, b in zip(was["interval"], now["interval"], strict=True))
                if not (ends and _close(was["effect"], now["effect"]) and was["above"] == now["above"]):
                    yield f"{name}, {now['name']}: {_effect(now)}, recorded as {_effect(was)}"


def claims(new: Record, old: Record) -> Iterator[Finding]:
    """A verdict may come and go with the seeds. It must not turn round, nor the intervals part."""
    before, where = {claim["id"]: claim for claim in old["claims"]}, new["notebook"]
    for claim in (claim for claim in new["claims"] if claim["id"] in before):
        was, now = _conditions(before[claim["id"]]), _conditions(claim)
        pairs = [(was[name], now[name]) for name in now if name in was]
        apart = [
            (a, b) for a, b in pairs if max(a["interval"][0], b["interval"][0]) > _lower_top(a, b) + 2e-3
        ]
        verdicts = before[claim["id"]]["verdict"], claim["verdict"]
        detail = verdicts[1] if verdicts[0] == verdicts[1] else f"{verdicts[1]}, was {verdicts[0]}"
        detail += "".join(f"; {b['name']} is {_effect(b)}, was {_effect(a)}" for a, b in apart[:1])
        if claim.get("timing") or before[claim["id"]].get("timing"):
            yield Finding(where, claim["id"], REMARK, f"a timing, which depends on the machine: {detail}")
        else:
            seeds = claim.get("seeds")  # with one, the interval leaves out the seeds' luck
            differs = (apart and seeds != 1) or set(verdicts) == {REPRODUCED, CONTRADICTED}
            yield Finding(where, claim["id"], DIFFERS if differs else OK, detail)


def _lower_top(a: Record, b: Record) -> float:
    return float(min(a["interval"][1], b["interval"][1]))


def _allowance(new: pd.Series, old: pd.Series, spread: tuple[float, float], comparisons: int) -> float:
    variance, freedom = spread
    if not freedom:
        return 0.0
    own = max((side.var() for side in (new, old) if len(side) > 1), default=0)
    error = math.sqrt(max(own, variance) * (1 / len(new) + 1 / len(old)))
    return float(t.ppf(1 - FALSE_ALARMS / 2 / comparisons, freedom) * error)


def scores(new: Sequence[Evidence], old: Sequence[Evidence]) -> Iterator[Finding]:
    """A finding for each experiment that both have scores for."""
    tables = [scores_of(trials).assign(side=side) for side, trials in (("new", new), ("old", old))]
    table = pd.concat(tables).query("split != 'timing'")
    precisions = {trial.facts["hardware"]["precision"] for trial in (*new, *old)}
    for (notebook, experiment), rows in table.groupby(["notebook", "experiment"], sort=False):
        # A seed that both sides ran is one draw, so the spread counts it once.
        draws = rows.drop_duplicates(["set", "arm", "seed"], keep="last").groupby(["set", "arm", "side"])[
            "score"
        ]
        freedom = (draws.size() - 1).groupby("set").sum()
        variance = (draws.var().fillna(0) * (draws.size() - 1)).groupby("set").sum() / freedom.clip(lower=1)
        cells = [cell for cell in rows.groupby(["arm", "set"], sort=False) if cell[1]["side"].nunique() == 2]
        gaps = []
        for (arm, name), cell in cells:
            now, was = (cell["score"][cell["side"] == side] for side in ("new", "old"))
            trained = cell["seed"].notna().any()
            allowed = ROUNDING_IN_TRAINING if trained or len(precisions) > 1 else ROUNDING
            if trained:
                allowed = max(allowed, _allowance(now, was, (variance[name], freedom[name]), len(cells)))
            text = f"{arm} on {name} is {now.mean():.2f}, was {was.mean():.2f} ± {allowed:.2f}"
            gaps.append((abs(now.mean() - was.mean()) / allowed, text))
        if beyond := sum(share > 1 for share, _ in gaps):
            detail = f"{beyond} of {len(gaps)} scores moved; most: {max(gaps)[1]}"
            yield Finding(str(notebook), str(experiment), DIFFERS, detail)
        elif gaps:
            yield Finding(str(notebook), str(experiment), OK, f"{len(gaps)} scores; furthest: {max(gaps)[1]}")
