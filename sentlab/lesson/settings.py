"""A run's parameters as resolved for its profile, and which of them differ from that profile's own."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from lib.errors import InputError
from sentlab.core.kinds import kind_of, one_of, typed
from sentlab.core.profiles import folder_name, for_profile


class Settings:
    def __init__(self, profile: str) -> None:
        self.profile = profile
        self.parameters: dict[str, Any] = {}
        self.changes: dict[str, Any] = {}

    @property
    def folder(self) -> str:
        return folder_name(self.profile, self.changes)

    @property
    def resized(self) -> bool:
        """Whether anything but the choice of sections differs from the profile."""
        return bool(set(self.changes) - {"experiments"})

    def sizes(self, table: Mapping[str, tuple[Any, ...]]) -> SimpleNamespace:
        chosen = {}
        for name, (given, *per_profile) in table.items():
            usual = for_profile(per_profile, self.profile)
            value = chosen[name] = usual if given is None else typed(name, given, kind_of(usual))
            least = 0 if 0 in per_profile else 1  # where a profile says 0, it means "all"
            if kind_of(value) == "int" and value < least:
                raise InputError(f"{name} must be at least {least}, not {value}.")
            self.changes.pop(name, None)  # of an earlier run of this cell
            if value != usual:
                self.changes[name] = value
        self.parameters |= chosen
        return SimpleNamespace(**chosen)

    def sections(self, names: list[str], main: list[str], others: list[str], without: set[str]) -> set[str]:
        groups = {"all": main + others, "main": main} | {name: [name] for name in main + others}
        chosen = {section for name in names for section in groups[one_of(name, groups, "experiment")]}
        chosen -= without
        self.parameters["experiments"] = [name for name in groups["all"] if name in chosen]
        self.changes.pop("experiments", None)
        if chosen != set(groups["all"]) and names != ["all"]:
            self.changes["experiments"] = ["main"] if chosen == set(main) else self.parameters["experiments"]
        return chosen
