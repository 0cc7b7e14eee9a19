"""The layout of the figure of our effects beside the papers'. Only effects of one unit share an axis."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sentlab.report import wording
from sentlab.report.findings import Finding
from sentlab.trials.verdicts import Condition

MARGIN = 5  # per cent of the width, for the outer marks and labels
LETTER = 2.4  # per cent of a phone's width, which keeps the labels of ticks apart


@dataclass
class Axis:
    title: str
    stretch: Callable[[float], float]
    low: float
    high: float
    candidates: list[float]  # for ticks, the most wanted first

    def at(self, value: float) -> float:
        """In per cent of the width."""
        low, high = self.stretch(self.low), self.stretch(self.high)
        share = (self.stretch(value) - low) / (high - low) if high > low else 0.5
        return round(MARGIN + (100 - 2 * MARGIN) * share, 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        ticks: list[tuple[float, str]] = []
        for value in self.candidates:
            label = f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:g}"
            apart = (abs(self.at(value) - x) >= LETTER * (len(label + other) / 2 + 1) for x, other in ticks)
            if self.low <= value <= self.high and all(apart):
                ticks.append((self.at(value), label.replace("-", "−")))
        return sorted(ticks)


def axis(unit: str, conditions: list[Condition]) -> Axis:
    marks = [(c.effect.low, c.effect.value, c.effect.high, c.above, c.paper) for c in conditions]
    values = [value for mark in marks for value in mark if value is not None]
    low, high = min(values), max(values)
    steps = [first * 10.0**power for first in (1, 3) for power in range(6)]
    if unit == wording.RATIO:
        # A pooled interval may reach below zero, which is drawn at the axis's left end.
        least = min((value for value in values if value > 0), default=1)
        ticks = [*steps, 0.1, 0.3, 1.5, 2]
        return Axis("Ratios, on a logarithmic axis", lambda x: math.log(max(x, least)), least, high, ticks)
    if unit == wording.POINTS:
        signed = [sign * step for step in steps for sign in (1, -1)]
        return Axis(
            "Points of the task's score, on an axis stretched near 0", math.asinh, low, high, [0, *signed]
        )
    step = 10.0 ** math.floor(math.log10(high - low or 1))
    ticks = [(math.floor(low / step) + n) * step for n in range(12)]
    return Axis(f"In another unit: {unit}", float, low, high, ticks)


def panels(findings: Iterable[Finding]) -> list[tuple[Axis, list[tuple[Finding, Condition]]]]:
    """A panel for each unit, with a row for each condition."""
    rows = defaultdict(list)
    for found in findings:
        for condition in found.conditions:
            rows[wording.unit(found.id, condition)].append((found, condition))
    units = sorted(rows, key=lambda unit: (unit != wording.POINTS, unit != wording.RATIO))
    return [(axis(unit, [condition for _, condition in rows[unit]]), rows[unit]) for unit in units]
