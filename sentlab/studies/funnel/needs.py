"""The models and data of notebooks 07 and 08."""

from sentlab.data.catalogue import Split, splits_of
from sentlab.data.models import BERT, MINILM, MS_MARCO, TINY
from sentlab.studies.needs import Needs

CONVERSION = splits_of(
    {"stsb": "train validation test", "all_nli": "train", "sickr": "test", "race": "train test"}
)
GLUE = ("glue_pairs", "mrpc"), ("glue_pairs", "rte"), ("glue_single", "cola")


def models(profile: str) -> list[str]:
    return [BERT, MINILM, MS_MARCO]


def _pretraining(profile: str) -> list[Split]:
    return splits_of({"ag_news": "train test"} | ({"wikitext": "train"} if profile == "paper" else {}))


def _heads(profile: str) -> list[Split]:
    long_texts = ("dbpedia", "yelp_2", "yelp_5", "amazon_2") if profile == "paper" else ()
    glue = [(name, config, split) for name, config in GLUE for split in ("train", "validation")]
    return glue + splits_of(
        {"stsb": "train test", "squad": "train validation"}
        | dict.fromkeys(("imdb", "race", *long_texts), "train test")
    )


def splits(profile: str) -> list[Split]:
    return list(dict.fromkeys(CONVERSION + _pretraining(profile) + _heads(profile)))


def of_notebook(number: str, profile: str) -> Needs:
    if number == "07":
        return Needs(CONVERSION, [MINILM])
    converted = _heads(profile)
    return Needs(
        _pretraining(profile) + converted,
        [MS_MARCO],
        tokenizers=[TINY] if profile == "paper" else [],
        only_with_weights=converted,
    )
