"""Every data set that the notebooks use: where it is published, and what its columns mean."""

from dataclasses import dataclass

from lib.errors import InputError
from sentlab.core.plugins import parts

Split = tuple[str, str, str]  # set, config, split
PAIR = ("sentence1", "sentence2", "score")
DUPLICATES = ("sentence1", "sentence2", "label")
PARALLEL = ("english", "non_english")
TEXT = ("text", "label")
ZHANG = "Zhang, Zhao & LeCun 2015"
NESTED_COLUMNS = {"options": "a list of texts", "answers": "a record of text and answer_start"}
LABEL_COLUMNS = ("score", "similarity_score", "label", "labels")


class MissingData(InputError):
    """A data set that can't be had. The message says where to get it and where to put it."""


@dataclass(frozen=True)
class Entry:
    hub: str | None
    columns: tuple[str, ...]  # as on the Hub: the texts, then the label, then any others
    credit: str
    config: str = "default"
    scale: tuple[float, float] | None = None  # of graded labels; classes have none
    classes: int | None = None
    publisher: str = ""  # where to get what is not on the Hub
    like: str = ""  # a set of the same form, whose stand-in the sample uses for this one too


def splits_of(wanted: dict[str, str]) -> list[Split]:
    """From each set's name to its splits, as in {"stsb": "train test"}, in its usual config."""
    return [(name, CATALOGUE[name].config, split) for name, text in wanted.items() for split in text.split()]


CATALOGUE = {
    "stsb": Entry("sentence-transformers/stsb", PAIR, "Cer et al. 2017", scale=(0, 1)),
    **{
        f"sts{year}": Entry(f"mteb/sts{year}-sts", PAIR, f"Agirre et al., SemEval 20{year}", scale=(0, 5))
        for year in range(12, 17)
    },
    "sickr": Entry("mteb/sickr-sts", PAIR, "Marelli et al. 2014", scale=(1, 5)),
    "all_nli": Entry(
        "sentence-transformers/all-nli",
        ("premise", "hypothesis", "label"),  # 0 entailment, 1 neutral, 2 contradiction
        "Bowman et al. 2015; Williams et al. 2018",
        config="pair-class",
        classes=3,
    ),
    "glue_pairs": Entry(
        "nyu-mll/glue",
        DUPLICATES,
        "Dolan & Brockett 2005; Dagan et al. 2006; Wang et al. 2018",
        config="mrpc",
        classes=2,
    ),
    "glue_single": Entry(
        "nyu-mll/glue",
        ("sentence", "label"),
        "Socher et al. 2013; Warstadt et al. 2019; Wang et al. 2018",
        config="sst2",
        classes=2,
    ),
    "stsb_multi_mt": Entry(
        "PhilipMay/stsb_multi_mt",
        ("sentence1", "sentence2", "similarity_score"),
        "Philip May; scores by Cer et al. 2017",
        config="es",
        scale=(0, 5),
    ),
    "sts17": Entry("mteb/sts17-crosslingual-sts", PAIR, "Cer et al. 2017", config="es-es", scale=(0, 5)),
    "quora": Entry(
        "sentence-transformers/quora-duplicates", DUPLICATES, "Quora 2017", config="pair-class", classes=2
    ),
    "askubuntu": Entry(
        None,
        DUPLICATES,
        "Ask Ubuntu users; Rodrigues et al. 2017",
        classes=2,
        publisher="https://github.com/nlx-group/Duplicate-Question-Detection",
    ),
    "medical_questions": Entry(
        "curaihealth/medical_questions_pairs",
        ("question_1", "question_2", "label"),
        "Curai's doctors; McCreery et al. 2020",
        classes=2,
    ),
    "sprint": Entry(
        "mteb/sprintduplicatequestions-pairclassification",
        ("sent1", "sent2", "labels"),
        "Shah et al. 2018",
        classes=2,
    ),
    "superuser": Entry(
        None,
        DUPLICATES,
        "Super User users; Shah et al. 2018",
        classes=2,
        publisher="https://github.com/darsh10/qra_code",
    ),
    "bws": Entry(
        None,
        ("argument1", "argument2", "score", "topic"),
        "Thakur et al. 2021",
        scale=(0, 1),
        publisher="https://tudatalib.ulb.tu-darmstadt.de/handle/tudatalib/2496.2",
    ),
    "senteval": Entry(
        None,
        ("text", "label"),
        "Pang & Lee; Hu & Liu; Wiebe et al.; Li & Roth",
        config="mr",
        publisher="https://github.com/facebookresearch/SentEval (data/downstream)",
    ),
    "wikipedia_sections": Entry(
        "sentence-transformers/wikipedia-sections",
        ("anchor", "positive", "negative"),
        "Wikipedia's authors; Ein Dor et al. 2018",
        config="triplet",
    ),
    "wikitext": Entry(
        "Salesforce/wikitext", ("text",), "Wikipedia's authors; Merity et al. 2016", config="wikitext-2-v1"
    ),
    "parallel_tatoeba": Entry(
        "sentence-transformers/parallel-sentences-tatoeba",
        PARALLEL,
        "Tatoeba's contributors; Tiedemann 2020",
        config="en-de",
    ),
    "parallel_global_voices": Entry(
        "sentence-transformers/parallel-sentences-global-voices",
        PARALLEL,
        "Global Voices",
        config="en-sw",  # in a data folder; the Hub has other languages, and not this one
        publisher="https://opus.nlpl.eu (GlobalVoices)",
    ),
    "parallel_news": Entry(
        "sentence-transformers/parallel-sentences-news-commentary",  # ar cs de es fr it ja nl pt ru
        PARALLEL,
        "WMT's organisers and translators; collected by Tiedemann",
        config="en-de",
        publisher="https://opus.nlpl.eu (News-Commentary)",
        like="parallel_tatoeba",
    ),
    "tatoeba": Entry(
        "mteb/tatoeba-bitext-mining",
        ("sentence1", "sentence2"),  # the second is English
        "Tatoeba's contributors; Artetxe & Schwenk 2019",
        config="deu-eng",
    ),
    "xnli": Entry(
        "facebook/xnli", ("premise", "hypothesis", "label"), "Conneau et al. 2018", config="en", classes=3
    ),
    "sib200": Entry("Davlan/sib200", ("text", "category"), "Adelani et al. 2023", config="eng_Latn"),
    "ag_news": Entry("fancyzhx/ag_news", TEXT, "Gulli; Zhang, Zhao & LeCun 2015", classes=4),
    "imdb": Entry("stanfordnlp/imdb", TEXT, "Maas et al. 2011", config="plain_text", classes=2),
    "dbpedia": Entry("fancyzhx/dbpedia_14", ("content", "label"), ZHANG, config="dbpedia_14", classes=14),
    "yelp_2": Entry("fancyzhx/yelp_polarity", TEXT, ZHANG, config="plain_text", classes=2),
    "yelp_5": Entry("Yelp/yelp_review_full", TEXT, ZHANG, config="yelp_review_full", classes=5),
    "amazon_2": Entry(
        "fancyzhx/amazon_polarity", ("content", "label"), ZHANG, config="amazon_polarity", classes=2
    ),
    "race": Entry(
        "ehovy/race", ("article", "question", "options", "answer"), "Lai et al. 2017", config="middle"
    ),
    "squad": Entry(
        "rajpurkar/squad", ("question", "context", "answers"), "Rajpurkar et al. 2016", config="plain_text"
    ),
}
for _study in parts("sets").values():
    CATALOGUE.update(_study.SETS)
