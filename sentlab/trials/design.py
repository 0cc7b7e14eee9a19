"""What a trial does, as opposed to how its code is spelt. Evidence answers for as long as this holds.

One JSON file beside an arm's evidence keeps it for all the seeds.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from lib.errors import InputError
from lib.files import write_bytes
from sentlab.cache import code
from sentlab.cache.fingerprint import Digest
from sentlab.core.profiles import NOT_THE_DESIGN
from sentlab.trials.probe_data import TEST_ROWS
from sentlab.trials.traces import COMPUTED, EXACT, Trace, difference

FORMAT = 1


@dataclass
class Design:
    code: str  # a fingerprint of all that the trial reaches. If it is the same, nothing else need be asked
    libraries: dict[str, str] = field(default_factory=dict)  # the versions with which that code was probed
    lacking: list[str] = field(default_factory=list)  # tables that it asked for, and did without
    models: dict[str, dict[str, str]] = field(default_factory=dict)  # each one's revision and content
    rows: Trace = field(default_factory=dict)  # from the rehearsal
    recipe: Trace = field(default_factory=dict)  # resolved, with its defaults and its schedule
    probe: Trace = field(default_factory=dict)  # empty if the trial does not run at a tiny size
    probe_inputs: str = ""  # two probes with the same inputs must agree
    # A probe's few rows can't feel a limit of thousands, so without data these stand in for the rows.
    numbers: list[int] = field(default_factory=list)
    parameters: dict[str, int] = field(default_factory=dict)
    accepted: list[dict[str, str]] = field(default_factory=list)  # the edits that it was carried across

    def other_recipe(self, now: "Design") -> str:
        """A setting that only one side has is new or retired, and the probe shows if that matters."""
        shared = [name for name in self.recipe if name in now.recipe]
        old, new = ({name: side.recipe[name] for name in shared} for side in (self, now))
        return difference(old, new, EXACT)

    def other_rows(self, now: "Design") -> str:
        return difference(self.rows, now.rows, EXACT)

    def other_probe(self, now: "Design") -> str:
        if found := difference(self.probe, now.probe, COMPUTED):
            return f"at a tiny size, {found}"
        return ""

    def other_parameters(self, parameters: Mapping[str, Any]) -> str:
        for name, value in self.parameters.items():
            if parameters.get(name, value) != value and name not in NOT_THE_DESIGN:
                return f"{name} is {parameters[name]}, recorded as {value}"
        return ""

    def other_limits(self, now: "Design") -> str:
        if new := [number for number in now.numbers if number not in self.numbers]:
            return f"it now uses the number {new[0]:,}"
        return ""

    def write(self, path: Path) -> None:
        """A fact on each line, so that a change reads well in a diff."""
        sections = []
        for name, value in ({"format": FORMAT} | asdict(self)).items():
            text = json.dumps(value, ensure_ascii=False)
            if isinstance(value, dict) and value:
                facts = (json.dumps({key: fact}, ensure_ascii=False)[1:-1] for key, fact in value.items())
                text = "{\n  " + ",\n  ".join(facts) + "\n}"
            sections.append(f'"{name}": {text}')
        write_bytes(path, ("{\n" + ",\n".join(sections) + "\n}\n").encode())


def read(path: Path) -> Design | None:
    """None beside evidence of format 1, which has no such file."""
    if not path.exists():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") <= FORMAT:
            return Design(**fields)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"The design {path} is damaged. Restore it, or delete it.") from None
    raise InputError(f"The design {path} was written by a newer sentlab. Upgrade to read it.")


class _Integers(Digest):
    """Walks a trial's function and settings, as far as the notebook's own code and values reach."""

    def __init__(self, versions: bool = False) -> None:
        super().__init__(versions)
        self.found: set[int] = set()

    def add(self, value: Any) -> None:
        if type(value) is int:
            self.found.add(value)
        elif isinstance(value, CodeType):
            self.add([part for part in value.co_consts if isinstance(part, int | tuple | CodeType)])
        elif not isinstance(value, ModuleType | FunctionType | type) or _is_own(value):
            super().add(value)

    def add_body(self, function: FunctionType) -> None:
        self.add(function.__code__)
        super().add_body(function)


def _is_own(value: Any) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return code.owner(home) == code.OWN


def limits(
    function: Callable[..., object], settings: Mapping[str, Any], parameters: Mapping[str, Any]
) -> tuple[list[int], dict[str, int]]:
    """The large whole numbers that a trial uses, and the notebook's parameters that may be among its own."""
    walk = _Integers()
    walk.of(function, dict(settings))
    reached = {
        name: value for name, value in parameters.items() if type(value) is int and value in walk.found
    }
    return sorted(number for number in walk.found if number > TEST_ROWS), reached
