"""The models and data of notebooks 07 and 08."""

from sentlab.data.catalogue import Split, splits_of
from sentlab.data.models import BERT, MINILM


def models(profile: str) -> list[str]:
    return [BERT, MINILM]


def splits(profile: str) -> list[Split]:
    long_texts = ("dbpedia", "yelp_2", "yelp_5", "amazon_2") if profile == "paper" else ()
    return splits_of(
        dict.fromkeys(("stsb", "glue_pairs"), "train validation test")
        | dict.fromkeys(("glue_single", "wikitext", "squad"), "train validation")
        | dict.fromkeys(("ag_news", "imdb", "race", *long_texts), "train test")
        | {"all_nli": "train"}
    )
