"""Where tensors live, and in which precision they are multiplied."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import torch

from lib.errors import InputError

_run_seed = 0


def _cuda_fault(index: int) -> str:
    """Why this torch can't drive a GPU that is there, or an empty text."""
    if index >= torch.cuda.device_count():  # which sees a card even through a driver that is too old
        return ""
    advice = "install a build that suits it, from https://pytorch.org/get-started/locally/"
    try:
        card = torch.cuda.get_device_capability(index)
    except RuntimeError as error:
        return f"torch can't start CUDA ({str(error).partition('. ')[0]}). Update the driver, or {advice}"
    builds = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    # Machine code runs within its own generation, and PTX ("compute") on all later ones too.
    if not builds or any(
        (int(major), int(minor)) <= card and (kind == "compute" or int(major) == card[0])
        for kind, major, minor in builds
    ):
        return ""
    name = torch.cuda.get_device_name(index)
    return (
        f"torch has no kernels for the {name} (compute capability {card[0]}.{card[1]}). To use it, {advice}"
    )


@cache
def _say_once(text: str) -> None:
    os.write(2, f"sentlab: {text}\n".encode())  # a warning would stay inside a headless notebook


def pick_device(name: str | None = None) -> torch.device:
    """The named device, else `SENTLAB_DEVICE`, else the first of CUDA, MPS and CPU that works."""
    name = name or os.environ.get("SENTLAB_DEVICE")
    wanted, _, number = (name or "cuda").partition(":")
    index = int(number) if number.isdecimal() else 0
    fault = _cuda_fault(index) if wanted == "cuda" else ""
    if fault and name:
        raise InputError(f"The device {name!r} can't be used: {fault}")
    if fault:
        _say_once(f"Using the CPU, since {fault}")
    cuda = not fault and torch.cuda.is_available()
    available = {"cuda": cuda, "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [kind for kind, present in available.items() if present]
    if name and wanted not in usable:
        raise InputError(f"There is no device {name!r} here. Available: {', '.join(usable)}.")
    if name and wanted == "cuda" and index >= torch.cuda.device_count():
        raise InputError(
            f"There is no device {name!r} here. The last is cuda:{torch.cuda.device_count() - 1}."
        )
    return torch.device(name or usable[0])


def precision(device: torch.device) -> str:
    """Use "bf16" where the hardware multiplies it natively, else "fp32". `SENTLAB_PRECISION` overrides."""
    if chosen := os.environ.get("SENTLAB_PRECISION"):
        if chosen not in ("bf16", "fp32"):
            raise InputError(f"SENTLAB_PRECISION must be bf16 or fp32, not {chosen!r}.")
        return chosen
    if device.type == "cuda":
        # `is_bf16_supported` would answer for the current card, which need not be this one.
        native = bool(torch.version.hip) or torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return "bf16" if native else "fp32"


def autocast(device: torch.device, enabled: bool = True) -> torch.autocast:
    """Mixed precision: matrix products in bf16 where that is faster, weights and sums in fp32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and precision(device) == "bf16")


def lstm_precision(device: torch.device) -> AbstractContextManager[object]:
    """Keeps `nn.LSTM` in fp32 where autocast does not give it bf16.

    cuDNN would take fp16, in which a deep stack's gradients round to zero. oneDNN would fail before AVX-512.
    """
    one_dnn = device.type == "cpu" and torch.backends.mkldnn.is_available()
    if one_dnn and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return nullcontext()
    return torch.autocast(device.type, enabled=False)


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
    with torch.random.fork_rng(range(torch.cuda.device_count() if torch.cuda.is_available() else 0)):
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
