"""The protocol for a user's file: every pair is a test pair."""

from dataclasses import dataclass
from functools import partial

from lib.engine.encoder import SentenceEncoder
from sentlab.data.source import Data
from sentlab.data.splits import groups_of, sentences
from sentlab.evaluation.pool import Pool, by_bm25, by_vectors
from sentlab.evaluation.similarity import predict, tfidf_cosines
from sentlab.tables.table import Table
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial
from sentlab.workbench.audit import Audit
from sentlab.workbench.evaluators import BM25, FEWEST_GROUPS, TFIDF
from sentlab.workbench.output import one_line
from sentlab.workbench.protocol import Protocol

FEWEST_PAIRS = 20
UNITS = {
    "spearman": "Spearman's ρ × 100",
    "average precision": "Average precision × 100",
    "MRR": "Mean reciprocal rank × 100 of each question's answer, among all the file's answers",
}


@dataclass(frozen=True)
class PairFile:
    """With no model, it scores the cheap baseline."""

    found: Audit
    metric: str

    def texts(self, data: Data) -> list[str]:
        return sentences(self.found.pairs)

    def score(self, trial: Trial, model: SentenceEncoder | None) -> None:
        pairs, name = self.found.pairs, one_line(self.found.file.name)
        chains = groups_of(pairs)  # pairs that share a sentence are resampled together
        groups = chains if len(set(chains)) >= FEWEST_GROUPS else None
        if self.found.positive:
            pool = Pool(pairs, key=str)
            ranks = pool.ranks(by_bm25 if model is None else partial(by_vectors, model))[:, 0]
            trial.score(
                name, 1 / ranks, metric="MRR", groups=None if groups is None else groups[pool.first_pairs]
            )
        else:
            scores = tfidf_cosines(pairs) if model is None else predict(model, pairs)
            trial.score(name, scores, pairs["label"], metric=self.metric, groups=groups)


class OwnPairs(Protocol):
    def __init__(self, found: Audit) -> None:
        if found.positive:
            found.require_answers(FEWEST_PAIRS)
            self.metric, self.baseline = "MRR", BM25
        else:
            found.require(FEWEST_PAIRS, others=2)
            self.metric, self.baseline = "average precision" if found.binary else "spearman", TFIDF
        self.task = PairFile(found, self.metric)

    def table(self, found: Results) -> Table:
        title = f"Your {len(self.task.found.pairs):,} pairs"
        return Table("pairs", title, UNITS[self.metric], found.sets(next(iter(found))))

    def origin(self, name: str) -> str:
        return "your file"
