"""Every import path that has been released, and where its names live now.

This table is all that points from `lib` up to `sentlab`. Nothing is imported until an old path is used.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

KEPT = ("lib", "lib.launch", "lib.sbert")  # these still exist, and ask `moved_from` for what they lost
HOMES = {  # where several have a name, the last one's counts
    "lib": "sentlab",
    "lib.cli": "sentlab.cli.own_files sentlab.cli.main",
    "lib.course": "",
    "lib.course.conversion": "sentlab.data.models sentlab.studies.funnel.conversion",
    "lib.course.exercises": "sentlab.lesson.exercises",
    "lib.course.exercises.augsbert": "sentlab.studies.augsbert.exercises",
    "lib.course.exercises.funnel": "sentlab.studies.funnel.exercises",
    "lib.course.exercises.laser": "sentlab.studies.laser.exercises",
    "lib.course.exercises.marking": "sentlab.lesson.marking",
    "lib.course.exercises.sbert": "sentlab.studies.sbert.exercises",
    "lib.course.exercises.workbench": "sentlab.studies.your_pairs.exercises",
    "lib.course.fetch": "sentlab.runner.fetch",
    "lib.course.funnel_plots": "sentlab.studies.funnel.plots",
    "lib.course.init": "sentlab.runner.init",
    "lib.course.kernel": "sentlab.runner.kernel",
    "lib.course.laser_lab": "sentlab.studies.laser.lab",
    "lib.course.laser_plots": "sentlab.studies.laser.plots",
    "lib.course.markdown": "sentlab.report.markdown",
    "lib.course.needs": "sentlab.studies.needs",
    "lib.course.offline": "sentlab.lesson.offline",
    "lib.course.parameters": "sentlab.runner.parameters",
    "lib.course.plots": "sentlab.studies.sbert.plots sentlab.lesson.plots",
    "lib.course.record": "sentlab.runner.record",
    "lib.course.run": "sentlab.lesson.run",
    "lib.course.runner": "sentlab.runner.jobs",
    "lib.course.show": "sentlab.lesson.show",
    "lib.course.silver_plots": "sentlab.studies.augsbert.plots",
    "lib.course.timing": "sentlab.lesson.timing",
    "lib.data": "",
    "lib.data.benchmarks": "sentlab.studies.laser.benchmarks",
    "lib.data.bitext": "sentlab.readers.bitext",
    "lib.data.catalogue": "sentlab.data.catalogue",
    "lib.data.cells": "sentlab.readers.cells",
    "lib.data.delimited": "sentlab.readers.delimited",
    "lib.data.formats": "sentlab.readers.formats",
    "lib.data.grammar": "sentlab.data.grammar",
    "lib.data.labels": "sentlab.readers.labels",
    "lib.data.languages": "sentlab.data.languages",
    "lib.data.lines": "sentlab.readers.lines",
    "lib.data.location": "sentlab.data.location",
    "lib.data.pairs": "sentlab.readers.pairs",
    "lib.data.parallel": "sentlab.data.parallel",
    "lib.data.phrasebook": "sentlab.data.phrasebook",
    "lib.data.prose": "sentlab.studies.funnel.prose",
    "lib.data.publishers": "sentlab.data.publishers",
    "lib.data.sample": "sentlab.data.sample",
    "lib.data.sections": "sentlab.studies.sbert.sections",
    "lib.data.source": "sentlab.data.source",
    "lib.data.splits": "sentlab.data.splits",
    "lib.data.tables": "sentlab.readers.tables",
    "lib.data.tasks": "sentlab.studies.augsbert.tasks",
    "lib.data.texts": "sentlab.readers.texts",
    "lib.engine.cache": "sentlab.trials.cache",
    "lib.engine.fingerprint": "sentlab.trials.fingerprint",
    "lib.engine.folder": "lib.folders.manifest",
    "lib.engine.int8": "lib.engine.fast.int8",
    "lib.engine.linear": "lib.engine.fast.linear",
    "lib.engine.pretrained": "lib.folders.pretrained",
    "lib.engine.vocabulary": "lib.engine.fast.vocabulary",
    "lib.evaluation": "",
    "lib.evaluation.answers": "sentlab.evaluation.answers",
    "lib.evaluation.binary": "sentlab.evaluation.binary",
    "lib.evaluation.bitext": "sentlab.evaluation.bitext",
    "lib.evaluation.intervals": "sentlab.trials.intervals",
    "lib.evaluation.probes": "sentlab.evaluation.probes",
    "lib.evaluation.retrieval": "sentlab.evaluation.retrieval",
    "lib.evaluation.similarity": "sentlab.evaluation.similarity",
    "lib.evaluation.transfer": "sentlab.evaluation.transfer",
    "lib.evaluation.verdicts": "sentlab.trials.verdicts",
    "lib.funnel.folder": "lib.folders.writers lib.folders.funnel",
    "lib.funnel.order": "sentlab.studies.funnel.order",
    "lib.laser.folder": "lib.folders.writers lib.folders.laser",
    "lib.launch": "sentlab.runner.helpers",
    "lib.report": "",
    "lib.report.cells": "sentlab.report.cells",
    "lib.report.headlines": "sentlab.report.headlines",
    "lib.report.runs": "sentlab.report.runs",
    "lib.report.scoreboard": "sentlab.report.scoreboard",
    "lib.report.site": "sentlab.report.site",
    "lib.sbert": "lib.folders.sbert",
    "lib.sbert.folder": "lib.folders.writers lib.folders.sbert",
    "lib.workbench": "sentlab.workbench",
    "lib.workbench.audit": "sentlab.workbench.audit",
    "lib.workbench.contest": "sentlab.workbench.contest",
    "lib.workbench.improve": "sentlab.workbench.improve",
    "lib.workbench.judging": "sentlab.workbench.judging",
    "lib.workbench.mine": "sentlab.workbench.mine",
    "lib.workbench.output": "sentlab.workbench.output",
    "lib.workbench.ranking": "sentlab.workbench.ranking",
    "lib.workbench.results": "sentlab.workbench.results",
    "lib.workbench.split": "sentlab.workbench.split",
    "lib.workbench.streaming": "sentlab.workbench.streaming",
    "lib.workbench.vectors": "sentlab.workbench.vectors",
    "lib.course.claims": "sentlab.studies.sbert.claims sentlab.studies.augsbert.claims "
    "sentlab.studies.laser.claims sentlab.studies.funnel.claims sentlab.studies.registry",
}
RETIRED: dict[str, dict[str, Any]] = {  # constants that nothing current needs, with their released values
    "lib.course.needs": {
        "SPLITS": {
            "stsb": "train validation test",
            **dict.fromkeys(("sts12", "sts13", "sts14", "sts15", "sts16", "sts17", "sickr"), "test"),
            **dict.fromkeys(("all_nli", "quora", "medical_questions", "askubuntu"), "train"),
            "sprint": "validation",
            "stsb_multi_mt": "train dev",
            "glue_pairs": "train validation test",
            **dict.fromkeys(("glue_single", "wikitext", "squad", "xnli", "sib200"), "train validation"),
            **dict.fromkeys(("wikipedia_sections", "ag_news", "imdb", "race"), "train test"),
        }
    },
    "lib.report.headlines": {"PAGES": {"S": "sbert", "A": "augsbert", "L": "laser", "F": "funnel"}},
}


def moved_from(module: str) -> Callable[[str], Any]:
    """A `__getattr__` for one of the `KEPT` modules."""

    def find(name: str) -> Any:
        for home in [] if name.startswith("_") else reversed(HOMES[module].split()):
            if not isinstance(found := getattr(import_module(home), name, sys), ModuleType):
                return found
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _OldPaths(MetaPathFinder, Loader):
    """Asked first: in an upgraded checkout, a leftover __pycache__ would pass for the old package."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in HOMES)
        return ModuleSpec(name, self, is_package=is_package) if name in HOMES and name not in KEPT else None

    def exec_module(self, module: ModuleType) -> None:
        homes = [import_module(home) for home in HOMES[module.__name__].split()]
        for name, value in RETIRED.get(module.__name__, {}).items():
            vars(homes[-1]).setdefault(name, value)
        if len(homes) == 1 and not hasattr(module, "__path__"):
            sys.modules[module.__name__] = homes[0]  # the very module, so that setting a name works too
            return
        for home in homes:
            vars(module).update({name: value for name, value in vars(home).items() if name[0] != "_"})

    def get_code(self, name: str) -> CodeType:
        """For `python -m`."""
        home = HOMES[name].split()[-1]
        return compile(f"import runpy; runpy.run_module({home!r}, run_name='__main__')", name, "exec")


sys.meta_path.insert(0, _OldPaths())
