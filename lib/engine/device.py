"""Where tensors live, and in which precision they are multiplied."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from lib.errors import InputError

_run_seed = 0


def pick_device(name: str | None = None) -> torch.device:
    """The named device, else `SENTLAB_DEVICE`, else the first of CUDA, MPS and CPU."""
    name = name or os.environ.get("SENTLAB_DEVICE")
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [kind for kind, present in available.items() if present]
    if name and name.partition(":")[0] not in usable:
        raise InputError(f"There is no device {name!r} here. Available: {', '.join(usable)}.")
    return torch.device(name or usable[0])


def precision(device: torch.device) -> str:
    """Use "bf16" where the hardware multiplies it natively, else "fp32". `SENTLAB_PRECISION` overrides."""
    if chosen := os.environ.get("SENTLAB_PRECISION"):
        if chosen not in ("bf16", "fp32"):
            raise InputError(f"SENTLAB_PRECISION must be bf16 or fp32, not {chosen!r}.")
        return chosen
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return "bf16" if native else "fp32"


def autocast(device: torch.device, enabled: bool = True) -> torch.autocast:
    """Mixed precision: matrix products in bf16 where that is faster, weights and sums in fp32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and precision(device) == "bf16")


def device_of(model: torch.nn.Module) -> torch.device:
    return next(model.parameters()).device


def run_seed() -> int:
    return _run_seed


def set_run_seed(seed: int) -> None:
    """Like `torch.manual_seed`, for a whole run: every seed that is used from now on gives other numbers."""
    global _run_seed
    _run_seed = seed


def shifted(seed: int) -> int:
    """Far enough apart that no two runs share a seed."""
    return seed + 4_000 * run_seed()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Fix torch's random numbers inside the block, and leave the caller's stream as it was."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(shifted(seed))
        yield


@contextmanager
def evaluating(model: torch.nn.Module) -> Iterator[None]:
    """No dropout and no gradients inside the block."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)
