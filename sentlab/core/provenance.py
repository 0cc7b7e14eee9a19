"""What a run was made with: the code, the libraries and the machine."""

import hashlib
import os
import platform
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lib import launch
from lib.errors import InputError
from sentlab.core.notebooks import difference, read_cells

ROOT = Path(__file__).parents[2]


def _git(*words: str) -> bytes:
    return subprocess.run(["git", "-C", ROOT, *words], capture_output=True).stdout


def _is_edited(name: str) -> bool:
    """A lesson that was only run, or whose exercises were answered, is as it was."""
    path = ROOT / name
    try:
        return path.suffix != ".ipynb" or bool(
            difference(read_cells(path), read_cells(path, _git("show", f"HEAD:{name}")))
        )
    except InputError:  # it is new, gone or damaged
        return True


def commit() -> str | None:
    """Of the checkout, with a + if the code differs from it. None for an installed copy."""
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        return None
    head = _git("rev-parse", "--short=10", "HEAD").decode().strip()
    status = os.fsdecode(_git("status", "--porcelain", "lib", "sentlab", "notebooks")).splitlines()
    if not head:
        return None
    return f"{head}+" if any(_is_edited(line[3:]) for line in status) else head


def code() -> str:
    """A digest of both packages' source files."""
    files = sorted(file for package in ("lib", "sentlab") for file in (ROOT / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def versions(*more: str) -> dict[str, str]:
    packages = (
        "sentlab",
        "torch",
        "transformers",
        "tokenizers",
        "accelerate",
        "datasets",
        "scikit-learn",
        "numpy",
        *more,
    )
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


def hardware() -> dict[str, Any]:
    import psutil
    import torch

    from lib.engine.device import pick_device, precision

    device, info = pick_device(), Path("/proc/cpuinfo")
    names = (
        [line.partition(": ")[2] for line in info.read_text().splitlines() if line.startswith("model name")]
        if info.exists()
        else []
    )
    return {
        "processor": names[0] if names else platform.processor() or platform.machine(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "cores": os.cpu_count(),
        "threads": torch.get_num_threads(),
        "processes": launch.count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
        "precision": precision(device),
    }


def cores_used(machine: dict[str, Any]) -> str:
    """The cores that a run's time was spent on, which may be fewer than the machine has."""
    cores = min(machine["cores"], machine.get("threads", machine["cores"]) * machine.get("jobs", 1))
    return "1 core" if cores == 1 else f"{cores} cores"
