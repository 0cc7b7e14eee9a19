"""What the docs' page and the report show of LASER."""

from statistics import fmean

from sentlab.studies.laser.lab import CONTRASTIVE, NGRAMS, PAPER_LOSS
from sentlab.studies.metrics import Lessons, Metrics, Table, cell, signed, under

ENCODERS = "untrained", NGRAMS, PAPER_LOSS, "centred", CONTRASTIVE, "sentlab-laser", "multilingual MiniLM"


def _tatoeba(metrics: Metrics, model: str) -> dict[str, float]:
    """Accuracy by language. Lesson 05 logs that, and lesson 06 the error."""
    errors = under(metrics, f"Tatoeba error/{model}/")
    return under(metrics, f"tatoeba/{model}/") or {x: 100 - error for x, error in errors.items()}


def _outside_english(metrics: Metrics, task: str, model: str) -> str:
    scores = [score for x, score in under(metrics, f"{task}/{model}/").items() if x != "en"]
    return signed(fmean(scores)) if scores else ""


def encoders(lessons: Lessons) -> Table:
    metrics, rows = {**lessons["05"], **lessons["06"]}, []
    for model in ENCODERS:
        found = _tatoeba(metrics, model)
        search = [signed(fmean(found[x] for x in ("es", "de", "fr"))), signed(fmean(found.values()))]
        transfer = [_outside_english(metrics, task, model) for task in ("XNLI", "SIB-200")]
        mining = [cell(metrics, f"mining F1/{model}/{x}/ratio") for x in ("de", "zh")]
        rows.append((model, *search, *transfer, *mining))
    columns = "Tatoeba: es, de, fr", "Tatoeba: all", "XNLI", "SIB-200", "mining F1: de", "mining F1: zh"
    return ("encoder", *columns), rows


def languages(lessons: Lessons) -> Table:
    metrics = {**lessons["05"], **lessons["06"]}
    pairs = under(metrics, "pairs/for training/")
    rows = [["training pairs, thousands", "", *(f"{count / 1000:.0f}" for count in pairs.values())]]
    for title, task in {"Tatoeba": "tatoeba", "XNLI": "XNLI", "SIB-200": "SIB-200"}.items():
        rows.append([title, *(cell(metrics, f"{task}/{PAPER_LOSS}/{x}") for x in ("en", *pairs))])
    return ("", "en", *pairs), rows


def longer(lessons: Lessons) -> Table:
    means, groups = (
        under(lessons["05"], "longer, means/"),
        ("es, de, fr", "the main model's languages", "all"),
    )
    rows = [
        (step, *(cell(means, f"{step}/{x}") for x in groups))
        for step in ("as trained", "centred", "whitened")
    ]
    return ("vectors", "es, de, fr", "the main model's twelve", "all eighteen"), rows


LESSONS = "05", "06"
SHOWN = ("1",)
TABLES = {"encoders": encoders, "languages": languages, "longer": longer}

IDEA = (
    "Train one encoder to translate from many languages, through a single vector and without being told the "
    "language. Sentences that mean the same then get nearly the same vector."
)
MAIN_TABLE = "laser-2"
LINKS = {
    "L1": ("tatoeba", "", "def learn"),
    "L2": ("never-paired", "", "def learn"),
    "L3": ("halves", "", 'run.trials("targets"'),
    "L4": ("depth", "laser-5", 'run.trials("depth"'),
    "L5": ("nli", "laser-6", 'run.trials("nli"'),
    "L6": ("languages", "laser-7", 'run.trials("languages"'),
    "L7": ("xnli", "laser-2", "def infer"),
    "L8": ("sib-200", "laser-3", "def classify"),
    "L9": ("margin", "laser-4", "def mine"),
}
