"""How lesson 05's trials score an encoder. With None for an encoder, character n-grams are scored."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lib.engine.training import Recipe
from sentlab.data.source import subset
from sentlab.evaluation.retrieval import retrieval_hits
from sentlab.evaluation.similarity import Encoder
from sentlab.evaluation.transfer import transfer_hits, whole_premises
from sentlab.studies.laser.translator import Translator

EXAMPLES = [
    ("de", "Mein Bruder liest ein Buch."),
    ("fr", "Ma sœur ne boit pas de thé."),
    ("ru", "Завтра мы поедем в Лондон."),
    ("zh", "我今天很忙。"),
    ("ko", "제 여동생은 차를 마셔요."),
    ("de", "Die Regierung will die Steuern auf Tabak im nächsten Jahr erhöhen."),
]


def examples_in(languages: Sequence[str]) -> list[str]:
    return [text for language, text in EXAMPLES if language in languages]


def tatoeba(translator: Translator, encoder: Encoder | None, prefix: str = "") -> None:
    """Each language that the model reads, into English."""
    for language in translator.design.languages:
        if language in translator.sets.tatoeba:
            translator.trial.score(
                prefix + language, retrieval_hits(encoder, translator.sets.tatoeba[language])[0]
            )


def search(translator: Translator, encoder: Encoder | None, prefix: str = "") -> None:
    """Tatoeba, and held-out text between two languages that never met."""
    tatoeba(translator, encoder, prefix)
    strangers = [x for x in translator.design.languages if x not in translator.design.targets][:2]
    if len(strangers) == 2 and len(pairs := translator.held_out("test", strangers, 2_000)):
        translator.trial.score(prefix + "never paired", retrieval_hits(encoder, pairs).mean(axis=0))


def search_by_spelling(translator: Translator) -> None:
    search(translator, None)
    if (
        not translator.trial.sets
    ):  # a reader's language may have no test set, and a trial must record something
        translator.trial.log("test sets", 0)


def log_translations(translator: Translator) -> None:
    """With the counts of its pairs. Evidence holds numbers, so translations go in as bytes."""
    trial, design = translator.trial, translator.design
    trial.log("pairs", translator.corpus.counts)
    for target in trial.size(design.targets, []):
        written = translator.model.translate(examples_in(design.languages), target)
        trial.log(f"into {target}", list("\n".join(written).encode()))


def _pairs(translator: Translator, split: str, small: Sequence[str]) -> list[pd.DataFrame]:
    """Every two of the model's languages, or else each small language with English."""
    read = translator.design.languages
    if small:
        return [translator.held_out(split, [x, "en"]) for x in read if x in small]
    return translator.every_pair(split, ["en", *read], 2_000)


def dev_both_ways(translator: Translator, small: Sequence[str] = ()) -> list[pd.DataFrame]:
    dev = _pairs(translator, "dev", small)
    return [*dev, *(pairs.iloc[:, ::-1] for pairs in dev)]


def both_ways(translator: Translator, encoder: Encoder | None, small: Sequence[str] = ()) -> None:
    for pairs in _pairs(translator, "test", small):
        hits = retrieval_hits(encoder, pairs)
        translator.trial.score("-".join(pairs.columns), hits.mean(axis=0))
        translator.trial.log("-".join(pairs.columns), 100 * hits.mean(axis=1))


def xnli(translator: Translator, train_pairs: int, test_pairs: int) -> None:
    """Freeze the encoder, train a new classifier on English, and test it, as in lesson 06."""
    trial, sets = translator.trial, translator.sets.xnli
    recipe = Recipe(epochs=3, batch_size=128, learning_rate=1e-3, evaluations=3)
    tested = [x for x in ("en", *translator.design.languages) if x in sets.test]
    tests = [whole_premises(sets.test[x], test_pairs) for x in tested]
    english, dev = subset(sets.train, train_pairs), whole_premises(sets.dev, test_pairs // 2)
    dropout = trial.size(0.2, 0)
    hits = transfer_hits(translator.encoder, english, dev, tests, (512, 384), recipe, dropout=dropout)
    home, *abroad = hits.reshape(len(tested), -1)
    trial.score("XNLI, English", home, groups=tests[0].premise)
    if abroad:  # the languages translate the same items
        trial.score("XNLI, others", np.mean(abroad, axis=0), groups=tests[0].premise)
