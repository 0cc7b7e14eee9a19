"""Figures and verdicts in words, alike in the report and in the docs."""

from sentlab.core.claims import STUDIES
from sentlab.evaluation.intervals import rounded
from sentlab.report.findings import NO_VERDICT, Finding
from sentlab.trials.verdicts import Condition

POINTS, RATIO = "points", "ratio"
UNITS = {claim: unit for study in STUDIES.values() for claim, unit in getattr(study, "UNITS", {}).items()}


def unit(claim: str, condition: Condition) -> str:
    return RATIO if "÷" in condition.name else UNITS.get(claim, POINTS)


def number(value: float) -> str:
    return rounded(value).replace("-", "−")


def _times(condition: Condition) -> str:
    return "×" if "÷" in condition.name else ""


def ours(condition: Condition) -> str:
    return number(condition.effect.value) + _times(condition)


def interval(condition: Condition) -> str:
    low, high = condition.effect.low, condition.effect.high
    return f"[{number(low)}, {number(high)}]" if low != high else ""


def theirs(condition: Condition) -> str:
    return "no figure" if condition.paper is None else number(condition.paper) + _times(condition)


def bar(condition: Condition) -> str:
    return f"{condition.above:,g}".replace("-", "−")


def detects(condition: Condition) -> str:
    """The smallest true effect that would be reproduced four times in five. Exact figures have none."""
    if condition.too_few_seeds or not condition.detectable:
        return ""
    margin = number(condition.detectable)
    return f"{margin} above the bar" if condition.above else margin


def seeds(found: Finding) -> str:
    if found.seeds:
        return "1 seed" if found.seeds == 1 else f"{found.seeds} seeds"
    return "seeds not recorded" if found.earlier else "nothing trained"


def verdict(found: Finding) -> str:
    return f"{NO_VERDICT}: {seeds(found)}" if found.standing == NO_VERDICT else found.standing
