"""Rivals that take turns, and where the time of one of them goes."""

import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

from sentlab.evaluation import timing

Work = Callable[[], object]
Row = dict[str, Any]
ROOT = Path(__file__).resolve().parents[1]
OURS = "sentlab"
GPU_TARGET = 1.3
BERT = "google-bert/bert-base-uncased"
KINDS = {  # by a part of an operator's name; the first match counts
    "attention and softmax": ("attention", "softmax", "bmm"),
    "matrix products": ("mm", "linear"),
    "LSTM kernels": ("rnn", "lstm"),
    "GELU": ("gelu",),
    "LayerNorm": ("layer_norm",),
    "dropout's random numbers": ("bernoulli",),
    "optimiser": ("adam", "foreach", "vector_norm"),
    "choosing neighbours": ("topk", "amax"),
    "sums, products and copies": ("aten::",),
}


def commit_of(tree: Path) -> str | None:
    """With "-dirty" after it if tracked files have changed. None if `tree` is not under git."""
    if not (tree / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.check_output(command, cwd=tree, text=True).strip()


def matrix_weights(*modules: torch.nn.Module) -> float:
    return sum(weight.numel() for module in modules for weight in module.parameters() if weight.ndim == 2)


def timed(work: Work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def take_turns(rivals: Mapping[str, Work], rounds: int) -> dict[str, list[float]]:
    """As the record keeps them. Comparing the rivals' outputs has warmed them up."""
    seconds = timing.take_turns(rivals, rounds, warm_up=0).round(3)
    return {name: seconds[name].tolist() for name in rivals}


def fastest(settings: Mapping[str, Work]) -> str:
    """The peer's best setting, from one trial of each after a warm-up."""
    next(iter(settings.values()))()
    return min(settings, key=lambda name: timed(settings[name]))


def require(difference: float, tolerance: float, what: str) -> float:
    if not difference <= tolerance:
        raise SystemExit(f"{what} differ by {difference}, so their times can't be compared.")
    return float(difference)


def profile(work: Work) -> dict[str, float]:
    """Percent of the wall time in each kind of torch's operators."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as trace:
        whole = timed(work)
    spent: Counter[str] = Counter()
    for event in trace.key_averages():
        kinds = (kind for kind, parts in KINDS.items() if any(part in event.key.lower() for part in parts))
        if "::" in event.key and "autograd::" not in event.key and (kind := next(kinds, None)):
            spent[kind] += round(event.self_cpu_time_total)
    spent["Python and tokenising"] = max(0, round(whole * 1e6) - spent.total())
    return {kind: round(100 * part / spent.total(), 1) for kind, part in spent.most_common()}


def row(seconds: Mapping[str, list[float]], items: int, unit: str, target: float, **facts: Any) -> Row:
    """Our rate against the fastest peer's."""
    rates = {name: items / statistics.median(taken) for name, taken in seconds.items()}
    peer = max((name for name in rates if name != OURS), key=rates.__getitem__)
    return {
        "items": items,
        "unit": unit,
        "seconds": seconds,
        "rate": rates[OURS],
        "peer": peer,
        "peer_rate": rates[peer],
        "ratio": rates[OURS] / rates[peer],
        "target": target,
        **facts,
    }
