"""Finds the studies. Each is a folder in sentlab/studies, so that no list and no lower layer names one.

A study may have any of these modules:

claims.py     PAPER, FIRST_NOTEBOOK, CLAIMS, PUBLISHED, EFFECTS and headline()
outlines.py   LESSONS: the sizes and sections of each, which `-p` can set
sets.py       SETS: entries for data that the catalogue lacks
needs.py      models(profile) and splits(profile), for `sentlab fetch`
exercises.py  EXERCISES: for each solution in notebooks/solutions, its inputs and the usual mistakes
protocols.py  PROTOCOLS: its paper's tests of any encoder, for `sentlab evaluate`
page.py       LESSONS, SHOWN and TABLES, for the paper's page of the docs. IDEA, MAIN_TABLE and LINKS, for
              the report: a claim's figure by name, its table by key, and words from its experiment's cell
published.toml  the paper's tables
discussion/   for each lesson, its comments on the reference's results
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType

STUDIES = Path(__file__).parents[1] / "studies"


def parts(name: str) -> dict[str, ModuleType]:
    """The module of this name in every study that has one, by the study's folder."""
    folders = [path.parent.name for path in sorted(STUDIES.glob(f"*/{name}.py"))]
    return {folder: import_module(f"sentlab.studies.{folder}.{name}") for folder in folders}
