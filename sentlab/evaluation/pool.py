"""Finding each question's answer in a whole pool of answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import bm25s
import numpy as np
import pandas as pd

from lib.augsbert.terms import terms
from lib.engine.encoder import SentenceEncoder
from lib.engine.sentences import sentence_key

# From questions and answers to a row of scores for each question.
Search = Callable[[Sequence[str], Sequence[str]], Iterable[np.ndarray]]
BLOCK = 256  # questions whose scores are held at a time


def by_bm25(questions: Sequence[str], answers: Sequence[str]) -> Iterator[np.ndarray]:
    """The cheap baseline: shared words, of which the rare ones count most."""
    index = bm25s.BM25()
    index.index([terms(answer) or [" "] for answer in answers], show_progress=False)
    for words in map(terms, questions):
        yield index.get_scores(words) if words else np.zeros(len(answers))


def by_vectors(
    encoder: SentenceEncoder, questions: Sequence[str], answers: Sequence[str]
) -> Iterator[np.ndarray]:
    asked, pool = encoder.for_queries().encode(questions), encoder.for_documents().encode(answers)
    for start in range(0, len(asked), BLOCK):
        yield from encoder.similarity(asked[start : start + BLOCK], pool)


def distinct(texts: Iterable[str], key: Callable[[str], str]) -> list[str]:
    """The first copy of each sentence."""
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(key(text), text)
    return list(first.values())


class Pool:
    """The distinct questions of some pairs, and the distinct answers among which each is to find its own.

    Texts with the same `key` count as one.
    """

    def __init__(
        self, pairs: pd.DataFrame, others: Iterable[str] = (), key: Callable[[str], str] = sentence_key
    ) -> None:
        self.answers = distinct([*pairs["text_b"], *others], key)
        place = {key(answer): i for i, answer in enumerate(self.answers)}
        keys, right = pairs["text_a"].map(key), pairs["text_b"].map(key).map(place)
        self.first_pairs = np.flatnonzero(~keys.duplicated())  # of each question
        self.asked = pairs.iloc[self.first_pairs].reset_index(drop=True)
        self.right = [sorted(set(some)) for _, some in right.groupby(pd.factorize(keys)[0])]
        self._itself = [place.get(question) for question in keys.unique()]

    def _rows(self, search: Search) -> Iterator[tuple[np.ndarray, list[int]]]:
        """Each question's scores and right answers. A question that is in the pool does not find itself."""
        rows = search(self.asked["text_a"].tolist(), self.answers)
        for row, right, itself in zip(rows, self.right, self._itself, strict=True):
            scores = np.array(row, float)
            if itself is not None and itself not in right:
                scores[itself] = -np.inf
            yield scores, right

    def ranks(self, search: Search) -> np.ndarray:
        """(questions, 3): the rank of the best right answer, from 1; that of a decoy; the top answer's place.

        The decoy is another question's answer, so its rank shows what chance would give.
        """
        rng, held_out, found = np.random.default_rng(0), np.unique(np.concatenate(self.right)), []
        for scores, right in self._rows(search):
            wrong, others = np.delete(scores, right), held_out[~np.isin(held_out, right)]
            decoys = rng.choice(others, min(len(right), len(others)), replace=False) if len(others) else right
            rank, decoy = _rank(scores[right], wrong), _rank(scores[decoys], np.delete(scores, decoys))
            found.append((rank, decoy, scores.argmax()))
        return np.array(found, float)

    def near_misses(self, search: Search, k: int) -> list[list[str]]:
        """For each question, up to k wrong answers that score above 0, best first."""
        found = []
        for scores, right in self._rows(search):
            scores[right] = 0
            found.append([self.answers[i] for i in np.argsort(-scores, kind="stable")[:k] if scores[i] > 0])
        return found


def _rank(own: np.ndarray, others: np.ndarray) -> float:
    """Equal scores share their places, so a search that scores all alike finds nothing."""
    return 1 + (others > own.max()).sum() + (others == own.max()).sum() / 2


def mrr(ranks: np.ndarray) -> float:
    """The mean reciprocal rank × 100."""
    return 100 * float(np.mean(1 / ranks))


def recall(ranks: np.ndarray, k: int) -> float:
    """The % of questions with a right answer among their first k."""
    return 100 * float(np.mean(ranks <= k))
