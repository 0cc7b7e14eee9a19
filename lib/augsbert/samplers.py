"""Five ways to make new pairs from the sentences of the gold training pairs (§3.1)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import bm25s
import numpy as np
import pandas as pd

from lib.augsbert.density import keep_by_density, keep_by_ratio, keep_in_sequence
from lib.augsbert.terms import terms
from lib.engine.encoder import SentenceEncoder
from lib.engine.neighbours import top_k
from lib.engine.sentences import number_sentences
from lib.errors import InputError

Proposals = Iterator[tuple[int, int]]


class Sampler:
    """A sampler proposes pairs before the teacher scores them, and may discard some afterwards."""

    why_none = "every pair that it proposed is gold already"

    def propose(self, sentences: list[str]) -> Proposals:
        """Pairs (i, j) of positions in `sentences`."""
        raise NotImplementedError

    def budget(self, possible: int) -> int:
        """How many of the `possible` new pairs to take at most."""
        return possible

    def keep(self, silver: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
        """The scored pairs that are to be trained on."""
        return silver

    def pairs(self, gold: pd.DataFrame) -> pd.DataFrame:
        """The proposals without self pairs, mirrors, repeats and gold pairs."""
        texts = [*gold["text_a"], *gold["text_b"]]
        numbers = number_sentences(texts)
        sentences = [texts[first] for first in np.unique(numbers, return_index=True)[1]]
        taken = {(min(i, j), max(i, j)) for i, j in numbers.reshape(2, -1).T.tolist() if i != j}
        possible = len(sentences) * (len(sentences) - 1) // 2 - len(taken)

        def unseen() -> Iterator[tuple[str, str]]:
            for i, j in self.propose(sentences):
                if i != j and (pair := (min(i, j), max(i, j))) not in taken:
                    taken.add(pair)
                    yield sentences[pair[0]], sentences[pair[1]]

        found = list(islice(unseen(), self.budget(possible)))
        if not found:
            reason = self.why_none if possible else "the sentences form no pair that is not gold already"
            warnings.warn(f"{type(self).__name__} found no new pairs: {reason}.", stacklevel=2)
        return pd.DataFrame(found, columns=["text_a", "text_b"])


def _at_least_one(name: str, value: int) -> int:
    if value < 1:
        raise InputError(f"{name} must be at least 1, not {value}.")
    return value


@dataclass
class Random(Sampler):
    """RS: any two sentences. With the same seed, a smaller sample is the start of a larger one."""

    count: int
    seed: int = 0

    def budget(self, possible: int) -> int:
        return min(_at_least_one("count", self.count), possible)

    def propose(self, sentences: list[str]) -> Proposals:
        rng = np.random.default_rng(self.seed)
        while True:
            yield from rng.integers(len(sentences), size=(1_024, 2)).tolist()


@dataclass
class KDE(Random):
    """KDE: score `count` random pairs, then thin them out until their scores look more like gold's."""

    sequential: bool = False  # compare gold with the pairs kept so far, and not with all that were scored
    wanted: int = 0  # keep at most about so many, which then match gold more closely; 0 is the paper's rule

    def keep(self, silver: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
        scores = gold["label"].to_numpy(), silver["label"].to_numpy()
        rng = np.random.default_rng([self.seed, 1])
        if gold["label"].isin([0, 1]).all():
            return silver[keep_by_ratio(*scores, rng)]
        if self.sequential:
            return silver[keep_in_sequence(*scores, rng)]
        share = min(1, self.wanted / len(silver)) if self.wanted else 1
        return silver[keep_by_density(*scores, rng, share)]


@dataclass
class BM25(Sampler):
    """BM25: each sentence with the k others that share the most, and the rarest, words with it."""

    k: int = 3
    why_none = "no sentence shares a word with any but its gold partners"

    def propose(self, sentences: list[str]) -> Proposals:
        k, documents = _at_least_one("k", self.k), [terms(sentence) for sentence in sentences]
        if not any(documents):
            return
        index = bm25s.BM25()
        index.index(documents, show_progress=False)
        for i, query in enumerate(documents):
            if query:
                scores = index.get_scores(query)  # one row of the n × n matrix at a time
                scores[i] = 0
                yield from ((i, j) for j in _best_hits(scores, k))


def _best_hits(scores: np.ndarray, k: int) -> list[int]:
    """The k highest scores above zero. The earlier sentence wins a tie."""
    bar = np.partition(scores, -k)[-k] if k < len(scores) else 0
    hits = np.flatnonzero(scores >= bar if bar > 0 else scores > 0)
    return hits[np.argsort(-scores[hits], kind="stable")[:k]].tolist()


@dataclass
class Semantic(Sampler):
    """SS: each sentence with its k nearest by cosine, according to a bi-encoder trained on gold."""

    encoder: SentenceEncoder
    k: int = 3

    def propose(self, sentences: list[str]) -> Proposals:
        _, nearest = top_k(self.encoder.encode(sentences, mixed_precision=True), k=self.k)
        return ((i, j) for i, row in enumerate(nearest.tolist()) for j in row)


@dataclass
class Union(Sampler):
    """BM25 + SS: what either search finds."""

    lexical: BM25
    semantic: Semantic

    def propose(self, sentences: list[str]) -> Proposals:
        yield from self.lexical.propose(sentences)
        yield from self.semantic.propose(sentences)
