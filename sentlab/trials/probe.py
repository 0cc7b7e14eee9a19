"""Two cheap runs of a trial, which show what it does without paying for it.

A probe passes through every stage at a tiny size: a few rows, a small random BERT, four updates. It needs
no data or network, and gives the same numbers on every processor, within rounding.
A rehearsal runs on the real data at full size, but computes no model and trains nothing. It shows the rows.
"""

import os
import string
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import torch
import xxhash
from torch.utils.flop_counter import FlopCounterMode
from transformers import BertConfig, BertModel, BertTokenizer

from lib.engine.checkpoint import History
from lib.engine.device import run_seed, set_run_seed
from lib.engine.frozen import Frozen
from lib.engine.model import TextModel
from lib.engine.progress import quiet, silence
from lib.engine.training import Objective, Recipe, train
from lib.errors import InputError
from sentlab.cache.fingerprint import fingerprint
from sentlab.cache.stages import Stages
from sentlab.trials import evidence
from sentlab.trials.probe_data import Rereading
from sentlab.trials.traces import Trace, summary, trace_of
from sentlab.trials.trial import Trial

T = TypeVar("T")
EDITION = 1  # raise it when an edit here moves the numbers, so that `check --accept` expects them to move
NOMINAL_EXAMPLES = 10_000  # a schedule is written down for so many, since a probe's few would hide its shape
# Of the tiny model's weights, by the first part of their name that fits. With the usual small ones, all
# texts get nearly one vector, so that a real change hides in the rounding, and rounding swaps ranks.
SCALES = {
    "word_embeddings": 1.0,
    "embeddings.weight": 0.3,
    "LayerNorm": 0.01,
    "bias": 0.01,
    "query": 0.3,
    "key": 0.3,
    "attention": 0.15,
    "pooler": 0.5,
    "dense": 0.1,
}


@cache
def _tiny_model() -> tempfile.TemporaryDirectory[str]:
    """Its weights come from NumPy's frozen generator, so they are the same everywhere."""
    folder, letters = tempfile.TemporaryDirectory(prefix="sentlab-"), string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    pieces += [f"{mark}{a}{b}" for mark in ("", "##") for a in letters[:26] for b in letters[:26]]
    with torch.random.fork_rng([]):
        config = BertConfig(
            vocab_size=len(pieces), hidden_size=16, num_attention_heads=2, intermediate_size=16
        )
        model = BertModel(config)
    rng = np.random.RandomState(0)
    for name, weight in sorted(model.state_dict().items()):
        scale = next(scale for part, scale in SCALES.items() if part in name)
        weight.copy_(torch.from_numpy(rng.normal("LayerNorm.weight" in name, scale, tuple(weight.shape))))
    with quiet():
        model.save_pretrained(folder.name)
    vocabulary = {piece: i for i, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder.name)
    return folder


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


class _Cheap(Trial):
    """What the two runs share."""

    def __init__(self, data: Rereading, stages: Stages) -> None:
        data.used, data.lacking = {}, set()
        super().__init__(0, data, stages=stages)
        self._source = data
        self.trace: Trace = {}
        self.sizes: list[tuple[Any, Any]] = []  # each full one, with the tiny one that took its place

    def model(self, name: str) -> Path:
        super().model(name)
        return Path(_tiny_model().name)

    def size(self, full: T, tiny: T) -> T:
        self.sizes.append((full, tiny))
        return tiny

    def freeze(self, encoder: T, layers: int, mixed_precision: bool = False) -> T:
        model: Any = encoder
        model.freeze(Frozen(model.backbone, layers, mixed_precision))  # its states are not worth storing
        return encoder

    def array(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> np.ndarray:
        return np.asarray(function(*args, **kwargs))

    def run(self, function: Callable[..., object], settings: Mapping[str, Any]) -> None:
        with _same_everywhere():
            self.perform(function, settings)
        for name in self.sets:
            items = self.parts[evidence.ITEM, name]
            self.trace[f"the number of items in {name}"] = str(len(items))
            self.trace |= trace_of(f"the labels of {name}", items[["gold", "group"]].dropna(axis=1))
        tables = [full for full, _ in self.sizes if not isinstance(full, int | float)]
        self.trace |= trace_of("the rows that trial.size was given", tables)


class Probe(_Cheap):
    def __init__(self, data: Rereading, stages: Stages) -> None:
        super().__init__(data, stages)
        self.recipe: Trace = {}
        self.inputs = ""  # a digest of its rows and its tiny sizes

    def train(
        self,
        objective: Objective,
        examples: Sequence[Any],
        recipe: Recipe,
        dev_score: Callable[[], float] | None = None,
        name: str = "training",
    ) -> History:
        """Two updates of warm-up and two of decay. The real recipe is written down."""
        total = recipe.total_steps(NOMINAL_EXAMPLES)
        dropouts = [module for module in objective.modules() if isinstance(module, torch.nn.Dropout)]
        self.recipe |= {f"{key} in the recipe of {name}": str(x) for key, x in asdict(recipe).items()}
        self.recipe.pop(f"seed in the recipe of {name}")  # the trial's own takes its place
        self.recipe[f"the schedule of {name}"] = summary([recipe.rate_at(i, total) for i in range(total)])
        self.recipe[f"the dropout rates in {name}"] = str(sorted({module.p for module in dropouts}))
        for module in dropouts:
            if type(module) is torch.nn.Dropout:  # unlike ours, its random numbers depend on torch's build
                module.p = 0
        self.trace |= trace_of(f"the examples of {name}", examples)
        if dev_score:
            objective.eval()
            with suppress(InputError):  # so few dev rows may all have one label
                self.trace[f"the dev score of {name}"] = summary([dev_score()])
        before = torch.nn.utils.parameters_to_vector(objective.parameters()).detach()
        brief = replace(recipe, steps=4, warmup=0.5, batch_size=min(recipe.batch_size, 6), seed=self.seed)
        history = train(objective, examples, brief)
        moved = torch.nn.utils.parameters_to_vector(objective.parameters()).detach() - before
        self.trace[f"the losses of {name}"] = summary(history.losses)
        self.trace[f"how far the weights move in {name}"] = summary([moved.double().norm()])
        return history

    def take_turns(self, rivals: Mapping[str, Callable[[], object]], rounds: int) -> None:
        """Arithmetic stands in for seconds."""
        self.recipe["the number of rounds"] = str(rounds)
        for name, work in rivals.items():
            with FlopCounterMode(display=False) as counter:
                work()
            self._keep(evidence.SECONDS, name, counter.get_total_flops())

    def run(self, function: Callable[..., object], settings: Mapping[str, Any]) -> None:
        super().run(function, settings)
        for (kind, name), part in self.parts.items():
            noun = {evidence.ITEM: "the outcomes on", evidence.SECONDS: "the arithmetic of"}
            self.trace[f"{noun.get(kind, 'the logged')} {name}"] = summary(part["value"])
        self.recipe |= {
            f"the metric of {name}": "{metric}, {split}".format(**x) for name, x in self.sets.items()
        }
        sizes = {(float(full), float(tiny)) for full, tiny in self.sizes if isinstance(full, int | float)}
        read = [about["fingerprint"] for about in self.data.used.values()]
        self.inputs = fingerprint(EDITION, sorted(read), sorted(tiny for _, tiny in sizes))[:16]
        self.recipe["the sizes"] = ", ".join(f"{full:g}" for full, _ in sorted(sizes, key=lambda x: x[::-1]))


class Rehearsal(_Cheap):
    def train(
        self,
        objective: Objective,
        examples: Sequence[Any],
        recipe: Recipe,
        dev_score: Callable[[], float] | None = None,
        name: str = "training",
    ) -> History:
        self.trace |= trace_of(f"the examples of {name}", examples)
        objective.eval()
        if dev_score:
            dev_score()  # for the texts that it encodes
        return History()

    def take_turns(self, rivals: Mapping[str, Callable[[], object]], rounds: int) -> None:
        for name, work in rivals.items():
            work()
            self._keep(evidence.SECONDS, name, 0)

    def run(self, function: Callable[..., object], settings: Mapping[str, Any]) -> None:
        encoded: set[str] = set()

        def infer(model: TextModel, texts: Sequence[Any], mixed_precision: bool = False) -> np.ndarray:
            """Random numbers that depend on the text alone."""
            encoded.update(names := [repr(text) for text in texts])
            hashes = np.array([xxhash.xxh3_64_intdigest(name.encode()) for name in names], np.uint64)
            mixers = np.random.RandomState(0).randint(2**62, size=model.dimension, dtype=np.uint64) * 2 + 1
            return ((hashes[:, None] * mixers >> 40) / 2**23 - 1).astype(np.float32)

        with patch.object(TextModel, "infer", infer):
            super().run(function, settings)
        self.lacking, self.used = set(self._source.lacking), dict(self._source.used)
        self.trace |= trace_of("what is encoded", sorted(encoded))
