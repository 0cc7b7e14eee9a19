"""The models and data of notebooks 01 and 02."""

from sentlab.data.catalogue import Split, splits_of
from sentlab.data.models import BERT, MINILM, ROBERTA, SBERT, TINY
from sentlab.studies.sbert.claims import STS_SETS


def models(profile: str) -> list[str]:
    return [BERT, MINILM, ROBERTA, SBERT, TINY]


def splits(profile: str) -> list[Split]:
    wanted = dict.fromkeys(STS_SETS.values(), "test") | {
        "stsb": "train validation test",
        "all_nli": "train",
        "glue_pairs": "train test",
        "glue_single": "train validation",
        "wikitext": "train validation",
        "wikipedia_sections": "train test",
    }
    probes = [("senteval", config, "train") for config in ("mr", "cr", "subj", "mpqa", "trec")]
    return [*splits_of(wanted), *probes, ("senteval", "trec", "test")]
