"""Arms × seeds: which trials have evidence that still holds, and what to do about the others."""

import json
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lib.engine.device import shifted
from lib.errors import InputError
from sentlab.core import reference
from sentlab.core.request import Request
from sentlab.data import location
from sentlab.trials import acceptance, evidence, recorded, workers
from sentlab.trials.evidence import Evidence
from sentlab.trials.recorded import NO_DESIGN, Comparison, Recorded
from sentlab.trials.results import OTHER_DATA, NoEvidence, Results
from sentlab.trials.setup import Bench, Setup, Today
from sentlab.trials.task import Task, shown

NOT_RUN = "it has not been run"
UNCOMPARED = (
    "An earlier release recorded this evidence, so it is replayed without being compared with the code. "
    "`sentlab check --accept` brings it up to date."
)


@dataclass
class Standing:
    """An arm, the recorded arms that speak for it, and why some of its trials may have no evidence."""

    today: Today
    answers: list[Recorded]
    why: str = NOT_RUN
    carried: str = ""  # what `check --accept` has shown

    def answer(self, seed: int | None) -> Recorded | None:
        return next((one for one in self.answers if seed in one.files), None)


@dataclass
class Experiments:
    """The experiments of one notebook in one run."""

    notebook: str
    data: str
    offline: bool
    replay: bool
    request: Request
    parameters: Mapping[str, Any]
    note: Callable[[str], None]
    used: dict[str, list[Evidence]] = field(default_factory=dict)  # by experiment
    reused: dict[str, int] = field(default_factory=dict)  # how many of those were there already
    own: set[str] = field(default_factory=set)  # experiments with a trial that is not the reference's

    def __post_init__(self) -> None:
        request, self._bench = self.request, Bench(self.data)
        would_download = bool(request.survey) and self.data == "hub"  # which a dry run must not
        with_data = request.check_rows if self.replay else not would_download
        data = self._bench.data if with_data else None
        hub = request.check or not self.replay
        self._comparison = Comparison(data, hub and not self.offline, request.check, self.parameters)
        self._reference = reference.folder() / "evidence"

    def _folders(self) -> list[Path]:
        """A run that trains continues from its owner's earlier runs, and never from the reference."""
        if self.request.record or self.request.check:
            return [self._reference]
        own = [run / "evidence" for run in sorted(self.request.runs.glob("*")) if not reference.is_at(run)]
        if self.replay:
            return [self._reference, *own]
        return [folder for folder in own if not folder.parent.name.startswith("reference")]

    def _standing(self, setup: Setup, arms: Sequence[str], stored: list[Recorded], trusted: bool) -> Standing:
        standing = Standing(Today(setup, self._bench, self.parameters), [])
        named = [one for one in stored if one.is_named(setup)]
        if trusted:
            current = reference.trials(self.notebook)
            standing.answers = [one for one in named if evidence.file_of(one.facts) in current][:1]
            return standing
        others = [one for one in stored if not one.is_named(setup)]
        candidates = named + [one for one in others if one.design and one.design.code == setup.code]
        designed = any(one.design for one in named)
        for one in candidates or [one for one in others if _renamed(one, setup, arms)]:
            why = self._comparison.objection(one, standing.today)
            if why == NO_DESIGN and not designed and self._replays_uncompared(one, setup):
                why = ""
                self.note(UNCOMPARED)
            if not why:
                standing.answers.append(one)
            elif one.is_named(setup) and standing.why == NOT_RUN:
                standing.why = why
        if self.request.accept and named and not any(one.is_named(setup) for one in standing.answers):
            self._accept(standing, named[0])
        elif self.request.record:
            self._refresh(standing)
        return standing

    def _replays_uncompared(self, one: Recorded, setup: Setup) -> bool:
        """Evidence without a design serves a replay, if its settings and parameters are the same."""
        if not self.replay or self.request.check:
            return False
        settings = {name: shown(value) for name, value in setup.settings.items()}
        same = one.is_named(setup) and json.loads(json.dumps(settings)) == one.facts["settings"]
        return same and not reference.other_parameters(self.notebook, self.parameters)

    def _accept(self, standing: Standing, one: Recorded) -> None:
        try:
            one.design = acceptance.carry(one, standing.today, self._comparison, self.request.accept)
        except acceptance.Refused as refusal:
            standing.why = f"refused, since {refusal}"
        else:
            one.design.write(one.design_file)
            standing.answers, standing.carried = [one], one.design.accepted[-1]["shown"]

    def _refresh(self, standing: Standing) -> None:
        """The rows and the probe have shown that the edits changed nothing, so today's code is entered."""
        for one in standing.answers:
            if (was := one.design) and was.code != standing.today.setup.code:
                now = standing.today.with_data
                one.design = replace(
                    was,
                    code=now.code,
                    libraries=now.libraries,
                    numbers=now.numbers,
                    parameters=now.parameters,
                )
                one.design.write(one.design_file)

    def run(
        self,
        name: str,
        function: Callable[..., object],
        arms: Mapping[str, Mapping[str, Any]],
        seeds: int | range | None,
        folder: Path,
        *,
        timed: bool,
        train: bool,
        trusted: bool,
    ) -> Results:
        """`trusted` says that this is the very code for which the reference was checked."""
        if not arms or not all(isinstance(a, str) and isinstance(s, Mapping) for a, s in arms.items()):
            raise InputError(
                'The arms are a dict from a name to settings, such as {"max": {"pooling": "max"}}.'
            )
        wanted = range(seeds) if isinstance(seeds, int) else seeds
        if wanted is not None and not wanted:
            raise InputError(f"seeds must be at least 1, not {seeds}.")
        stand_ins = (False, False) if self.replay else (location.kind_of(self.data) == "sample", self.offline)
        setups = [Setup(self.notebook, name, arm, function, dict(arms[arm]), stand_ins) for arm in arms]
        stored = recorded.find(self._folders(), self.notebook)
        standings = [self._standing(setup, list(arms), stored, trusted) for setup in setups]
        found: list[Evidence] = []
        gaps: list[tuple[Standing, int | None]] = []
        again: list[tuple[Standing, int | None]] = []
        self.own.discard(name)
        for seed in wanted or [None]:  # so that a run that stops early has every arm
            for standing in standings:
                number = None if seed is None else shifted(seed)
                if not (answer := standing.answer(number)):
                    gaps.append((standing, seed))
                    continue
                found.append(trial := answer.trial(number, standing.today.setup))
                if trial.file in self.request.retrain:
                    again.append((standing, seed))
                elif not self.request.survey:
                    answer.copy(trial, folder)
                if answer.folder != self._reference:
                    self.own.add(name)
        self.reused[name] = len(found)
        self._perform(again, folder, timed)
        if self.request.survey:
            found += self._survey(name, standings, found, gaps)
        elif gaps and self.replay and not train:
            self._explain(name, gaps, found)
        elif gaps:
            self.own.add(name)
            if self.replay:
                print(f"Running {self._cost(gaps)}. If you interrupt it, the cell continues from there.")
            found += self._perform(gaps, folder, timed)
        self.used[name] = found = sorted(found, key=lambda trial: trial.facts["seed"] or 0)
        by_arm = {}
        for setup in setups:
            trials = [trial for trial in found if trial.facts["arm"] == setup.arm]
            by_arm[self._label(setup, trials)] = trials
        return Results(by_arm)

    def _label(self, setup: Setup, trials: list[Evidence]) -> str:
        """An arm of one's own is marked if it read other rows than the reference's arms beside it."""
        if not self.replay or setup.experiment not in self.own or not (like := self._most_like(setup)):
            return setup.arm
        theirs = {label: about for one in like for label, about in one.facts["data"].items()}
        lacked = {label for one in like if one.design for label in one.design.lacking}
        for label, about in (item for trial in trials for item in trial.facts["data"].items()):
            if label in lacked or theirs.get(label, about)["fingerprint"] != about["fingerprint"]:
                self.note(
                    f"The arm {setup.arm} read other rows of {label} than the recorded arms did, so a gap "
                    'may be due to the data. For a fair comparison, set profile = "laptop", which trains all.'
                )
                return setup.arm + OTHER_DATA
        return setup.arm

    def _perform(
        self, trials: list[tuple[Standing, int | None]], folder: Path, timed: bool
    ) -> list[Evidence]:
        if not trials:
            return []
        if self.replay and (self.offline or location.kind_of(self.data) == "sample"):
            raise InputError("A trial that joins the reference's needs real data and models, not stand-ins.")
        tasks = []
        for standing, seed in trials:
            other = next((one for one in standing.answers if one.design), None)
            if other and other.design:
                if self.replay and (
                    why := replace(self._comparison, data=self._bench.data).other_data(other)
                ):
                    raise InputError(
                        f"More seeds can't join those of {standing.today.setup.arm}, since {why}. "
                        'Set profile = "laptop" to train them all on your data.'
                    )
                design, joins = other.design, other.facts["design"]
            else:
                design, joins = standing.today.with_data, ""
            setup = standing.today.setup
            tasks.append(Task(setup, design, seed, self.data, folder.resolve(), joins, self.request.trees))
        return workers.perform(tasks, 1 if timed else self.request.jobs)

    def _most_like(self, setup: Setup) -> list[Recorded]:
        """The reference's arms that say best what this one would cost."""
        published = recorded.find([self._reference], self.notebook)
        same = [one for one in published if one.facts["experiment"] == setup.experiment]
        namesakes = [one for one in published if one.facts["arm"] == setup.arm]
        return [one for one in same if one.is_named(setup)] or same or namesakes

    def _cost(self, gaps: list[tuple[Standing, int | None]]) -> str:
        like = {one.today.setup.arm: self._most_like(one.today.setup) for one, _ in gaps}
        count = "1 trial" if len(gaps) == 1 else f"{len(gaps)} trials"
        if not (seconds := sum(_typical(like[one.today.setup.arm], "seconds") or 0 for one, _ in gaps)):
            return f"{count}, of a cost that is not known yet"
        return f"{count}, about {max(1, round(seconds / 60))} min of one core going by the recorded ones"

    def _explain(self, name: str, gaps: list[tuple[Standing, int | None]], found: list[Evidence]) -> None:
        changes = reference.other_parameters(self.notebook, self.parameters)
        reasons = {}
        for standing, _ in gaps:
            arm = standing.today.setup.arm
            if have := sum(trial.facts["arm"] == arm for trial in found):
                asked = have + sum(one is standing for one, _ in gaps)
                reasons[arm] = f"only {have} of the {asked} seeds are recorded, and are shown"
            elif changes and standing.why != NOT_RUN:
                was = reference.record_of(self.notebook)["parameters"]
                reasons[arm] = ", ".join(
                    f"{x} is {self.parameters[x]}, recorded as {was[x]}" for x in changes
                )
            else:
                reasons[arm] = standing.why
        groups = {why: [arm for arm in reasons if reasons[arm] == why] for why in reasons.values()}
        arms = "; ".join(f"{', '.join(names)} ({why})" for why, names in groups.items())
        how = 'To train on real data, set profile = "laptop".'
        if not changes:
            how += " To train only these, add train=True to run.trials."
        text = f"No evidence in {name} for: {arms}. That is {self._cost(gaps)}. {how}"
        if not found:
            raise NoEvidence(text)
        self.note(text)

    def _survey(
        self,
        name: str,
        standings: list[Standing],
        found: list[Evidence],
        gaps: list[tuple[Standing, int | None]],
    ) -> list[Evidence]:
        """Lists every arm. The reference fills the gaps, only so that the notebook reaches its end."""
        fillers = []
        for standing in standings:
            setup = standing.today.setup
            done = sum(trial.facts["arm"] == setup.arm for trial in found)
            missing = sum(one is standing for one, _ in gaps)
            like = self._most_like(setup) if missing else []
            if like and not done:
                fillers += [like[0].trial(seed, setup) for seed in like[0].files]
            line = {
                "experiment": name,
                "arm": setup.arm,
                "done": done,
                "missing": missing,
                "why": standing.why,
            }
            line |= {"carried": standing.carried, "seconds": _typical(like, "seconds")}
            line |= {"unseen_models": sorted(self._comparison.unseen_models)}
            with Path(self.request.survey).open("a", encoding="utf-8") as file:
                print(json.dumps(line), file=file)
        return fillers


def _renamed(one: Recorded, setup: Setup, arms: Sequence[str]) -> bool:
    """Might it be this arm under another name? Two arms of one experiment never answer for each other."""
    if one.facts["experiment"] == setup.experiment:
        return one.facts["arm"] not in arms
    return bool(one.facts["arm"] == setup.arm)


def _typical(arms: list[Recorded], key: str) -> float | None:
    return statistics.fmean(one.facts[key] for one in arms) if arms else None
