"""Lesson 08's text: news to pretrain on, and two tasks that a small model can learn from it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from transformers import BertTokenizer

from sentlab.data.source import Data
from sentlab.studies.funnel import prose

TOPIC, ORDER = "topic", "word order"
SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
HELD_OUT_ROWS, ORDER_TESTS = 1_000, 4_000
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


def half_shuffled(texts: Sequence[str], longest: int) -> Examples:
    """Every second text has its words shuffled, and the label 1. Counting words can't tell which."""
    rng, made = np.random.RandomState(0), []
    for index, text in enumerate(texts):
        some = words(text)[:longest]
        made.append((" ".join(rng.permutation(some) if index % 2 else some), index % 2))
    return made


class News:
    """Pretraining reads the training split without its labels. The test split is kept from it."""

    def __init__(
        self,
        data: Data,
        *,
        texts: int,
        labels: int,
        tests: int,
        length: int,
        vocabulary: int,
        wikipedia: bool = False,
        pieces: Any = None,
    ) -> None:
        """A count of 0 takes all. `pieces` is a WordPiece tokenizer to cut down, in place of whole words."""
        train, test = (
            [(tidy(text), label) for text, label in data.table("ag_news", split, limit=limit).to_numpy()]
            for split, limit in (("train", texts), ("test", tests))
        )
        train = [train[i] for i in np.random.RandomState(0).permutation(len(train))]
        seen, unseen = ([text for text, _ in some] for some in (train, test))
        self.tasks: dict[str, tuple[Examples, Examples, int]] = {  # training, test, classes
            TOPIC: (train[: labels or None], test, 4),
            ORDER: (
                half_shuffled(seen[: labels or None], length - 2),
                half_shuffled(unseen[:ORDER_TESTS], length - 2),
                2,
            ),
        }
        if wikipedia:
            seen += prose.articles(data.table("wikitext", "train").text)
        self.tokenizer = (
            prose.smaller_vocabulary(pieces, seen, vocabulary)
            if pieces
            else word_vocabulary(seen, vocabulary)
        )
        self.rows = prose.rows(self.tokenizer, seen, length)
        self.held_out = prose.rows(self.tokenizer, unseen, length)[:HELD_OUT_ROWS]
        counts = 1 + np.bincount(self.rows[:, 1:-1].ravel(), minlength=len(self.tokenizer))
        self.frequencies = counts / counts.sum()
