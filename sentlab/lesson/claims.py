"""A claim's verdict, as the record keeps it and as the notebook shows it."""

from typing import Any

from sentlab.core.claims import CLAIMS
from sentlab.evaluation.intervals import rounded
from sentlab.lesson import show
from sentlab.trials.attempts import Attempt
from sentlab.trials.verdicts import FEWEST_SEEDS, REPRODUCED, Condition, deciding, verdict_of


def _figures(condition: Condition) -> dict[str, Any]:
    effect = condition.effect
    return {
        "verdict": condition.verdict,
        "effect": round(effect.value, 4),
        "interval": [round(effect.low, 4), round(effect.high, 4)],
        "item_interval": [round(end, 4) for end in effect.items or (effect.low, effect.high)],
        "above": condition.above,
        "seed_error": round(effect.seed_error, 4),
        "seeds": effect.seeds,
        "detectable": round(condition.detectable, 4),
        "paper": condition.paper,
        "excludes_paper": condition.excludes_paper,
    }


def outcome(conditions: list[Condition], provided: Condition | None) -> dict[str, Any]:
    gate = [provided] if provided else []
    seeds = [c.effect.seeds for c in conditions + gate if c.effect.seeds is not None]
    found = _figures(deciding(conditions)) | {
        "verdict": verdict_of(conditions, provided),
        "seeds": min(seeds, default=None),
        "conditions": [{"name": c.name, **_figures(c)} for c in conditions],
    }
    return found | ({"provided": {"name": provided.name, **_figures(provided)}} if provided else {})


def in_words(claim: dict[str, Any]) -> str:
    seeds = claim["seeds"]
    if seeds is not None and seeds < FEWEST_SEEDS:
        count = "1 seed" if seeds == 1 else f"{seeds} seeds"
        return f"no verdict ({count}, and a trained arm needs {FEWEST_SEEDS})"
    return str(claim["verdict"])


def _result(condition: Condition) -> str:
    ours = rounded(condition.effect.value) if condition.too_few_seeds else condition.effect
    theirs = "" if condition.paper is None else f", and the paper's is {rounded(condition.paper)}"
    return f"- {show.literal(condition.name)} is **{ours}**{theirs}."


def _bar(condition: Condition) -> str:
    line = f"{condition.name}: the claim needs the whole 95% interval above {condition.above:,g}."
    if condition.detectable and not condition.too_few_seeds:
        line += f" A true margin of {rounded(condition.detectable)} would be found four times in five."
    if condition.excludes_paper is not None:
        line += (
            f" The paper's figure lies {'outside' if condition.excludes_paper else 'inside'} our interval."
        )
    return line


def _gate(gate: Condition) -> str:
    passed = "passed" if gate.verdict == REPRODUCED else "not passed"
    if gate.too_few_seeds:
        passed = "not judged, for lack of seeds"
    return f"Gate {passed}: {gate.name} is {gate.effect}, and a fair test needs more than {gate.above:,g}."


def _attempt(number: int, attempt: Attempt) -> str:
    figures = "{} [{}, {}]".format(*map(rounded, [attempt["effect"], *attempt["interval"]]))
    return f"Attempt {number} was {attempt['verdict']}, at {figures}"


def announce(
    claim: dict[str, Any],
    conditions: list[Condition],
    provided: Condition | None,
    earlier: list[Attempt],
    earned: bool,
) -> None:
    """The verdict and its figures. How it was reached is folded away, except for a gate that decides it."""
    verdict = in_words(claim) if earned else "no verdict (stand-in data or models)"
    text, scale = show.literal(CLAIMS[claim["id"]]), show.literal(claim["scale"])
    lines = [f"**{claim['id']}: {verdict}.** {text}. Tested on: {scale}.", "", *map(_result, conditions)]
    details = list(map(_bar, conditions))
    if provided and provided.verdict != REPRODUCED:
        lines.append(f"- {show.literal(_gate(provided))}")
    elif provided:
        details.append(_gate(provided))
    seeds = claim["seeds"]
    details.append("Nothing was trained." if seeds is None else f"The fewest seeds of an arm are {seeds}.")
    if earlier:
        past = [_attempt(number, one) for number, one in enumerate(earlier, 1)]
        blind = "" if claim["blind"] else ", on data sets that we had scored before"
        lines.append(f"- This is attempt {claim['attempt']}{blind}. {show.literal('. '.join(past))}.")
        details += [
            f"Attempt {number} was tested on: {one['scale']}." for number, one in enumerate(earlier, 1)
        ]
    show.say("\n".join(lines))
    show.folded(details, "How this was judged")
