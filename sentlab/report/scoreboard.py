"""Every claim's results. Runs that differ only in their seeds are pooled into one."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from sentlab.core.claims import CLAIMS
from sentlab.core.profiles import GPU, NOT_THE_DESIGN
from sentlab.report.findings import NO_VERDICT, Finding, Judged, finding
from sentlab.report.runs import Finished
from sentlab.trials.verdicts import CONTRADICTED, INCONCLUSIVE, REPRODUCED, Condition, verdict_of

DISAGREE, NOT_JUDGED = "runs disagree", "not judged"
STANDINGS = (REPRODUCED, INCONCLUSIVE, CONTRADICTED, DISAGREE, NO_VERDICT, NOT_JUDGED)


def _seed(run: Finished) -> str:
    return str(run.record["parameters"].get("seed", 0))


def _verdicts(findings: list[Finding]) -> set[str]:
    """A run with too few seeds for a verdict disagrees with nobody."""
    return {found.standing for found in findings} - {NO_VERDICT}


@dataclass
class Result:
    """One experiment on one claim."""

    scale: str
    conditions: list[Condition]
    provided: Condition | None
    runs: list[Finished]
    repeats: list[Finished]  # of a seed that is already counted
    together: Finding | None = None  # `runs` pooled. None if it matters which run of a seed is counted.
    each: list[Finding] = field(default_factory=list)  # every run alone, with the repeats
    replays: list[Finding] = field(default_factory=list)  # shown, and never counted

    @property
    def disagree(self) -> bool:
        return len(_verdicts(self.each)) > 1

    @property
    def verdict(self) -> str:
        return DISAGREE if self.disagree else verdict_of(self.conditions, self.provided)

    @property
    def shown(self) -> list[Finding]:
        """The runs together, and where they disagree, each of them."""
        together = [self.together] if self.together else []
        if not self.disagree:
            return together
        return [found for found in together if len(found.runs) > 1] + self.each


def design_of(run: Finished, *apart_from: str) -> dict[str, Any]:
    ignored = NOT_THE_DESIGN + apart_from
    return {name: value for name, value in run.record["parameters"].items() if name not in ignored}


def _experiment(run: Finished, claim: dict[str, Any]) -> str:
    """What runs must share to be pooled."""
    record = run.record
    data = {name: facts.get("fingerprint") for name, facts in record["data"].get("sets", {}).items()}
    asked = [(condition["name"], condition["above"]) for condition in claim["conditions"]]
    code = record["format"], record.get("code"), run.changed == "code"
    design = design_of(run, "offline") if run.replay else design_of(run)
    return json.dumps(
        [claim["id"], record["profile"], design, data, asked, bool(claim.get("provided")), code],
        sort_keys=True,
    )


def _result(group: list[Judged]) -> Result:
    by_seed: dict[str, list[Judged]] = defaultdict(list)
    for run, claim in group:
        by_seed[_seed(run)].append((run, claim))
    counted = [
        max(same, key=lambda one: one[1].get("seeds") or one[0].record["parameters"].get("seeds", 1))
        for same in by_seed.values()
    ]
    together, alone = finding(counted), {run.path: finding([(run, claim)]) for run, claim in group}
    at_odds = any(len(_verdicts([alone[run.path] for run, _ in same])) > 1 for same in by_seed.values())
    return Result(
        together.scale,
        together.conditions,
        together.provided,
        together.runs,
        [run for run, _ in group if run not in together.runs],
        None if at_odds else together,
        list(alone.values()),
    )


def _is_replay_of(replay: Finished, run: Finished) -> bool:
    """A replay reads no data, so it is known by its folder's name or by its settings."""
    if (run.record["profile"], run.notebook, _seed(run)) != ("laptop", replay.notebook, _seed(replay)):
        return False
    same_folder = run.path.parent.name == replay.path.parent.name.replace("reference", "laptop", 1)
    return same_folder or design_of(run, "offline") == design_of(replay, "offline")


def results(runs: list[Finished]) -> dict[str, list[Result]]:
    """For each of the claims, in the order of `runs`. A replay stands in only for a run that is absent."""
    groups = defaultdict(list)
    for run in runs:
        for claim in run.record["claims"]:
            groups[_experiment(run, claim)].append((run, claim))
    board: dict[str, list[Result]] = {claim: [] for claim in CLAIMS}
    for group in sorted(groups.values(), key=lambda group: group[0][0].replay):
        found, own = board.setdefault(group[0][1]["id"], []), []
        for run, claim in group:
            originals = (
                result
                for result in found
                if any(_is_replay_of(run, other) for other in result.runs + result.repeats)
            )
            if run.replay and (original := next(originals, None)):
                original.replays.append(finding([(run, claim)]))
            else:
                own.append((run, claim))
        if own:
            found.append(_result(own))
    return board


def scales(board: dict[str, list[Result]]) -> dict[str, dict[str, list[Result]]]:
    """The board, and beside it that of any `gpu` runs: a larger design may decide what a smaller can't."""

    def part(gpu: bool) -> dict[str, list[Result]]:
        return {
            claim: [result for result in found if (result.runs[0].record["profile"] == GPU) == gpu]
            for claim, found in board.items()
        }

    usual, larger = part(gpu=False), part(gpu=True)
    return {"": usual, GPU: larger} if any(larger.values()) else {"": usual}


def standing(found: list[Result]) -> str:
    """Where a claim stands after all its experiments: one of `STANDINGS`."""
    verdicts = _verdicts([shown for result in found for shown in result.shown])
    if len(verdicts) > 1:
        return DISAGREE
    if verdicts:
        return verdicts.pop()
    return NO_VERDICT if found else NOT_JUDGED


def tally(board: dict[str, list[Result]], letter: str) -> Counter[str]:
    """How many of a paper's claims have each standing."""
    return Counter(standing(board[claim]) for claim in CLAIMS if claim[0] == letter)
