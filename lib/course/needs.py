"""What the notebooks read under each profile, with their default parameters and notebook 03's tasks."""

from lib.course.laser_lab import SETTINGS
from lib.course.parameters import PROFILES
from lib.data import languages
from lib.data.catalogue import CATALOGUE
from lib.workbench import STUDENT, TEACHER

Split = tuple[str, str, str]  # set, config, split
BY_HAND = ("bws", "superuser")  # their publishers give no direct download
SPLITS = {
    "stsb": "train validation test",
    **dict.fromkeys(("sts12", "sts13", "sts14", "sts15", "sts16", "sts17", "sickr"), "test"),
    **dict.fromkeys(("all_nli", "quora", "medical_questions", "askubuntu"), "train"),
    "sprint": "validation",
    "stsb_multi_mt": "train dev",
    "glue_pairs": "train validation test",
    **dict.fromkeys(("glue_single", "wikitext", "squad", "xnli", "sib200"), "train validation"),
    **dict.fromkeys(("wikipedia_sections", "ag_news", "imdb", "race"), "train test"),
}


def models(profile: str) -> list[str]:
    """`quick` runs on any folder, so every profile gets its two."""
    quick = ["google/bert_uncased_L-2_H-128_A-2", STUDENT]
    others = [
        "google-bert/bert-base-uncased",
        "google-bert/bert-base-multilingual-cased",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        TEACHER,
    ]
    return quick if profile == "quick" else quick + others


def splits(profile: str) -> list[Split]:
    if profile == "quick":
        return []
    long_texts = ("dbpedia", "yelp_2", "yelp_5", "amazon_2") if profile == "paper" else ()
    wanted = SPLITS | dict.fromkeys(long_texts, "train test")
    found = [(name, CATALOGUE[name].config, split) for name, text in wanted.items() for split in text.split()]
    found += [("senteval", config, "train") for config in ("mr", "cr", "subj", "mpqa", "trec")]
    found += [("senteval", "trec", "test")]
    for setting in ("languages", "more_languages"):
        for code in SETTINGS[setting][PROFILES.index(profile)]:
            found.append(
                ("parallel_global_voices" if code == "sw" else "parallel_tatoeba", f"en-{code}", "train")
            )
    found += [("tatoeba", f"{code}-eng", "test") for code in languages.TATOEBA]
    found += [("xnli", code, "test") for code in languages.XNLI]
    return found + [("sib200", config, "test") for _, config in languages.CODES.values()]
