"""SQuAD's two scores. Each takes the best over the answers that people gave."""

import string
from collections import Counter
from collections.abc import Iterable

NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def _words(text: str) -> list[str]:
    return [word for word in text.lower().translate(NO_PUNCTUATION).split() if word not in ("a", "an", "the")]


def exact_match(predicted: str, answers: Iterable[str]) -> bool:
    return any(_words(predicted) == _words(answer) for answer in answers)


def overlap_f1(predicted: str, answers: Iterable[str]) -> float:
    ours = Counter(_words(predicted))
    golds = (Counter(_words(answer)) for answer in answers)
    return max(2 * (ours & gold).total() / max(1, ours.total() + gold.total()) for gold in golds)
