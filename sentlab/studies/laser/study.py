"""All that lessons 05 and 06 use of their study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sentlab.data import parallel
from sentlab.lesson.form import LessonRun
from sentlab.studies.laser import (
    ablations,
    alignment,
    benchmarks,
    claims,
    diagrams,
    mining,
    scoring,
    space,
    tables,
    uses,
)
from sentlab.studies.laser.designs import Designs, at_hand
from sentlab.studies.laser.encoders import Encoders
from sentlab.studies.laser.handover import to_library
from sentlab.studies.laser.outlines import LESSONS
from sentlab.studies.laser.small_world import SmallWorld
from sentlab.studies.laser.translator import Translator, centred
from sentlab.studies.ready_made import score_ready_made

__all__ = [
    "Designs",
    "Encoders",
    "SmallWorld",
    "Translator",
    "alignment",
    "benchmarks",
    "centred",
    "diagrams",
    "mining",
    "score_ready_made",
    "scoring",
    "space",
    "tables",
    "to_library",
    "uses",
]

JUDGES = alignment.JUDGES | ablations.JUDGES | uses.JUDGES | mining.JUDGES


def _fit_languages(run: LessonRun, variables: Mapping[str, Any]) -> None:
    """Unless they are named, they are the usual ones. A reader's folder that lacks any gives its own."""
    there = parallel.languages_in(Path(run.size.corpus).expanduser()) if run.size.corpus else None
    for name, instead in (("languages", there), ("more_languages", [])):
        if variables.get(name) is None:
            usual = getattr(run.size, name)
            if there is None:
                chosen = at_hand(run, usual)
            else:
                chosen = [x for x in usual if x in there] if set(usual) <= {*there, "sw"} else instead or []
            run.parameters[name] = vars(run.size)[name] = chosen


def start(lesson: str, variables: Mapping[str, Any]) -> LessonRun:
    run = LessonRun(lesson, variables, LESSONS[lesson], JUDGES)
    _fit_languages(run, variables)
    run.say_what_was_found(claims.FOUND[lesson])
    return run
