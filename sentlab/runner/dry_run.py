"""`sentlab run --dry-run`: what is done already, and what the rest would take."""

from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache

from sentlab.core import reference
from sentlab.core.markdown import table
from sentlab.core.profiles import REFERENCE
from sentlab.core.request import Request
from sentlab.data.models import DOWNLOAD_MB, MINILM, TINY
from sentlab.runner.plan import Job
from sentlab.runner.survey import survey


def _minutes(seconds: float) -> str:
    return "under a minute" if seconds < 60 else f"{seconds / 60:,.0f} min"


def _models(job: Job, known: dict[str, Any]) -> list[str]:
    named = [value for value in known.get("parameters", {}).values() if "/" in str(value)]
    given = [value for value in job.parameters.values() if str(value).count("/") == 1]
    usual = [TINY, MINILM] if job.profile == "quick" else [*known.get("models", []), *named]
    return list(dict.fromkeys([*usual, *(value for value in given if not Path(value).exists())]))


def _downloads(job: Job, known: dict[str, Any]) -> str:
    if job.parameters.get("offline"):
        return "none"
    models = [
        name.rpartition("/")[2] + (f" ({DOWNLOAD_MB[name]} MB)" if name in DOWNLOAD_MB else "")
        for name in _models(job, known)
        if not Path(job.data, "models", name).is_dir()
        and not isinstance(try_to_load_from_cache(name, "model.safetensors"), str)
    ]
    sets = dict.fromkeys(label.partition("/")[0] for label in known.get("data", {}).get("sets", {}))
    if job.data == "hub" and job.profile != REFERENCE:
        models.append(f"the data sets {', '.join(sets)}, unless cached")
    return "; ".join(models) or "none"


def _row(job: Job, out: Path) -> list[str]:
    name, known = job.notebook.stem, reference.record_of(job.notebook.stem)
    # The reference says what its own sizes cost, and no others.
    sizes = set(job.parameters) - {"profile", "offline", "experiments", "seeds"}
    like_it = job.profile == "laptop" and not sizes and not job.parameters.get("offline")
    memory = f"{known['peak_memory_mb'] / 1024:.1f} GB" if like_it and known else "unknown"
    if "run.trials(" not in job.notebook.read_text(encoding="utf-8"):
        time = f"{_minutes(known['seconds'])}, less what is cached" if like_it and known else "unknown"
        return [name, "it has no trials", time, memory, _downloads(job, known)]
    found = survey(job, Request(out=str(out.resolve())))
    missing = [arm["seconds"] for arm in found.arms for _ in range(arm["missing"])]
    finished = sum(arm["done"] for arm in found.arms)
    done = f"{finished} of {finished + len(missing)} trials"
    time = _minutes(sum(missing)) if (like_it and None not in missing) or not missing else "unknown"
    if found.record is None:
        done, time = f"{done}, up to where it stopped: {found.failure:.120}", "unknown"
    live = {"models": [MINILM]} if job.profile == REFERENCE or not missing else known
    return [name, done, time, memory, _downloads(job, live)]


def run(jobs: list[Job], out: Path) -> int:
    print(table(("notebook", "done", "time left", "memory", "downloads"), [_row(job, out) for job in jobs]))
    print("\nTimes are those of the reference run, one trial at a time. Nothing was written.")
    return 0
