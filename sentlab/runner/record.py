"""The run record: what was run, on what, and what came out."""

import hashlib
import json
import math
import os
import platform
import shutil
import subprocess
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lib import launch
from lib.errors import InputError
from lib.files import atomic, write_json
from sentlab.runner.sources import difference, read_cells

FORMAT = 2  # which only adds fields to format 1
ROOT = Path(__file__).parents[2]


def label(value: Any) -> Any:
    """A model folder goes by its name, not by its path."""
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def plain(parameters: dict[str, Any]) -> dict[str, Any]:
    """As JSON can hold them: tuples and sets become lists."""
    return dict(json.loads(json.dumps(parameters, default=lambda items: sorted(items, key=str))))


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
    return head + "+" * any(_is_edited(line[3:]) for line in status) if head else None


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
    return f"{cores} core{'s' * (cores > 1)}"


def write(path: Path, record: dict[str, Any], files: dict[Path, bytes]) -> None:
    """A record with its figures and notebook. Nothing is replaced until the disk has taken them all."""
    with ExitStack() as pending:
        for target, content in files.items():
            pending.enter_context(atomic(target)).write_bytes(content)
        write_json(path, record)


def read(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a run record: {error}") from None
    if newer:
        raise InputError(f"{path} was written by a newer sentlab. Upgrade to read it.")
    try:
        _complete(record)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole run record: {error}") from None
    return dict(record)


def _complete(record: dict[str, Any]) -> None:
    """Records are handed round, so what the report computes with is looked at first."""
    numbers = [record["seconds"]]
    for claim in record["claims"]:
        claim.setdefault("scale", "")  # a reader's own notebook may give only the effect and its interval
        claim.setdefault("conditions", [{"name": "effect", "above": 0} | claim])
        for condition in [*claim["conditions"], *filter(None, [claim.get("provided")])]:
            low, high = condition["interval"]
            numbers += [low, high, condition["effect"], condition["above"], condition.get("seed_error", 0)]
            low, high = condition.get("item_interval") or (0, 0)
            numbers += [low, high, *(condition.get(name) or 0 for name in ("seeds", "paper"))]
            numbers.append(claim.get("attempt", 1))
            numbers += [len(text) for text in (claim["id"], claim["scale"], condition["name"])]
        if not claim["conditions"]:
            raise ValueError(f"{claim['id']} has no conditions")
    kinds = {"notebook": str, "profile": str, "parameters": dict, "data": dict, "hardware": dict}
    if wrong := [name for name, kind in kinds.items() if not isinstance(record[name], kind)]:
        raise ValueError(f"its {wrong[0]} is malformed")
    if any(Path(file).anchor or ".." in Path(file).parts for file in record.get("trials", [])):
        raise ValueError("it names evidence outside its folder")
    if not all(map(math.isfinite, numbers)):
        raise ValueError("a figure is not a number")
