"""`Run`, through which a notebook gets its settings, models and trials, and hands in its results."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Image, display
from matplotlib.figure import Figure
from transformers import logging

from lib.engine import processes
from lib.engine.device import set_run_seed
from lib.errors import InputError
from lib.folders.pretrained import locate
from sentlab.cache import offline as stand_ins
from sentlab.cache.fingerprint import fingerprint
from sentlab.cache.stages import Stages, peak_memory_mb
from sentlab.core import guide, provenance, record, reference
from sentlab.core.claims import CLAIMS, paper_effects
from sentlab.core.kinds import one_of, typed
from sentlab.core.profiles import GPU, REFERENCE, SIZES
from sentlab.core.request import Request
from sentlab.core.seed import chosen_seed
from sentlab.data import location
from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data
from sentlab.lesson import claims as verdicts
from sentlab.lesson import discussion, ending, plots, show
from sentlab.lesson.figures import mark_as_trial_run, picture
from sentlab.lesson.history import ran_only_cells_of
from sentlab.lesson.settings import Settings
from sentlab.lesson.stopwatch import Stopwatch
from sentlab.tables.recorded import for_record
from sentlab.tables.table import Table
from sentlab.trials import attempts
from sentlab.trials.experiment import Experiments
from sentlab.trials.results import NoEvidence, Results
from sentlab.trials.trial import Trial
from sentlab.trials.verdicts import Condition


class _NoData(Data):
    def table(self, name: str, *_: Any, **__: Any) -> pd.DataFrame:
        raise NoEvidence(f"A replay reads no data. Read {name} inside a trial, or use the profile laptop.")


class Run:
    keyable = False

    def __init__(self, notebook: str, profile: str | None, data: str | None, offline: bool) -> None:
        """With no `profile`, it is `SENTLAB_PROFILE` or else reference."""
        self.stages = stages = Stages()
        self._stopwatch = Stopwatch(lambda: stages.saved_seconds)
        processes.join()
        plots.use_style()
        show.tidy_warnings()
        if shell := get_ipython():  # for a kernel that began before sentlab was installed, as on Colab
            guide.load_ipython_extension(shell)
        self.notebook, self._request = os.environ.get("SENTLAB_NOTEBOOK", notebook), Request.received()
        self.notes: list[str] = []
        self._shown_in: dict[str, int] = {}  # for each note, the last execution of a cell that showed it
        self._gaps: dict[str, list[str]] = {}  # each experiment's notes on its missing trials
        self.profile = self._choose_profile(
            notebook, profile or os.environ.get("SENTLAB_PROFILE") or REFERENCE
        )
        self.replay, self.offline = self.profile == REFERENCE, typed("offline", offline, "bool")
        where = location.choose(data, self.profile, self.offline)
        self.data = (_NoData if self.replay or self._request.survey else Data)(where)
        set_run_seed(seed := chosen_seed())
        self._settings = Settings(self.profile)
        self.parameters, changes = self._settings.parameters, self._settings.changes
        self.parameters["offline"] = self.offline
        if self.offline and not self.replay:
            changes["offline"] = "true"
        if not self.replay and (self.data.kind == "sample") != (location.usual(self.profile) == "sample"):
            changes["data"] = "sample" if self.data.kind == "sample" else "real"
        if seed:
            self.parameters["seed"] = changes["seed"] = seed
        self.metrics: dict[str, float] = {}
        self.claims: dict[str, dict[str, Any]] = {}
        self._effects: dict[str, dict[str, float]] = {}
        self._models: list[str] = []
        self.real_models = True  # until `model` returns a stand-in
        self._figures: dict[str, bytes] = {}
        self._tables: dict[str, Table] = {}
        self._experiments = Experiments(
            notebook, where, self.offline, self.replay, self._request, self.parameters, self.note
        )
        self._checked = self.replay and not self._request.check and reference.is_as_checked()

    def _choose_profile(self, notebook: str, wanted: str) -> str:
        if one_of(wanted, (*SIZES, REFERENCE), "profile") != REFERENCE:
            return wanted
        if reference.has_evidence(notebook, *self._request.runs.glob("laptop*")):
            self.note(
                "This is a replay. Figures and verdicts are computed from the recorded evidence of a laptop "
                "run on real data. Nothing is trained, and timings are those of that run's machine. The "
                "profile laptop trains the trials again."
            )
            return REFERENCE
        self.note(
            "This lesson has no evidence to replay yet, so it runs under quick: tiny models on a built-in "
            "sample, whose scores say nothing about the paper. The profile laptop gives real results."
        )
        return "quick"

    @property
    def uses_stand_ins(self) -> bool:
        return not self.replay and (self.data.kind == "sample" or self.offline)

    @property
    def is_reference(self) -> bool:
        """Whether the results are the committed reference's own, so that sentences about those hold."""
        if os.environ.get("SENTLAB_REFERENCE") or self._settings.resized:
            return False
        return self._request.record or (self.replay and not self._experiments.own)

    @property
    def _folder(self) -> str:
        if self._request.record:
            return reference.folder().resolve().name
        return reference.beside(self._request.runs, self._settings.folder)

    def settings(self, **table: tuple[Any, ...]) -> SimpleNamespace:
        """Each setting is (the parameter, quick, laptop, paper, perhaps gpu). None follows the profile."""
        if self.profile == GPU and all(len(values) <= len(SIZES) for values in table.values()):
            self.note("This lesson has no sizes of its own for the profile gpu, so it takes laptop's.")
        return self._settings.sizes(table)

    def experiments(self, given: Any, main: list[str], others: list[str]) -> set[str]:
        """The sections to run: "all", "main" or names."""
        names = typed("experiments", given, "list[str]") or [""]
        unrecorded = set[str]()
        if self.replay and names == ["all"]:
            unrecorded = reference.sections_without_evidence(self._experiments.notebook, {*main, *others})
        if unrecorded:
            self.note(f"{reference.LEFT_OUT}: {', '.join(sorted(unrecorded))}.")
        return self._settings.sections(names, main, others, without=unrecorded)

    def trials(
        self,
        name: str,
        function: Callable[..., object],
        arms: Mapping[str, Mapping[str, Any]],
        seeds: int | range | None = None,
        *,
        timed: bool = False,
        train: bool = False,
    ) -> Results:
        """`function(trial, **settings)` for each arm and seed that has no evidence yet.

        `seeds` is their number, or a range of them. With none, nothing is random, and each arm runs once.
        `timed` trials have the machine to themselves. A replay runs no trial, unless `train` allows it to
        run those that the reference lacks.
        """
        folder = self._request.runs / self._folder / "evidence"
        self.notes[:] = earlier = [note for note in self.notes if note not in self._gaps.get(name, [])]
        with self._stopwatch.paused():  # the evidence knows what its trials cost
            trusted = (
                self._checked and not self._settings.resized and ran_only_cells_of(self._experiments.notebook)
            )
            results = self._experiments.run(
                name, function, arms, seeds, folder, timed=timed, train=train, trusted=trusted
            )
        self._gaps[name] = self.notes[len(earlier) :]
        if self.offline and not self.replay:
            self.note("Offline: a tiny random BERT stands in for every pretrained model.")
        return results

    def trial(self, seed: int = 0) -> Trial:
        """A trial to use by hand: to step through its function, or to get a trained model from the cache."""
        return Trial(seed, Data(self._experiments.data), self.offline, self.stages)

    def model(self, name: str) -> str | Path:
        """The model to load: `name` or the data folder's copy of it, or offline a tiny random BERT."""
        self._models.append(label := record.label(name))
        reason = "Offline" if self.offline or self._request.survey else ""
        if not reason and self.replay and not self._settings.resized:  # only Build it and Play will use it
            try:
                locate(self.data.model(name))
            except InputError:
                reason = f"{label} could not be downloaded"
        if not reason:
            return self.data.model(name)
        unharmed = " The experiments' results and verdicts are still real." if self.replay else ""
        self.note(f"{reason}: a tiny random BERT stands in for {label}.{unharmed}")
        self.real_models = False
        return stand_ins.tiny_bert()

    def folder_of(self, name: str) -> Path:
        """The same as a folder, for transformers to open. Its bars and its report on unused heads go off."""
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        return locate(self.model(name))

    def use_file(self, name: str, table: pd.DataFrame) -> None:
        """The data is the reader's own file, whatever the profile."""
        self.data.kind = "file"
        self._settings.changes.pop("data", None)
        self.data.used[name] = {"rows": len(table), "fingerprint": fingerprint(table)[:16]}

    def note(self, text: str) -> None:
        """Say, in the notebook and in the record, that something was substituted or left out."""
        execution = getattr(get_ipython(), "execution_count", 0)
        if text not in self.notes:
            self.notes.append(text)
        if self._shown_in.get(text) != execution:  # a cell that is run again has lost its outputs
            self._shown_in[text] = execution
            show.say(f"> **Note.** {show.literal(text)}")

    def discuss(self, heading: str, when: bool | None = None) -> None:
        """Show the lesson's passage on these results, `when` it holds: by default, for the reference's."""
        holds = self.is_reference if when is None else when
        if holds:
            discussion.show_passage(self._experiments.notebook, heading)

    def has(self, name: str, split: str, config: str | None = None) -> bool:
        """Can this optional set be had? If not, say so and how to get it. A replay has the reference's."""
        if isinstance(self.data, _NoData):
            return reference.has_read(self._experiments.notebook, name)
        used = dict(self.data.used)
        try:
            self.data.table(name, split, config)
        except MissingData as missing:
            self.note(str(missing))
            return False
        finally:
            self.data.used = used
        return True

    def log(self, prefix: str, values: dict[str, float]) -> None:
        self.metrics |= {f"{prefix}/{name}": round(float(value), 4) for name, value in values.items()}

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        if self._request.survey:  # nobody will look, and drawing takes longer than all else
            plt.close(figure)
            return
        if self.uses_stand_ins:
            mark_as_trial_run(figure, self.data.kind == "sample")
        drawn = {kind: picture(figure, kind) for kind in {"png", *self._request.figures}}
        plt.close(figure)
        self._figures |= {f"{name}.{kind}": drawn[kind] for kind in self._request.figures}
        display(Image(drawn["png"], metadata={"alt": caption, "figure": name}))
        show.say(f"*{show.literal(caption)}*")

    def table(self, table: Table, folded: bool = False) -> None:
        """One of the paper's tables. The record keeps it for the report and for `sentlab export`."""
        if self.uses_stand_ins:
            table.notes.append(
                "Our rows are from a trial run with stand-ins: they are no result on any benchmark."
            )
        self._tables[table.key] = self._tables.get(table.key, table).merged(table)
        show.paper_table(table, folded)

    def judge(
        self,
        claim: str,
        scale: str,
        *conditions: Condition,
        provided: Condition | None = None,
        timing: bool = False,
    ) -> None:
        """Compute a claim's verdict. `scale` names the task and size on which it was reached.

        `provided` is the gate: what makes the experiment a fair test. Unless it holds, the claim is
        inconclusive. A `timing` claim's effects depend on the machine.
        """
        given = list(conditions)
        if len(papers := paper_effects(claim, self.parameters)) == len(given):
            given = [
                replace(c, paper=p) if c.paper is None else c for c, p in zip(given, papers, strict=True)
            ]
        outcome = {"id": claim, **verdicts.outcome(given, provided)}
        outcome |= {"scale": scale, "timing": timing}
        self._effects[claim] = {c.name: round(c.effect.value, 4) for c in given}
        earlier: list[attempts.Attempt] = []
        if not self.uses_stand_ins:
            read = {label.partition("/")[0] for label in self._sets()}
            attempt, lesson = attempts.attempt_of(outcome, read), self._experiments.notebook
            if self._request.record and not timing:  # which has no test set to spoil
                attempts.enter(lesson, claim, attempt, self._request.trees)
            own_design = not self._request.record and reference.other_parameters(lesson, self.parameters)
            earlier = attempts.before(lesson, claim, bool(own_design))
            outcome |= {"attempt": len(earlier) + 1, "blind": attempts.is_blind(attempt, earlier)}
            self.claims[claim] = outcome
        verdicts.announce(outcome, given, provided, earlier, earned=not self.uses_stand_ins)

    def _sets(self) -> dict[str, Any]:
        facts = [trial.facts for some in self._experiments.used.values() for trial in some]
        return self.data.used | {label: about for one in facts for label, about in one["data"].items()}

    def _record(self) -> dict[str, Any]:
        trials = [trial for some in self._experiments.used.values() for trial in some]
        facts = [trial.facts for trial in trials]
        source = facts[0]["source"] if self.replay and facts else self.data.kind
        seconds = self._stopwatch.seconds + ending.seconds_of(facts)
        memory = [one["peak_memory_mb"] * one["hardware"]["jobs"] for one in facts]
        return {
            "format": record.FORMAT,
            "notebook": self.notebook,
            "profile": self.profile,
            "replay": self.replay,
            "commit": provenance.commit(),
            "code": provenance.code(),
            "trees": self._request.trees,
            "parameters": record.plain({name: record.label(x) for name, x in self.parameters.items()}),
            "data": {"source": source, "sets": self._sets(), "notes": self.notes},
            "models": list(
                dict.fromkeys([*(name for one in facts for name in one["models"]), *self._models])
            ),
            "versions": provenance.versions(),
            "hardware": facts[0]["hardware"] if facts else provenance.hardware(),
            "seconds": round(seconds, 1),
            "peak_memory_mb": round(max(peak_memory_mb(), self.stages.peak_memory_mb, *memory)),
            "metrics": self.metrics | {f"dev/{name}": round(x, 4) for name, x in self.stages.dev.items()},
            "claims": [self.claims[claim] for claim in CLAIMS if claim in self.claims],
            "effects": self._effects,
            "tables": for_record(self._tables.values()),
            "trials": sorted(trial.file for trial in trials),
            "reused": sum(self._experiments.reused.values()),
        }

    def finish(self) -> None:
        """Write the figures and the record. Until now, an earlier run's are untouched."""
        ending.save(self._record(), self._figures, Path(os.environ.get("SENTLAB_OUT", ".")), self._folder)
