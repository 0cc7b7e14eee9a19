"""From a command line to the notebooks to run, each with its profile and its typed parameters."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.core import reference
from sentlab.core.kinds import kind_of, one_of, typed
from sentlab.core.notebooks import find, lessons, read_cells
from sentlab.core.outline import outline_of
from sentlab.core.profiles import REFERENCE
from sentlab.data import location
from sentlab.runner.parameters import Parameter, declared

NO_EVIDENCE = "It has no evidence to replay, so it runs under quick: tiny models on a built-in sample."


@dataclass
class Job:
    notebook: Path
    profile: str
    parameters: dict[str, Any]
    data: str
    seed: int | None = None
    environment: dict[str, str] = field(default_factory=dict)
    deadline: float = math.inf  # by time.monotonic
    remark: str = ""

    @property
    def folder(self) -> Path:
        """Where the kernel works: beside a reader's notebook, as in JupyterLab, but never inside sentlab."""
        ours = self.notebook.resolve() in map(Path.resolve, lessons().values())
        return Path.cwd() if ours else self.notebook.parent.resolve()


def plan(
    names: list[str],
    profile: str,
    given: dict[str, Any],
    data: str | None,
    offline: bool,
    seed: int | None = None,
    out: Path = Path(),
) -> list[Job]:
    """Everything that can be refused without starting a kernel is refused here."""
    notebooks = {path: parameters_of(path) for path in map(find, names or list(lessons()))}
    if len({path.stem for path in notebooks}) < len(notebooks):
        raise InputError(
            "Two of these notebooks have the same name, so one's results would replace the other's."
        )
    for name in given:
        if name in ("profile", "data", "offline"):
            raise InputError(f"Set {name} with --{name}, not as a parameter.")
        one_of(name, dict.fromkeys(known for cell in notebooks.values() for known in cell), "parameter")
    planned, own_runs = [], list(out.glob("papermill_runs/laptop*"))
    for path, cell in notebooks.items():
        chosen, remark = profile, ""
        if profile == REFERENCE and not reference.has_evidence(_lesson_of(path), *own_runs):
            chosen, remark = "quick", NO_EVIDENCE
        values = given | {"profile": chosen, "offline": offline}
        values = {name: typed(name, value, cell[name].kind) for name, value in values.items() if name in cell}
        planned.append(Job(path, chosen, values, location.choose(data, chosen, offline), seed, remark=remark))
    return planned


def _lesson_of(notebook: Path) -> str:
    """The name that it gives its run, so that a lesson's copy finds the lesson's evidence and sizes."""
    code = "\n".join(cell["source"] for cell in read_cells(notebook) if cell["kind"] == "code")
    named = re.search(r"""\b(?:Run|study\.start)\(\s*["']([^"']+)""", code)
    return named[1] if named else notebook.stem


def parameters_of(notebook: Path) -> dict[str, Parameter]:
    """Those of its parameters cells, and the sizes that its study declares."""
    outline = outline_of(_lesson_of(notebook))
    sizes = outline.sizes.items() if outline else []
    return {name: Parameter(f"{kind_of(x.laptop)} | None", None) for name, x in sizes} | declared(notebook)
