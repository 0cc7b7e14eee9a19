"""The one training loop.

Batch order, dropout and the learning rate are functions of (seed, update number), so a run that
continues from a checkpoint does exactly what an uninterrupted one would have done.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import Tensor, nn

from lib import launch
from lib.engine import checkpoint as checkpoints
from lib.engine import processes
from lib.engine.checkpoint import History
from lib.engine.device import autocast, device_of, evaluating, run_seed, seeded, set_run_seed, shifted
from lib.engine.frozen import Learned
from lib.engine.progress import progress
from lib.errors import InputError, TrainingDiverged


class Objective(nn.Module):
    """A model with its loss: `forward` takes a list of examples and returns their mean loss."""

    def learning(self, examples: Sequence[Any]) -> AbstractContextManager[None]:
        """A context in which the whole run takes place."""
        return nullcontext()

    def new_weights(self) -> Iterator[nn.Parameter]:
        """Those of the head: they start from random values, on top of a pretrained model."""
        return iter(())


@dataclass(frozen=True)
class Recipe:
    """How to train. The defaults are those of Sentence-BERT's §3.1 and its code."""

    epochs: float = 1
    steps: int | None = None  # a number of updates, instead of epochs
    batch_size: int = 16  # examples per update
    accumulate: int = 1  # passes into which a batch is split, to save memory
    learning_rate: float = 2e-5
    warmup: float = 0.1  # share of the updates; linear decay to zero follows
    weight_decay: float = 0.01
    clip: float = 1.0
    evaluations: int = 1  # dev scores, evenly spaced, the last at the end
    keep_best: bool = True  # end with the weights that scored best on dev
    mixed_precision: bool = True
    seed: int = 0
    head_factor: float = 1.0  # how many times faster a new head learns; a short run leaves it little time
    dropout: bool = True  # whatever dropout the model has; a run of one pass can do without
    embedding_factor: float = 1.0  # how many times faster embeddings learn; most rows are seldom read

    def __post_init__(self) -> None:
        counts = "epochs", "steps", "batch_size", "accumulate", "evaluations"
        for name in (*counts, "learning_rate", "head_factor", "embedding_factor", "clip"):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise InputError(f"{name} must be above 0, not {value}.")

    def total_steps(self, examples: int) -> int:
        return self.steps or math.ceil(self.epochs * math.ceil(examples / self.batch_size))

    def rate_at(self, step: int, total: int) -> float:
        warm = math.ceil(self.warmup * total)
        if step < warm:
            return self.learning_rate * ((step + 1) / warm)
        return self.learning_rate * ((total - step) / (total - warm))


def batches(examples: int, recipe: Recipe) -> Iterator[np.ndarray]:
    """Indices of each update's examples, reshuffled every epoch, for ever."""
    for epoch in count():
        order = np.random.default_rng([shifted(recipe.seed), epoch]).permutation(examples)
        yield from np.split(order, range(recipe.batch_size, examples, recipe.batch_size))


def make_optimizer(model: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    head = set(model.new_weights() if isinstance(model, Objective) and recipe.head_factor != 1 else ())
    factors = {m.weight: recipe.embedding_factor for m in model.modules() if isinstance(m, nn.Embedding)}
    factors |= dict.fromkeys(head, recipe.head_factor)
    groups = []
    for factor in dict.fromkeys((1.0, recipe.head_factor, recipe.embedding_factor)):
        part = [p for p in model.parameters() if p.requires_grad and factors.get(p, 1.0) == factor]
        matrices, biases_and_norms = [p for p in part if p.ndim > 1], [p for p in part if p.ndim <= 1]
        groups.append({"params": matrices, "factor": factor, "weight_decay": recipe.weight_decay})
        groups.append({"params": biases_and_norms, "factor": factor, "weight_decay": 0.0})
    return torch.optim.AdamW(groups, lr=recipe.learning_rate, eps=1e-6, fused=True)


def _backward(
    accelerator: Accelerator, model: nn.Module, examples: Sequence[Any], batch: np.ndarray, recipe: Recipe
) -> float:
    """Add up the gradient of the batch's mean loss, over all processes and `recipe.accumulate` passes."""
    size, total = math.ceil(len(batch) / recipe.accumulate), 0.0
    share = batch[launch.rank() :: launch.count()]
    # A process with no share must still take part, so it takes an example that counts for nothing.
    parts = np.split(share, range(size, len(share), size)) if len(share) else [batch[:1]]
    for part in parts:
        weight = len(part) / len(batch) if len(share) else 0.0
        with nullcontext() if part is parts[-1] else accelerator.no_sync(model):
            with autocast(device_of(model), recipe.mixed_precision):
                loss = model([examples[i] for i in part]) * weight
            if not loss.requires_grad:
                raise InputError("There is nothing to train: every weight that the loss uses is frozen.")
            accelerator.backward(loss * launch.count())  # the processes' gradients will be averaged
        total += loss.item()
    return processes.total(total)


def _updates(
    objective: Objective,
    optimizer: torch.optim.Optimizer,
    examples: Sequence[Any],
    recipe: Recipe,
    steps: range,
    name: str,
    seed_of_run: int,
) -> Iterator[float]:
    """Make each of these updates, and yield its loss. Every process runs this."""
    set_run_seed(seed_of_run)
    accelerator = Accelerator(
        device_placement=False,
        cpu=launch.count() > 1 and device_of(objective).type == "cpu",
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    model, optimizer = accelerator.prepare(objective.train(recipe.dropout), optimizer)
    total = recipe.total_steps(len(examples))
    for step, batch in zip(steps, islice(batches(len(examples), recipe), steps.start, None), strict=False):
        seeds = np.random.SeedSequence([shifted(recipe.seed), step]).generate_state(launch.count())
        torch.manual_seed(int(seeds[launch.rank()]))
        loss = _backward(accelerator, model, examples, batch, recipe)
        norm = float(accelerator.clip_grad_norm_(model.parameters(), recipe.clip))
        if not math.isfinite(loss + norm):
            optimizer.zero_grad()
            raise TrainingDiverged(
                f"{name} stopped at update {step + 1} of {total}: the loss is {loss:.4g} and its "
                f"gradient's norm {norm:.4g}. Check the labels, or lower the learning rate."
            )
        for group in optimizer.param_groups:
            group["lr"] = recipe.rate_at(step, total) * group["factor"]
        optimizer.step()
        optimizer.zero_grad()
        yield loss


def train(
    objective: Objective,
    examples: Sequence[Any],
    recipe: Recipe,
    *,
    dev_score: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
    checkpoint_seconds: float | None = None,
    stop_at: int | None = None,
    name: str = "training",
) -> History:
    """Train `objective` in place. A higher `dev_score()` is better.

    With a `checkpoint` file, an interrupted run continues and a finished one is only loaded.
    It is saved on Ctrl-C, and every `checkpoint_seconds`, or else as often as is cheap.
    `stop_at` pauses after so many updates of the full schedule.
    """
    processes.join()
    if len(examples) == 0:
        raise InputError("There are no training examples.")
    total = recipe.total_steps(len(examples))
    end = total if stop_at is None else min(stop_at, total)
    dev_steps = {math.ceil(total * (i + 1) / recipe.evaluations) for i in range(recipe.evaluations)}

    with objective.learning(examples), seeded(recipe.seed):
        optimizer, learned = make_optimizer(objective, recipe), Learned(objective)
        best: dict[str, Tensor] = {}
        history = History()
        if checkpoint:
            history, best = checkpoints.restore(checkpoint, learned, optimizer)
        start = len(history.losses)
        job = partial(_updates, objective, optimizer, examples, recipe, range(start, end), name, run_seed())
        began, saved = time.perf_counter() - history.seconds, time.perf_counter()
        saving = 0.0  # how long the last checkpoint took

        with (
            progress(name, end, initial=start) as bar,
            checkpoints.interrupt_held(checkpoint is not None) as interrupts,
        ):
            for done, loss in enumerate(processes.together(job) if start < end else (), start + 1):
                history.losses.append(loss)
                bar.set_postfix(loss=loss, refresh=False)
                bar.update()

                if dev_score and done in dev_steps:
                    with evaluating(objective):
                        score = float(dev_score())
                    if recipe.keep_best and all(score > earlier for _, earlier in history.dev):
                        best = {key: x.to("cpu", copy=True) for key, x in learned.state_dict().items()}
                    history.dev.append((done, score))
                if done == total and best:
                    learned.load_state_dict(best)
                    best = {}
                now, stop = time.perf_counter(), bool(interrupts)
                history.seconds = now - began
                wait = checkpoints.interval(saving) if checkpoint_seconds is None else checkpoint_seconds
                if checkpoint and (stop or done == end or now - saved > wait):
                    checkpoints.save(checkpoint, history, learned, optimizer if done < total else None, best)
                    saved = time.perf_counter()
                    saving = saved - now
                if stop:
                    break
    objective.eval()
    return history
