"""The claims of all the papers, gathered from their studies."""

from typing import Any

from sentlab.core.plugins import parts

STUDIES = dict(sorted(parts("claims").items(), key=lambda item: item[1].FIRST_NOTEBOOK))
CLAIMS = {claim: text for study in STUDIES.values() for claim, text in study.CLAIMS.items()}
PUBLISHED = {claim: text for study in STUDIES.values() for claim, text in study.PUBLISHED.items()}
# The paper's own effect for each of a claim's conditions, in their order. None where it gives no figure.
EFFECTS = {claim: sizes for study in STUDIES.values() for claim, sizes in study.EFFECTS.items()}
PAPERS = {next(iter(study.CLAIMS))[0]: study.PAPER for study in STUDIES.values()}  # by their claims' letter


def paper_effects(claim: str, parameters: dict[str, Any]) -> tuple[float | None, ...]:
    """The paper's own effects: those on the run's task, where it has them."""
    for study in STUDIES.values():
        if claim in (on_task := getattr(study, "EFFECTS_BY_TASK", {}).get(str(parameters.get("task")), {})):
            return tuple(on_task[claim])
    return EFFECTS.get(claim, ())
