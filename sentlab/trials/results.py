"""An experiment's evidence as scores, arms and curves. Nothing here touches a model or a data set."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from sentlab.evaluation.binary import average_precision, partial_auc
from sentlab.evaluation.intervals import Arm, Estimate, Suite, ThresholdArm
from sentlab.evaluation.similarity import spearman
from sentlab.trials.evidence import CURVE, ITEM, LOSS, SECONDS, VALUE, Evidence

OTHER_DATA = " (other data)"  # follows the name of an arm that read other rows than its neighbours
MEANS = ("accuracy", "error", "MRR", "exact match", "answer F1")  # of one number for each item, with no gold
METRICS: dict[str, Callable[[Any, Any], float] | None] = {
    **dict.fromkeys(MEANS),
    "spearman": spearman,
    "matthews": spearman,  # which it equals between two classes
    "average precision": average_precision,
    "AUC(0.05)": partial_auc,
    "f1": None,
}


class NoEvidence(InputError):
    """A trial whose result is wanted has not been run."""


def arm_of(trials: list[Evidence], name: str) -> Arm:
    """The seeds of one arm, on one set."""
    facts = trials[0].facts

    def outcomes(name: str) -> tuple[list[np.ndarray], pd.DataFrame]:
        parts = [trial.part(ITEM, name) for trial in trials]
        if parts[0].empty:
            raise NoEvidence(f"{facts['arm']} has no set {name!r}. It has: {', '.join(facts['sets'])}.")
        if any(not np.array_equal(part["gold"], parts[0]["gold"], equal_nan=True) for part in parts):
            raise InputError(f"The seeds of {facts['arm']} were scored on different items of {name}.")
        return [part["value"].to_numpy() for part in parts], parts[0]

    runs, items = outcomes(name)
    options: dict[str, Any] = {"trained": facts["seed"] is not None}
    options["groups"] = items["group"] if items["group"].notna().all() else None
    if (metric := facts["sets"][name]["metric"]) == "f1":
        dev_runs, dev = outcomes(name.removesuffix(" dev") + " dev")
        return ThresholdArm(runs, items["gold"], dev_runs, dev["gold"], **options)
    if function := METRICS[metric]:
        return Arm(runs, items["gold"], metric=function, **options)
    return Arm(runs, **options)


def scores_of(trials: Iterable[Evidence]) -> pd.DataFrame:
    """A row for each trial and set. A timing's score is its median, and its set is the rival."""
    rows = []
    for trial in trials:
        who = [trial.facts[key] for key in ("notebook", "experiment", "arm", "seed")]
        for name, about in trial.facts["sets"].items():
            rows.append([*who, name, about["metric"], arm_of([trial], name).score, about["split"]])
        for name in trial.names(SECONDS):
            rows.append([*who, name, SECONDS, trial.part(SECONDS, name)["value"].median(), "timing"])
    columns = ["notebook", "experiment", "arm", "seed", "set", "metric", "score", "split"]
    return pd.DataFrame(rows, columns=columns).astype({"seed": "Int64"})


class Results(Mapping[str, Arm]):
    """`results[arm]` is that arm on its test set, or its mean over several. Subtract two to compare them."""

    def __init__(self, trials: Mapping[str, list[Evidence]]) -> None:
        self.trials = {arm: some for arm, some in trials.items() if some}
        self.guards: list[Callable[[], None]] = []  # each raises once the notebook's parameters have changed
        self._arms: dict[tuple[str, str], Arm] = {}

    def _of(self, arm: str) -> list[Evidence]:
        for guard in self.guards:
            guard()
        if arm not in self:
            others = ", ".join(self) or "none, since its section was left out"
            raise NoEvidence(f"There is no evidence for the arm {arm!r}. There is for: {others}.")
        return self.trials.get(arm) or self.trials[arm + OTHER_DATA]

    def __iter__(self) -> Iterator[str]:
        return iter(self.trials)

    def __len__(self) -> int:
        return len(self.trials)

    def __contains__(self, arm: object) -> bool:
        return arm in self.trials or f"{arm}{OTHER_DATA}" in self.trials

    def __or__(self, other: "Results") -> "Results":
        both = Results(self.trials | other.trials)
        both.guards = self.guards + other.guards
        # Resampling an arm takes seconds, so what has been done is kept.
        both._arms = {key: arm for key, arm in self._arms.items() if key[0] not in other} | other._arms
        return both

    def __getitem__(self, key: str | tuple[str, str]) -> Arm:
        """`results[arm, set]` is that arm on one set."""
        if isinstance(key, tuple):
            trials = self._of(key[0])
            if key not in self._arms:
                self._arms[key] = arm_of(trials, key[1])
            return self._arms[key]
        if not (arms := [self[key, name] for name in self.sets(key)]):
            raise NoEvidence(f"{key} was scored on no test set. Name a set, as in results[arm, set].")
        return arms[0] if len(arms) == 1 else Suite(arms)

    def sets(self, arm: str, split: str = "test") -> list[str]:
        return [name for name, about in self._of(arm)[0].facts["sets"].items() if about["split"] == split]

    def data(self, arm: str) -> dict[str, dict[str, Any]]:
        """What its trials read, by label."""
        return dict(self._of(arm)[0].facts["data"])

    def used(self, name: str) -> bool:
        """Whether any trial read the data set of this name."""
        labels = (label for some in self.trials.values() for trial in some for label in trial.facts["data"])
        return any(label.startswith(f"{name}/") for label in labels)

    def on(self, name: str) -> dict[str, Arm]:
        """Every arm on one set."""
        return {arm: self[arm, name] for arm in self}

    def estimates(self) -> dict[str, Estimate]:
        return {arm: self[arm].estimate() for arm in self}

    def means(self) -> dict[str, float]:
        """Each arm's score, as the mean over its seeds."""
        return {arm: self[arm].score for arm in self}

    @property
    def scores(self) -> pd.DataFrame:
        return scores_of(trial for arm in self for trial in self._of(arm))

    def logs(self, arm: str) -> list[str]:
        """The names that `trial.log` was given."""
        return list(self._of(arm)[0].facts["shapes"])

    def logged(self, arm: str, name: str) -> np.ndarray:
        """What `trial.log` was given, with one more axis in front for the seeds."""
        return np.stack(self.each_logged(arm, name))

    def each_logged(self, arm: str, name: str) -> list[np.ndarray]:
        """The same as a list, for arrays whose size depends on the seed."""
        if name not in (shapes := self._of(arm)[0].facts["shapes"]):
            raise NoEvidence(f"{arm} logged no {name!r}. It logged: {', '.join(shapes)}.")
        return [
            t.part(VALUE, name)["value"].to_numpy().reshape(t.facts["shapes"][name]) for t in self._of(arm)
        ]

    def seconds(self, arm: str) -> pd.DataFrame:
        """What `trial.take_turns` measured: a row for each round, and a column for each rival."""
        tables = [
            pd.DataFrame({name: t.part(SECONDS, name)["value"].to_numpy() for name in t.names(SECONDS)})
            for t in self._of(arm)
        ]
        return pd.concat(tables, ignore_index=True)

    @property
    def curves(self) -> pd.DataFrame:
        """Tidy: arm, seed, kind (loss, or curve for dev scores), name, update and value."""
        tables = [
            trial.rows[trial.rows["kind"].isin([LOSS, CURVE])].assign(arm=arm, seed=trial.facts["seed"])
            for arm in self
            for trial in self._of(arm)
        ]
        table = pd.concat(tables, ignore_index=True).rename(columns={"position": "update"})
        return table[["arm", "seed", "kind", "name", "update", "value"]]
