"""The models and data of notebooks 05 and 06."""

from sentlab.data import languages
from sentlab.data.catalogue import Split, splits_of
from sentlab.runner.parameters import PROFILES
from sentlab.studies.laser.lab import SETTINGS


def models(profile: str) -> list[str]:
    return ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]


def splits(profile: str) -> list[Split]:
    found = splits_of({"all_nli": "train", "xnli": "train validation", "sib200": "train validation"})
    for setting in ("languages", "more_languages"):
        for code in SETTINGS[setting][PROFILES.index(profile)]:
            found.append(
                ("parallel_global_voices" if code == "sw" else "parallel_tatoeba", f"en-{code}", "train")
            )
    found += [("tatoeba", f"{code}-eng", "test") for code in languages.TATOEBA]
    found += [("xnli", code, "test") for code in languages.XNLI]
    return found + [("sib200", config, "test") for _, config in languages.CODES.values()]
