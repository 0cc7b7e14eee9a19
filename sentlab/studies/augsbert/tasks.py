"""What the experiments train on and are scored on. With no model, a task scores TF-IDF."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from lib.engine.device import shifted
from sentlab.data.models import BERT, MS_MARCO, MULTILINGUAL_BERT, MULTILINGUAL_MARCO
from sentlab.data.source import rows, subset
from sentlab.data.splits import groups_of
from sentlab.evaluation.similarity import Scorer, predict, tfidf_cosines
from sentlab.studies.augsbert.learners import Learner
from sentlab.studies.augsbert.splits import domain_pairs, load_domain, load_task, metric_of
from sentlab.trials.results import METRICS
from sentlab.trials.trial import Trial

MULTILINGUAL = {BERT: MULTILINGUAL_BERT, MS_MARCO: MULTILINGUAL_MARCO}


def _score(trial: Trial, model: Scorer | None, name: str, pairs: pd.DataFrame, split: str = "test") -> None:
    """Pairs that share a sentence are resampled together."""
    scores = predict(model, pairs) if model else tfidf_cosines(pairs)
    trial.score(name, scores, pairs.label, metric=metric_of(pairs), split=split, groups=groups_of(pairs))


def _dev_score(model: Scorer, dev: pd.DataFrame) -> Callable[[], float]:
    metric: Any = METRICS[metric_of(dev)]
    return lambda: metric(predict(model, dev), dev.label)


@dataclass(frozen=True)
class InDomain:
    """One of `splits.TITLES`, with its two models and its sizes."""

    name: str
    teacher: Learner
    student: Learner
    gold_pairs: int
    gold_copies: int  # among a student's pairs
    k: int
    dev_pairs: int
    test_pairs: int
    redrawn: bool = True  # whether each seed has gold pairs of its own
    both_orders: bool = True  # whether the teacher sees each of them as (a, b) and as (b, a)

    def on(self, name: str) -> Self:
        """The same design on another task. For Spanish, multilingual models stand in for ours."""
        swaps = MULTILINGUAL if name == "spanish" else {}
        teacher, student = (replace(x, name=swaps.get(x.name, x.name)) for x in (self.teacher, self.student))
        return replace(self, name=name, teacher=teacher, student=student)

    def _side(self, trial: Trial, side: str, limit: int) -> pd.DataFrame:
        return subset(getattr(load_task(trial.data, self.name), side), limit)

    def gold(self, trial: Trial) -> pd.DataFrame:
        if not self.redrawn:
            return self._side(trial, "train", self.gold_pairs)
        drawn = self._side(trial, "train", 0).sample(frac=1, random_state=shifted(trial.seed))
        return drawn.head(self.gold_pairs).reset_index(drop=True)

    def for_teacher(self, gold: pd.DataFrame) -> list[tuple[Any, ...]]:
        examples = rows(gold)
        return examples + [(b, a, label) for a, b, label in examples if self.both_orders]

    def dev_score(self, trial: Trial, model: Scorer) -> Callable[[], float]:
        return _dev_score(model, self._side(trial, "dev", self.dev_pairs))

    def score(self, trial: Trial, model: Scorer | None = None) -> None:
        _score(trial, model, self.name, self._side(trial, "test", self.test_pairs))
        _score(trial, model, f"{self.name} dev", self._side(trial, "dev", self.dev_pairs), "dev")


@dataclass(frozen=True)
class Domains:
    """The forums of `splits.DOMAINS`, of each of which so many pairs are used."""

    train_pairs: int
    dev_pairs: int
    test_pairs: int

    def pairs(self, trial: Trial, domain: str) -> pd.DataFrame:
        return domain_pairs(trial.data, domain, "train", self.train_pairs)

    def further_pairs(self, trial: Trial, domain: str) -> pd.DataFrame:
        """As many again, which the teacher has not seen. If they are too few, its own fill the gap."""
        sides, used = load_domain(trial.data, domain), self.pairs(trial, domain)
        every = pd.concat([used, sides.train, sides.dev, sides.test], ignore_index=True)
        unseen = every[len(used) :][~every.duplicated(["text_a", "text_b"])[len(used) :]]
        return pd.concat([subset(unseen, len(used)), used], ignore_index=True).head(len(used))

    def dev_score(self, trial: Trial, model: Scorer, domain: str) -> Callable[[], float]:
        return _dev_score(model, domain_pairs(trial.data, domain, "dev", self.dev_pairs))

    def score(self, trial: Trial, model: Scorer | None, domains: list[str]) -> None:
        for domain in domains:
            _score(trial, model, domain, domain_pairs(trial.data, domain, "test", self.test_pairs))
