"""From an effect and its interval to a verdict."""

from dataclasses import dataclass

from sentlab.trials.intervals import Estimate

REPRODUCED, CONTRADICTED, INCONCLUSIVE = "reproduced", "contradicted", "inconclusive"


@dataclass(frozen=True)
class Condition:
    """What a claim needs: this effect lies above a bar. "No worse, within 1 point" has the bar -1."""

    name: str
    effect: Estimate
    above: float = 0.0

    @property
    def verdict(self) -> str:
        if self.effect.low > self.above:
            return REPRODUCED
        return CONTRADICTED if self.effect.high < self.above else INCONCLUSIVE


def deciding(conditions: list[Condition]) -> Condition:
    """A claim is as good as its weakest condition."""
    order = [CONTRADICTED, INCONCLUSIVE, REPRODUCED]
    return min(conditions, key=lambda c: (order.index(c.verdict), c.effect.low - c.above))


def verdict_of(conditions: list[Condition], provided: Condition | None = None) -> str:
    """`provided` is what makes the experiment a fair test."""
    return deciding(conditions).verdict if not provided or provided.verdict == REPRODUCED else INCONCLUSIVE
