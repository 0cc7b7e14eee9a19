"""From an effect and its interval to a verdict."""

from dataclasses import dataclass

from sentlab.evaluation.intervals import Estimate

REPRODUCED, CONTRADICTED, INCONCLUSIVE = "reproduced", "contradicted", "inconclusive"
FEWEST_SEEDS = 3
POWER = (1.96 + 0.84) / 1.96  # 80% power, in half-widths of a 95% interval


@dataclass(frozen=True)
class Condition:
    """What a claim needs: this effect lies above a bar. "No worse, within 1 point" has the bar -1."""

    name: str
    effect: Estimate
    above: float = 0.0
    paper: float | None = None  # the same effect, as the paper measured it

    @property
    def too_few_seeds(self) -> bool:
        return self.effect.seeds is not None and self.effect.seeds < FEWEST_SEEDS

    @property
    def detectable(self) -> float:
        """How far above the bar a true effect must lie to be reproduced in four experiments of five."""
        return POWER * (self.effect.high - self.effect.low) / 2

    @property
    def excludes_paper(self) -> bool | None:
        if self.paper is None or self.too_few_seeds:
            return None
        return not self.effect.low <= self.paper <= self.effect.high

    @property
    def verdict(self) -> str:
        if self.too_few_seeds:
            return INCONCLUSIVE
        if self.effect.low > self.above:
            return REPRODUCED
        return CONTRADICTED if self.effect.high < self.above else INCONCLUSIVE


def deciding(conditions: list[Condition]) -> Condition:
    """A claim is as good as its weakest condition."""
    order = [CONTRADICTED, INCONCLUSIVE, REPRODUCED]
    return min(conditions, key=lambda c: (order.index(c.verdict), c.effect.low - c.above))


def verdict_of(conditions: list[Condition], provided: Condition | None = None) -> str:
    """`provided` is what makes the experiment a fair test."""
    fair = not provided or provided.verdict == REPRODUCED
    return deciding(conditions).verdict if fair else INCONCLUSIVE
