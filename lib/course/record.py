"""The run record: what was run, on what, and what came out."""

import json
import os
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lib.errors import InputError

FORMAT = 1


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
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
        "precision": precision(device),
    }


def read(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a run record: {error}") from None
    if newer:
        raise InputError(f"{path} was written by a newer sentlab. Upgrade to read it.")
    return dict(record)
