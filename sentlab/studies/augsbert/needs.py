"""The models and data of notebooks 03, with all its tasks, and 04."""

from sentlab.data.catalogue import Split, splits_of
from sentlab.data.models import BERT, DISTILBERT, MS_MARCO, MULTILINGUAL_BERT, MULTILINGUAL_MARCO


def models(profile: str) -> list[str]:
    return [BERT, DISTILBERT, MS_MARCO, MULTILINGUAL_BERT, MULTILINGUAL_MARCO]


def splits(profile: str) -> list[Split]:
    return splits_of(
        dict.fromkeys(("stsb", "glue_pairs"), "train validation test")
        | dict.fromkeys(("quora", "medical_questions", "askubuntu"), "train")
        | {"sprint": "validation", "stsb_multi_mt": "train dev", "sts17": "test"}
    )
