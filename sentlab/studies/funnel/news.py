"""Lesson 08's text: news to pretrain on, and the topics of other news to fine-tune and test on."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from transformers import AutoTokenizer, BertTokenizer

from lib.engine.text import TextReader
from lib.folders.pretrained import locate
from sentlab.data.models import TINY
from sentlab.studies.funnel import prose
from sentlab.trials.trial import Trial

TOPIC, TOPICS = "topic", 4
SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
HELD_OUT_ROWS = 500
TEST, DEV = 4_000 / 7_600, 1_500 / 7_600  # shares of the published test split. The rest may be labels.
Examples = list[tuple[str, int]]


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|\S", text.lower())


def tidy(text: str) -> str:
    """AG News has backslashes for line breaks, and HTML entities that have lost their ampersand."""
    return re.sub(r" ?#39;", "'", text).replace("quot;", '"').replace("\\", " ")


def word_vocabulary(texts: Iterable[str], size: int) -> Any:
    """The commonest whole words. The rest are unknown, so a small model spends nothing on spelling."""
    common = [word for word, _ in Counter(w for text in texts for w in words(text)).most_common(size)]
    kept = [*SPECIAL, *common][: max(size, len(SPECIAL) + 1)]
    return BertTokenizer(vocab={word: index for index, word in enumerate(kept)})


def _ending(text: str) -> str:
    """A story is often printed again under another title, or with none."""
    return " ".join(words(text)[-12:])


def _examples(table: pd.DataFrame) -> Examples:
    return [(tidy(text), int(label)) for text, label in zip(table.text, table.label, strict=True)]


@dataclass(frozen=True)
class Text:
    """What one trial reads."""

    reader: TextReader
    rows: np.ndarray  # to pretrain on
    held_out: np.ndarray  # rows of the test texts
    labels: list[Examples]  # a draw for each fine-tuning
    test: Examples

    @property
    def tokenizer(self) -> Any:
        return self.reader.tokenizer

    @property
    def frequencies(self) -> np.ndarray:
        counts = 1 + np.bincount(self.rows[:, 1:-1].ravel(), minlength=len(self.tokenizer))
        return counts / counts.sum()

    def score(self, trial: Trial, predictions: list[np.ndarray]) -> None:
        """Each test text's hits, as a mean over the fine-tunings."""
        trial.score(TOPIC, np.mean(np.equal(predictions, [label for _, label in self.test]), axis=0))


@dataclass(frozen=True)
class News:
    """Labelled, dev and test texts are all cut from AG News's test split.

    Some copies of its training split lack the titles, so that only serves pretraining, with the texts that
    may be labels. A count of 0 takes all.
    """

    texts: int
    labels: int
    draws: int
    tests: int
    length: int
    vocabulary: int
    as_published: bool = False  # BERT's pieces in place of whole words, and Wikipedia beside the news
    split: str = "test"  # or dev, to choose a recipe on

    def read(self, trial: Trial) -> Text:
        titled = _examples(trial.data.table("ag_news", "test").sample(frac=1, random_state=0))
        first, second = round(TEST * len(titled)), round((TEST + DEV) * len(titled))
        held = {"test": titled[:first], "dev": titled[first:second]}[self.split][: self.tests or None]
        banned = {_ending(text) for text, _ in titled[:second]}
        others = _examples(trial.data.table("ag_news", "train", limit=self.texts))
        pool, others = (
            [x for x in some if _ending(x[0]) not in banned] for some in (titled[second:], others)
        )
        seen = [text for text, _ in others + pool]
        if self.as_published:
            seen += prose.articles(trial.data.table("wikitext", "train").text)
            pieces = AutoTokenizer.from_pretrained(locate(trial.model(TINY)))
            tokenizer = prose.smaller_vocabulary(pieces, seen, self.vocabulary)
        else:
            tokenizer = word_vocabulary(seen, self.vocabulary)
        length, count = trial.size(self.length, 17), self.labels or len(pool)
        drawn = np.resize(np.random.RandomState(trial.seed).permutation(len(pool)), (self.draws, count))
        return Text(
            TextReader(tokenizer, length),
            prose.rows(tokenizer, seen, length),
            prose.rows(tokenizer, [text for text, _ in held], length)[:HELD_OUT_ROWS],
            [[pool[i] for i in draw] for draw in drawn],
            held,
        )

    def count_words(self, trial: Trial) -> None:
        """The cheap baseline: a linear classifier on TF-IDF, of the very tokens that the models read."""
        text, predictions = self.read(trial), []

        def tokens(examples: Examples) -> list[Any]:
            return [one.ids for one in text.reader([x for x, _ in examples])[0]]

        for labelled in text.labels:
            model = make_pipeline(TfidfVectorizer(analyzer=list), LinearSVC(random_state=0))
            predictions.append(
                model.fit(tokens(labelled), [y for _, y in labelled]).predict(tokens(text.test))
            )
        text.score(trial, predictions)
