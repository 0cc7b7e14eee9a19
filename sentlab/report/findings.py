"""What one run, or several pooled, found on one claim, whatever the format of their records."""

from dataclasses import dataclass
from typing import Any

from sentlab.core.claims import paper_effects
from sentlab.report.pooling import Outcome, pooled
from sentlab.report.runs import Finished
from sentlab.trials.verdicts import FEWEST_SEEDS, INCONCLUSIVE, REPRODUCED, Condition, verdict_of

NO_VERDICT = "no verdict"
# What format 1's records don't say.
UNTRAINED_IN_FORMAT_1 = {"S1", "S2", "S3", "F1", "F2"}
NOT_BLIND_IN_FORMAT_1 = {
    "S5",
    *(f"A{n}" for n in range(1, 10)),
    *(f"L{n}" for n in range(1, 7)),
    *(f"F{n}" for n in (*range(3, 10), 11)),
}
Judged = tuple[Finished, dict[str, Any]]  # a run, and one of its claims


@dataclass
class Finding:
    id: str
    scale: str
    conditions: list[Condition]
    provided: Condition | None
    runs: list[Finished]
    blind: bool
    attempt: int

    @property
    def verdict(self) -> str:
        return verdict_of(self.conditions, self.provided)

    @property
    def seeds(self) -> int | None:
        """The fewest of any trained arm. None if none was trained, or if the records don't say."""
        counts = (condition.effect.seeds for condition in [*self.conditions, self.provided] if condition)
        return min(filter(None, counts), default=None)

    @property
    def standing(self) -> str:
        """The verdict, but "no verdict" where it is inconclusive for want of seeds."""
        too_few = self.seeds is not None and self.seeds < FEWEST_SEEDS
        return NO_VERDICT if too_few and self.verdict == INCONCLUSIVE else self.verdict

    @property
    def fair(self) -> bool:
        return not self.provided or self.provided.verdict == REPRODUCED

    @property
    def earlier(self) -> bool:
        """Was it made with format 1's intervals, which were too narrow for trained arms?"""
        return self.runs[0].record["format"] < 2 and self.id not in UNTRAINED_IN_FORMAT_1


def _condition(outcomes: list[Outcome], paper: float | None = None) -> Condition:
    first = outcomes[0]
    return Condition(first["name"], pooled(outcomes), first["above"], first.get("paper", paper))


def finding(judged: list[Judged]) -> Finding:
    """From runs of one experiment, each with another seed."""
    claims = [claim for _, claim in judged]
    name, first = claims[0]["id"], claims[0]
    outcomes = [list(same) for same in zip(*(claim["conditions"] for claim in claims), strict=True)]
    papers = paper_effects(name, judged[0][0].record["parameters"])
    if len(papers) != len(outcomes):  # a reader's own conditions are not the paper's
        papers = (None,) * len(outcomes)
    return Finding(
        name,
        first["scale"],
        list(map(_condition, outcomes, papers)),
        _condition([claim["provided"] for claim in claims]) if first.get("provided") else None,
        [run for run, _ in judged],
        all(claim.get("blind", name not in NOT_BLIND_IN_FORMAT_1) for claim in claims),
        int(first.get("attempt", 1)),
    )
