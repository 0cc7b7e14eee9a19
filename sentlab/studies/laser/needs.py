"""The models and data of notebooks 05 and 06."""

from sentlab.core.profiles import GPU, for_profile
from sentlab.data import languages, parallel
from sentlab.data.catalogue import Split, splits_of
from sentlab.data.models import LABSE, MULTILINGUAL_BERT, MULTILINGUAL_MINILM
from sentlab.studies.laser.benchmarks import BUCC_FILES, NEWS_FILES
from sentlab.studies.laser.outlines import EIGHTEEN, MODELS
from sentlab.studies.laser.translator import NEWS
from sentlab.studies.needs import Needs

NOT_ON_THE_HUB = [parallel.split_for("sw"), *(("parallel_news", f"en-{x}", "train") for x in ("tr", "zh"))]


def models(profile: str) -> list[str]:
    return [MULTILINGUAL_MINILM, MULTILINGUAL_BERT, *([] if profile == GPU else [LABSE])]


def _text(profile: str) -> list[Split]:
    """`gpu` goes without news, so that its folder stays small enough to carry."""
    read = [x for name in ("languages", "more_languages") for x in for_profile(MODELS[name].values, profile)]
    read = EIGHTEEN if profile == "laptop" else read  # for the longer run
    news = [("parallel_news", f"en-{x}", "train") for x in read if x in NEWS and profile != GPU]
    return [*map(parallel.split_for, read), *news]


def splits(profile: str) -> list[Split]:
    found = splits_of({"xnli": "train validation"})
    found += [split for split in _text(profile) if split not in NOT_ON_THE_HUB]
    found += [("tatoeba", f"{code}-eng", "test") for code in languages.TATOEBA]
    found += [("xnli", code, "test") for code in languages.XNLI]
    parts = "train", "validation", "test"
    return found + [("sib200", config, part) for _, config in languages.CODES.values() for part in parts]


def of_notebook(number: str, profile: str) -> Needs:
    """05 reads 06's benchmarks too, to keep their sentences out of training."""
    xnli, all_nli = splits_of({"xnli": "train", "all_nli": "train"})
    pretrained = [] if number == "05" else models(profile)
    optional = ["/".join(split) + ".parquet" for split in _text(profile) if split[0] != "parallel_tatoeba"]
    optional += [f"files/{name}" for name in NEWS_FILES.values()]
    return Needs(splits(profile), pretrained, files=BUCC_FILES, stand_ins={xnli: all_nli}, optional=optional)
