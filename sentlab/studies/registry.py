"""Finds the studies. Each is a folder beside this file, with any of these modules:

claims.py     PAPER, FIRST_NOTEBOOK, CLAIMS, PUBLISHED, EFFECTS and headline()
sets.py       SETS: entries for data that the catalogue lacks
needs.py      models(profile) and splits(profile), for `sentlab fetch`
exercises.py  CHECKS, by the name of each exercise's function
tables.py     LESSONS and TABLES, for the paper's page of the docs
"""

from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from sentlab import studies
from sentlab.data.catalogue import CATALOGUE


def parts(name: str) -> dict[str, ModuleType]:
    """The module of this name in every study that has one, by the study's folder."""
    folders = [found.name for found in iter_modules(studies.__path__) if found.ispkg]
    paths = {folder: f"{studies.__name__}.{folder}.{name}" for folder in folders}
    return {folder: import_module(path) for folder, path in paths.items() if find_spec(path)}


STUDIES = dict(sorted(parts("claims").items(), key=lambda item: item[1].FIRST_NOTEBOOK))
CLAIMS = {claim: text for study in STUDIES.values() for claim, text in study.CLAIMS.items()}
PUBLISHED = {claim: text for study in STUDIES.values() for claim, text in study.PUBLISHED.items()}
# The paper's own effect for each of a claim's conditions, in their order. None where it gives no figure.
EFFECTS = {claim: sizes for study in STUDIES.values() for claim, sizes in study.EFFECTS.items()}
PAPERS = {next(iter(study.CLAIMS))[0]: study.PAPER for study in STUDIES.values()}  # by their claims' letter
CATALOGUE.update({name: entry for part in parts("sets").values() for name, entry in part.SETS.items()})


def paper_effects(claim: str, parameters: dict[str, Any]) -> tuple[float | None, ...]:
    """The paper's own effects: those on the run's task, where it has them."""
    for study in STUDIES.values():
        if claim in (on_task := getattr(study, "EFFECTS_BY_TASK", {}).get(str(parameters.get("task")), {})):
            return tuple(on_task[claim])
    return EFFECTS.get(claim, ())
