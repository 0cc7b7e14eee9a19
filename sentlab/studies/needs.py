"""What all the notebooks read under each profile, with their default parameters."""

from sentlab.data.catalogue import Split
from sentlab.data.models import MINILM, TINY
from sentlab.studies.registry import parts

BY_HAND = ("bws", "superuser")  # their publishers give no direct download


def models(profile: str) -> list[str]:
    """`quick` runs on any folder, so every profile gets its two."""
    others = (
        []
        if profile == "quick"
        else [name for part in parts("needs").values() for name in part.models(profile)]
    )
    return list(dict.fromkeys([TINY, MINILM, *others]))


def splits(profile: str) -> list[Split]:
    if profile == "quick":
        return []
    return list(dict.fromkeys(split for part in parts("needs").values() for split in part.splits(profile)))
