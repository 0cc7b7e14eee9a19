"""Every claim's results. Runs that differ only in their seeds are pooled into one."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, variance
from typing import Any

from sentlab.report.runs import Finished
from sentlab.studies.registry import CLAIMS
from sentlab.trials.intervals import Estimate
from sentlab.trials.verdicts import Condition, verdict_of

Z = 1.96
NOT_THE_DESIGN = ("seed", "seeds", "baseline_seeds", "experiments")


@dataclass
class Result:
    scale: str
    conditions: list[Condition]
    provided: Condition | None
    runs: list[Finished]
    repeats: list[Finished]  # of a seed that is already counted

    @property
    def verdict(self) -> str:
        return verdict_of(self.conditions, self.provided)


def pooled(outcomes: list[dict[str, Any]]) -> Estimate:
    """The mean effect of runs with different seeds.

    They share their test items, so only the seeds' part of the interval shrinks. That part is the larger
    of what the runs estimated and of what they show between them.
    """
    if len(outcomes) == 1:
        return Estimate(outcomes[0]["effect"], *outcomes[0]["interval"])
    effects = [outcome["effect"] for outcome in outcomes]
    mean, own = fmean(effects), fmean(outcome.get("seed_error", 0) ** 2 for outcome in outcomes)
    seeds = Z**2 * max(own, variance(effects)) / len(outcomes)

    def reach(end: int) -> float:
        whole = fmean((outcome["interval"][end] - outcome["effect"]) ** 2 for outcome in outcomes)
        return math.sqrt(max(0, whole - Z**2 * own) + seeds)

    return Estimate(mean, mean - reach(0), mean + reach(1))


def _condition(outcomes: list[dict[str, Any]]) -> Condition:
    return Condition(outcomes[0]["name"], pooled(outcomes), outcomes[0]["above"])


def _experiment(run: Finished, claim: dict[str, Any]) -> str:
    """What runs must share to be pooled."""
    design = {name: value for name, value in run.record["parameters"].items() if name not in NOT_THE_DESIGN}
    data = {name: facts.get("fingerprint") for name, facts in run.record["data"].get("sets", {}).items()}
    asked = (
        [(condition["name"], condition["above"]) for condition in claim["conditions"]],
        "provided" in claim,
    )
    return json.dumps(
        [claim["id"], run.record["profile"], design, data, asked, run.changed == "code"], sort_keys=True
    )


def results(runs: list[Finished]) -> dict[str, list[Result]]:
    """For each of the claims, in the order of `runs`."""
    groups = defaultdict(list)
    for run in runs:
        for claim in run.record["claims"]:
            groups[_experiment(run, claim)].append((run, claim))
    board: dict[str, list[Result]] = {claim: [] for claim in CLAIMS}
    for group in groups.values():
        by_seed: dict[int, tuple[Finished, dict[str, Any]]] = {}
        for run, claim in sorted(group, key=lambda both: -both[0].record["parameters"].get("seeds", 1)):
            by_seed.setdefault(run.record["parameters"].get("seed", 0), (run, claim))
        counted, claims = map(list, zip(*by_seed.values(), strict=True))
        conditions = [_condition(list(same)) for same in zip(*(c["conditions"] for c in claims), strict=True)]
        provided = _condition([claim["provided"] for claim in claims]) if "provided" in claims[0] else None
        repeats = [run for run, _ in group if run not in counted]
        board.setdefault(claims[0]["id"], []).append(
            Result(claims[0]["scale"], conditions, provided, counted, repeats)
        )
    return board
