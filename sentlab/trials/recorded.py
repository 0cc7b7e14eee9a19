"""The evidence that lies in some runs' folders, arm by arm, and whether it speaks for today's code."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lib.files import write_bytes
from sentlab.cache import models
from sentlab.core import provenance, record
from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data
from sentlab.trials import design, evidence
from sentlab.trials.design import Design
from sentlab.trials.evidence import Evidence
from sentlab.trials.setup import Setup, Today

NO_DESIGN = "an earlier release recorded it, and kept no design to compare with"


@dataclass
class Recorded:
    """The seeds of one arm with one design."""

    folder: Path  # a run's evidence/
    facts: dict[str, Any]  # of its first seed
    files: dict[int | None, Path]  # by seed

    @property
    def design_file(self) -> Path:
        return self.folder / evidence.design_file_of(self.facts)

    @cached_property
    def design(self) -> Design | None:
        return design.read(self.design_file)

    def is_named(self, setup: Setup) -> bool:
        return (self.facts["experiment"], self.facts["arm"]) == (setup.experiment, setup.arm)

    def trial(self, seed: int | None, setup: Setup) -> Evidence:
        found = evidence.read(self.files[seed])
        return Evidence(found.facts | {"experiment": setup.experiment, "arm": setup.arm}, found.rows)

    def copy(self, trial: Evidence, folder: Path) -> None:
        """So that a run's folder is whole, wherever its trials came from."""
        source, target = self.files[trial.facts["seed"]], folder / trial.file
        if not target.exists():
            if source == self.folder / trial.file:
                write_bytes(target, source.read_bytes())
            else:  # it has another name now
                trial.write(folder)
        if self.design and (beside := folder / evidence.design_file_of(trial.facts)) != self.design_file:
            self.design.write(beside)


def find(folders: Iterable[Path], notebook: str) -> list[Recorded]:
    found: dict[Path, Recorded] = {}
    for folder in folders:
        for path in sorted(folder.glob(f"{notebook}/*/*.parquet")):
            facts = evidence.facts_in(path)
            arm = found.setdefault(folder / evidence.design_file_of(facts), Recorded(folder, facts, {}))
            arm.files[facts["seed"]] = path
    return list(found.values())


@dataclass
class Comparison:
    """Holds recorded arms against today's, as closely as this run can."""

    data: Data | None  # the real data, if it is at hand
    hub: bool  # ask the Hub whether its models are the same
    thorough: bool  # it is `sentlab check`, which also asks all that a replay would
    parameters: Mapping[str, Any]

    def __post_init__(self) -> None:
        self.unseen_models: set[str] = set()

    def objection(self, recorded: Recorded, today: Today) -> str:
        """What differs, or an empty text."""
        if (was := recorded.design) is None:
            return NO_DESIGN
        if other := self.other_data(recorded):
            return other
        by_limits = self.thorough or not self.data
        if by_limits and (other := was.other_parameters(self.parameters)):
            return other
        if was.code == today.setup.code and not self._probes_anyway(was):
            return self.other_models(was, today)
        if any(today.setup.stand_ins) or not was.probe:
            return "its code has changed, and it has no probe"
        now = today.with_data if self.data else today.without_data(was.lacking)
        if not now.probe:
            return f"it no longer runs ({today.failure})"
        other = self.other_models(was, today) or was.other_recipe(now) or was.other_probe(now)
        if self.data:
            other = other or was.other_rows(now)
        if by_limits:
            other = was.other_limits(now) or other
        return other

    def _probes_anyway(self, was: Design) -> bool:
        """Though the code is as it was. With data, a check takes nothing on trust."""
        return (
            self.thorough and bool(was.probe) and (bool(self.data) or was.libraries != provenance.versions())
        )

    def other_data(self, recorded: Recorded) -> str:
        if self.data is None:
            return ""
        for label, about in recorded.facts["data"].items():
            try:
                same = self.data.fingerprint(label) == about["fingerprint"]
            except MissingData:
                return f"this source has no {label}"
            if not same:
                return f"the rows of {label} are not the recorded ones"
        return ""

    def other_models(self, was: Design, today: Today) -> str:
        names = {record.label(name): name for name in today.models}
        if names and names.keys() != was.models.keys():
            return f"it uses {', '.join(names)}, recorded with {', '.join(was.models) or 'no model'}"
        for label, about in was.models.items():
            name = names.get(label, label)
            model = self.data.model(name) if self.data else name
            from_hub = bool(about["revision"]) or "/" in label
            if Path(model).is_dir() or (self.hub and from_hub):
                if (same := models.is_as_recorded(model, about)) is None:
                    self.unseen_models.add(label)
                elif not same:
                    return f"the model {label} is not the recorded one"
        return ""
