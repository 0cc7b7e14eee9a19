"""A trial at a tiny size: a few numbers that move if the code computes something else, and only then.

It takes a second, needs no network, and gives the same numbers on every processor, within rounding.
"""

import os
import string
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers import BertConfig, BertModel, BertTokenizer

from lib.engine.checkpoint import History
from lib.engine.device import run_seed, set_run_seed
from lib.engine.progress import silence
from lib.engine.training import Objective, Recipe, train
from lib.folders.pretrained import quiet
from sentlab.data import sample
from sentlab.data.catalogue import CATALOGUE, LABEL_COLUMNS
from sentlab.data.source import Data
from sentlab.trials import evidence
from sentlab.trials.cache import Stages
from sentlab.trials.trial import Trial

T = TypeVar("T")
Probe = dict[str, list[float]]
ROWS, UPDATES = 12, 3


class _TinyData(Data):
    """The sample's first rows, on the published scale, so that they pass through the real reading code."""

    def __init__(self) -> None:
        super().__init__("sample")
        self.kind = "probe"

    def _load(self, name: str, config: str, split: str) -> tuple[pd.DataFrame, str]:
        table, (low, high) = sample.table(name, config, split).head(ROWS), CATALOGUE[name].scale or (0, 1)
        return table.assign(**{c: low + (high - low) * table[c] for c in table if c in LABEL_COLUMNS}), ""


@cache
def _tiny_model() -> tempfile.TemporaryDirectory[str]:
    """Its weights come from NumPy's frozen generator, and are large enough for every layer to matter."""
    folder, letters = tempfile.TemporaryDirectory(prefix="sentlab-"), string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    with torch.random.fork_rng([]):
        model = BertModel(BertConfig(vocab_size=len(pieces), hidden_size=24, intermediate_size=24))
    rng = np.random.RandomState(0)
    for name, weight in sorted(model.state_dict().items()):
        scale = 1.0 if "embeddings.weight" in name else 0.1
        weight.copy_(torch.from_numpy(rng.normal("LayerNorm.weight" in name, scale, tuple(weight.shape))))
    with quiet():
        model.save_pretrained(folder.name)
    vocabulary = {piece: i for i, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder.name)
    return folder


class _TinyTrial(Trial):
    def model(self, name: str) -> Path:
        self.models += [name] * (name not in self.models)
        return Path(_tiny_model().name)

    def size(self, full: T, tiny: T) -> T:
        if isinstance(full, int | float):
            self._keep(evidence.VALUE, f"size {len(self._parts)}", full)
        return tiny

    def array(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> np.ndarray:
        return np.asarray(function(*args, **kwargs))

    def train(
        self,
        objective: Objective,
        examples: Sequence[Any],
        recipe: Recipe,
        dev_score: Callable[[], float] | None = None,
        name: str = "training",
    ) -> History:
        """Dropout is noted and switched off, since its random numbers differ between builds of torch."""
        dropouts = [module for module in objective.modules() if isinstance(module, torch.nn.Dropout)]
        total = recipe.total_steps(len(examples))
        rates = [recipe.rate_at(total * part // 20, total) / recipe.learning_rate for part in range(20)]
        settings = total, recipe.batch_size, recipe.clip, recipe.weight_decay, sum(d.p for d in dropouts)
        for index, setting in enumerate([*settings, rates]):
            self._keep(evidence.VALUE, f"{name}: setting {index}", setting)
        for dropout in dropouts:
            dropout.p = 0
        before = torch.nn.utils.parameters_to_vector(objective.parameters()).detach()
        history = train(objective, examples, replace(recipe, steps=UPDATES, epochs=1, seed=self.seed))
        moved = torch.nn.utils.parameters_to_vector(objective.parameters()).detach() - before
        self._keep(evidence.VALUE, f"{name}: distance moved", float(moved.double().norm()))
        self._keep(evidence.LOSS, name, history.losses)
        return history

    def take_turns(self, rivals: Mapping[str, Callable[[], object]], rounds: int) -> None:
        """Arithmetic stands in for seconds."""
        for name, work in rivals.items():
            with FlopCounterMode(display=False) as counter:
                work()
            self._keep(evidence.SECONDS, name, counter.get_total_flops())


@contextmanager
def _same_everywhere() -> Iterator[None]:
    seed = run_seed()
    plain = {"SENTLAB_DEVICE": "cpu", "SENTLAB_PRECISION": "fp32", "WORLD_SIZE": "1"}
    try:
        set_run_seed(0)
        no_one_dnn = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
        with patch.dict(os.environ, plain), no_one_dnn, silence(), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        set_run_seed(seed)


def _summary(values: np.ndarray) -> list[float]:
    by_place = values @ np.cos(np.arange(len(values))) / len(values) if len(values) else 0
    numbers = [len(values), *([values.mean(), values.std(), by_place, *values[:3]] if len(values) else [])]
    return [float(f"{number:.7g}") for number in numbers]


def probe(function: Callable[..., object], settings: Mapping[str, Any]) -> Probe:
    with tempfile.TemporaryDirectory(prefix="sentlab-") as scratch, _same_everywhere():
        trial = _TinyTrial(0, _TinyData(), stages=Stages(Path(scratch, "stages")))
        rows = trial.perform(function, settings)
    found: Probe = {f"model {name}": [] for name in trial.models if not Path(name).is_dir()}
    found |= {f"data {label}": [] for label in trial.data.used}
    for (kind, name), part in rows.groupby(["kind", "name"], sort=False):
        for column in ("value", "gold", "group"):
            if part[column].notna().all():
                found[f"{kind} {name}" + f", {column}" * (column != "value")] = _summary(part[column].values)
    return found


def difference(old: Probe, new: Probe) -> str:
    """The first thing that differs by more than rounding, or an empty text."""
    for name in old | new:
        if name not in old or name not in new or len(old[name]) != len(new[name]):
            return name
        scale = max(map(abs, old[name][1:]), default=0)
        if not np.allclose(old[name], new[name], rtol=0, atol=2e-4 * scale + 1e-7):
            return name
    return ""
