"""One run of one notebook: its settings, data, cached stages, figures, verdicts and record."""

import io
import os
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, display
from matplotlib.figure import Figure

from lib.engine import processes
from lib.engine.device import set_run_seed
from lib.errors import InputError, MissingData
from lib.files import write_bytes, write_json
from sentlab.data import location
from sentlab.data.source import Data
from sentlab.lesson import offline as stand_ins
from sentlab.lesson import plots, show
from sentlab.runner import record
from sentlab.runner.parameters import PROFILES, folder_name, kind_of, one_of, typed
from sentlab.runner.seed import chosen_seed
from sentlab.studies.registry import CLAIMS
from sentlab.trials.cache import Stages, peak_memory_mb
from sentlab.trials.fingerprint import fingerprint
from sentlab.trials.verdicts import Condition, deciding, verdict_of


class Run:
    def __init__(self, notebook: str, profile: str, data: str | None, offline: bool) -> None:
        self._began = time.perf_counter()
        processes.join()
        self.notebook = os.environ.get("SENTLAB_NOTEBOOK", notebook)
        self.profile = one_of(profile, PROFILES, "profile")
        self.offline = typed("offline", offline, "bool")
        self.data = Data(location.choose(data, profile, self.offline))
        set_run_seed(seed := chosen_seed())
        self.stages = Stages()
        self.parameters: dict[str, Any] = {"offline": self.offline}
        self.metrics: dict[str, float] = {}
        self.claims: dict[str, dict[str, Any]] = {}
        self.rehearsed: dict[str, dict[str, float]] = {}
        self.notes: list[str] = []
        self._figures: dict[str, bytes] = {}
        self._changes: dict[str, Any] = {"offline": "true"} if self.offline else {}
        if (self.data.kind == "sample") != (location.usual(profile) == "sample"):
            self._changes["data"] = "sample" if self.data.kind == "sample" else "real"
        if seed:
            self.parameters["seed"] = self._changes["seed"] = seed
        plots.use_style()
        show.tidy_warnings()

    def settings(self, **table: tuple[Any, Any, Any, Any]) -> SimpleNamespace:
        """Each setting is (the parameter, quick, laptop, paper). None follows the profile."""
        chosen = {}
        for name, (given, *per_profile) in table.items():
            usual = per_profile[PROFILES.index(self.profile)]
            value = chosen[name] = usual if given is None else typed(name, given, kind_of(usual))
            least = 0 if 0 in per_profile else 1  # where a profile says 0, it means "all"
            if kind_of(value) == "int" and value < least:
                raise InputError(f"{name} must be at least {least}, not {value}.")
            if value != usual:
                self._changes[name] = value
        self.parameters |= chosen
        return SimpleNamespace(**chosen)

    def experiments(self, given: Any, main: list[str], others: list[str]) -> set[str]:
        """The sections to run: "all", "main" or names."""
        groups = {"all": main + others, "main": main} | {name: [name] for name in main + others}
        names = typed("experiments", given, "list[str]") or [""]
        chosen = {section for name in names for section in groups[one_of(name, groups, "experiment")]}
        self.parameters["experiments"] = [name for name in groups["all"] if name in chosen]
        if chosen != set(groups["all"]):
            self._changes["experiments"] = ["main"] if chosen == set(main) else self.parameters["experiments"]
        return chosen

    def model(self, name: str) -> str | Path:
        """The model to load: `name` or the data folder's copy of it, or offline a tiny random BERT."""
        if not self.offline:
            return self.data.model(name)
        self.note(f"Offline: a tiny random BERT stands in for {_label(name)}.")
        return stand_ins.tiny_bert()

    def use_file(self, name: str, table: pd.DataFrame) -> None:
        """The data is the reader's own file, whatever the profile."""
        self.data.kind = "file"
        self.data.used[name] = {"rows": len(table), "fingerprint": fingerprint(table)[:16]}

    def note(self, text: str) -> None:
        """Say, in the notebook and in the record, that something was substituted or left out."""
        if text not in self.notes:
            self.notes.append(text)
            show.say(f"> **Note.** {show.literal(text)}")

    def has(self, name: str, split: str, config: str | None = None) -> bool:
        """Can this optional set be had? If not, say so and how to get it."""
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
        if self.data.kind == "sample" or self.offline:  # on the picture itself, which travels alone
            stand_in = "random models" if self.data.kind != "sample" else "the built-in sample"
            warning = f"Trial run with {stand_in}: not a result on any benchmark."
            figure.text(0.5, 1.01, warning, ha="center", va="bottom", color=plots.RED)
        png = io.BytesIO()
        figure.savefig(png, format="png", bbox_inches="tight", metadata={"Software": None})
        plt.close(figure)
        self._figures[name] = png.getvalue()
        display(Image(png.getvalue(), alt=caption))
        show.say(f"*{show.literal(caption)}*")

    def judge(
        self, claim: str, scale: str, *conditions: Condition, provided: Condition | None = None
    ) -> None:
        """Compute a claim's verdict. `scale` names the task and size on which it was reached.

        `provided` is what makes the experiment a fair test. Unless it holds, the claim is inconclusive.
        """
        outcome: dict[str, Any] = _outcome(deciding(list(conditions))) | {
            "verdict": verdict_of(list(conditions), provided),
            "scale": scale,
            "conditions": list(map(_named, conditions)),
        }
        lines = [_line(condition, "the claim") for condition in conditions]
        if provided:
            outcome["provided"] = _named(provided)
            lines.append(_line(provided, "a fair test"))
        self.rehearsed[claim] = {c.name: round(c.effect.value, 4) for c in conditions}
        verdict = "no verdict (stand-in data or models)"
        if self.data.kind != "sample" and not self.offline:
            self.claims[claim], verdict = {"id": claim, **outcome}, outcome["verdict"]
        summary = f"**{claim}: {verdict}.** {show.literal(CLAIMS[claim])}. Tested on: {show.literal(scale)}."
        show.say("\n".join([summary, "", *lines]))

    def finish(self) -> None:
        """Write the figures and the record. Until now, an earlier run's files are untouched."""
        out, folder = Path(os.environ.get("SENTLAB_OUT", ".")), folder_name(self.profile, self._changes)
        for name, png in self._figures.items():
            write_bytes(out / "figures" / folder / f"{self.notebook}-{name}.png", png)
        claims = [self.claims[claim] for claim in CLAIMS if claim in self.claims]
        result: dict[str, Any] = {
            "format": record.FORMAT,
            "notebook": self.notebook,
            "profile": self.profile,
            "parameters": {name: _label(value) for name, value in self.parameters.items()},
            "data": {"source": self.data.kind, "sets": self.data.used, "notes": self.notes},
            "versions": record.versions(),
            "hardware": record.hardware(),
            "seconds": round(time.perf_counter() - self._began + self.stages.saved_seconds, 1),
            "peak_memory_mb": round(max(peak_memory_mb(), self.stages.peak_memory_mb)),
            "metrics": self.metrics,
            "claims": claims,
            "effects": self.rehearsed,
        }
        write_json(out / "papermill_runs" / folder / f"{self.notebook}.json", result)
        if claims:
            show.table(
                pd.DataFrame({c["id"]: {"claim": CLAIMS[c["id"]], "verdict": c["verdict"]} for c in claims}).T
            )
        show.folded(pd.DataFrame(self.data.used).T, f"The data that this run used (source: {self.data.kind})")
        show.say(
            f"With an empty cache it takes {result['seconds'] / 60:.1f} minutes "
            f"and {result['peak_memory_mb']:,} MB on this machine."
        )


def _outcome(condition: Condition) -> dict[str, Any]:
    effect = condition.effect
    interval = [round(effect.low, 4), round(effect.high, 4)]
    return {
        "verdict": condition.verdict,
        "effect": round(effect.value, 4),
        "interval": interval,
        "above": condition.above,
        "seed_error": round(effect.seed_error, 4),
    }


def _named(condition: Condition) -> dict[str, Any]:
    return {"name": condition.name, **_outcome(condition)}


def _line(condition: Condition, who: str) -> str:
    return f"- {show.literal(condition.name)}: {condition.effect}; {who} needs more than {condition.above:,g}"


def _label(value: Any) -> Any:
    """A model folder goes by its name, not by its path."""
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
