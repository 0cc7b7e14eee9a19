"""What the notebooks read under each profile, with their default parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sentlab.core.plugins import parts
from sentlab.data.catalogue import Split
from sentlab.data.models import MINILM, TINY

BY_HAND = ("bws", "superuser")  # their publishers give no direct download


@dataclass(frozen=True)
class Needs:
    splits: Sequence[Split] = ()
    models: Sequence[str] = ()
    tokenizers: Sequence[str] = ()  # models whose weights are not read
    files: Sequence[str] = ()  # of BUCC
    by_hand: Sequence[str] = ()
    stand_ins: Mapping[Split, Split] = field(default_factory=dict)  # read where a data folder lacks the key
    optional: Sequence[str] = ()  # a data folder's files that are copied if they are there, and not missed
    only_with_weights: Sequence[Split] = ()  # those of `splits` that are of no use without `models`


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


def of_notebook(notebook: str, profile: str) -> Needs | None:
    """A notebook is named NN_<study>_... Unless that study has `of_notebook`, it gets the whole study's."""
    number, _, title = notebook.partition("_")
    part = next((part for study, part in parts("needs").items() if title.startswith(study)), None)
    if part is None:
        return None
    if profile == "quick":
        return Needs(models=models(profile))
    if hasattr(part, "of_notebook"):
        return part.of_notebook(number, profile)
    return Needs(part.splits(profile), part.models(profile), by_hand=BY_HAND)
