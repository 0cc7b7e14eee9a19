"""What a model is known to have trained on. Silence here does not show that it has not seen a set."""

import re
from contextlib import suppress
from pathlib import Path

import pandas as pd
from huggingface_hub import metadata_load
from yaml import YAMLError

from lib.engine.manifest import RESULT, manifest, read_json
from lib.engine.sentences import sentence_key
from sentlab.data.catalogue import CATALOGUE

STSB = "This model was trained on STSb, whose training pairs come from STS12 to STS16."
WITH_STSB = dict.fromkeys(["stsb/", *(f"sts{year}/" for year in range(12, 17))], STSB)
DISTILLED = "This model was distilled on Tatoeba's parallel text, which may hold these sentences."
BY_NAME = {
    r"(?<![a-z])sts-?b(?![a-z])": WITH_STSB,
    r"^(paraphrase-multilingual-|distiluse-base-multilingual|paraphrase-xlm-r-|xlm-r-|stsb-xlm-r-)": {
        "tatoeba/": DISTILLED
    },
    r"^sentlab-laser$": {
        "tatoeba/": "This model was trained on Tatoeba's other sentences, and not on these."
    },
}


def _in_card(folder: Path) -> list[str]:
    """The Hub ids of the data sets that its model card names."""
    with suppress(OSError, ValueError, YAMLError):
        named = (metadata_load(folder / "README.md") or {}).get("datasets") or []
        return [str(name) for name in (named if isinstance(named, list) else [named])]
    return []


def seen_sets(name: str, folder: Path) -> dict[str, str]:
    """A remark for each set, by how its labels begin."""
    names, seen = [name], dict[str, str]()
    if manifest(folder).get("kind") == RESULT:
        names.append(str(read_json(folder / "metrics.json", optional=True).get("base_model", "")))
    named = _in_card(folder)
    for key, entry in CATALOGUE.items():
        if entry.hub in named:
            seen |= (
                WITH_STSB if key == "stsb" else {f"{key}/": f"Its card says that it trained on {entry.hub}."}
            )
    for pattern, remarks in BY_NAME.items():
        if any(re.search(pattern, Path(one).name, re.IGNORECASE) for one in names):
            seen |= remarks
    return seen


def trained_texts(folder: Path) -> set[str]:
    """The keys of the texts that `sentlab improve` trained this model on."""
    inside_result = manifest(folder.resolve().parent).get("kind") == RESULT
    result = folder.resolve().parent if inside_result else folder
    if manifest(result).get("kind") != RESULT or not (result / "split.csv").is_file():
        return set()
    pairs = pd.read_csv(result / "split.csv", dtype=str, keep_default_na=False)
    if not inside_result or folder.resolve().name == "model":  # the other one has learnt from every side
        pairs = pairs[pairs["side"] == "train"]
    return {sentence_key(text) for text in [*pairs["text_a"], *pairs["text_b"]]}
