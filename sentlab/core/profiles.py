"""The profiles, and the name of a run's folder."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

PROFILES = ("quick", "laptop", "paper")  # the sizes, in the order of a notebook's table of settings
GPU = "gpu"  # a fourth size, which a table may add at the end. Where it does not, `laptop`'s holds
SIZES = (*PROFILES, GPU)
REFERENCE = "reference"  # `laptop`, replayed from its evidence
# These parameters choose which trials are run, and leave each of them as it is.
NOT_THE_DESIGN = ("seed", "seeds", "baseline_seeds", "study_seeds", "experiments")


def for_profile(values: Sequence[Any], profile: str) -> Any:
    """Of a setting's values, which are in the order of `SIZES`."""
    by_size = dict(zip(SIZES, values, strict=False))
    return by_size.get(profile, by_size["laptop"])


def _word(value: Any) -> str:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    return "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def folder_name(profile: str, changes: dict[str, Any]) -> str:
    """The profile's name, followed by whatever differs from it."""
    values = {key: _word(value) for key, value in sorted(changes.items())}
    name = "_".join([profile, *(f"{key}-{value}" for key, value in values.items())])
    if len(name) <= 80 and re.fullmatch(r"[a-z0-9_.+-]*[a-z0-9]", name):
        return name
    # Too long, or unsafe as a file name: what can be kept is, and a digest tells such names apart.
    short = "_".join([profile, *(f"{key}-{Path(value).name[:30]}" for key, value in values.items())])
    return (
        re.sub(r"[^a-z0-9_.+]+", "-", short.lower())[:71].rstrip(".-")
        + "-"
        + hashlib.sha256(name.encode()).hexdigest()[:8]
    )
