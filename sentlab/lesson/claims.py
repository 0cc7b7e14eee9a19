"""A claim's verdict, as the record keeps it and as the notebook shows it."""

from typing import Any

from sentlab.core.claims import CLAIMS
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


def _number(value: float) -> str:
    return f"{value:,.{0 if abs(value) >= 1_000 else 2}f}"


def _line(condition: Condition) -> str:
    name, effect = show.literal(condition.name), condition.effect
    if condition.too_few_seeds:
        return f"- {name}: {_number(effect.value)}; the claim needs more than {condition.above:,g}."
    line = f"- {name}: {effect}; the claim needs more than {condition.above:,g}."
    if condition.detectable:
        line += f" It could detect a true margin of {_number(condition.detectable)}."
    if condition.paper is not None:
        where = "outside" if condition.excludes_paper else "inside"
        line += f" The paper's {_number(condition.paper)} lies {where} our interval."
    return line


def announce(
    claim: dict[str, Any],
    conditions: list[Condition],
    provided: Condition | None,
    earlier: list[Attempt],
    earned: bool,
) -> None:
    verdict = in_words(claim) if earned else "no verdict (stand-in data or models)"
    text, scale = show.literal(CLAIMS[claim["id"]]), show.literal(claim["scale"])
    lines = [f"**{claim['id']}: {verdict}.** {text}. Tested on: {scale}.", "", *map(_line, conditions)]
    gate = "No gate."
    if provided:
        passed = "passed" if provided.verdict == REPRODUCED else "not passed"
        passed = "not judged, for lack of seeds" if provided.too_few_seeds else passed
        gate = f"Gate {passed}: {show.literal(provided.name)} is {provided.effect}, "
        gate += f"and a fair test needs more than {provided.above:,g}."
    seeds = "Nothing was trained." if claim["seeds"] is None else f"Fewest seeds of an arm: {claim['seeds']}."
    lines.append(f"- {gate} {seeds}")
    if earlier:
        lines.append(f"- {_attempts(claim, earlier)}")
    show.say("\n".join(lines))


def _attempts(claim: dict[str, Any], earlier: list[Attempt]) -> str:
    opening = f"This is attempt {claim['attempt']} at the claim"
    if not claim["blind"]:
        opening += ", and it is not blind: an earlier design was scored on the same data sets"
    results = [
        "attempt {} was {}, at {} [{}, {}] ({})".format(
            number,
            one["verdict"],
            *map(_number, [one["effect"], *one["interval"]]),
            show.literal(one["scale"]),
        )
        for number, one in enumerate(earlier, 1)
    ]
    return f"{opening}. By its own measure, {'; '.join(results)}."
