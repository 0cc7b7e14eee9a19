"""Public pairs that stand in for a reader's file. Neither set is among MiniLM's listed training data."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lib
from lib.engine.encoder import SentenceEncoder
from lib.engine.training import Recipe
from lib.folders.sbert import load_cross_encoder
from sentlab.data.source import Data
from sentlab.data.splits import assign_sides, groups_of
from sentlab.evaluation.pool import Pool, by_bm25, by_vectors
from sentlab.evaluation.similarity import predict, tfidf_cosines
from sentlab.trials.trial import Trial
from sentlab.workbench.losses import SEARCH_RECIPE, STUDENT_RECIPE, Examples, with_labels
from sentlab.workbench.silver import near_misses, vetted
from sentlab.workbench.split import SHARES
from sentlab.workbench.training import layers_to_freeze, suited


def medical(data: Data, count: int) -> pd.DataFrame:
    """Two medical questions, and whether they ask the same."""
    table = data.table("medical_questions", "train").head(count)
    return table.iloc[:, :3].set_axis(["text_a", "text_b", "label"], axis=1)


def exam(data: Data, count: int) -> pd.DataFrame:
    """RACE's questions with their right answers, and without the articles. Each is from another article."""
    table = data.table("race", "train").sample(frac=1, random_state=0).drop_duplicates("article").head(count)
    answers = [
        options["ABCD".index(right)] for options, right in zip(table["options"], table["answer"], strict=True)
    ]
    return pd.DataFrame({"text_a": table["question"].tolist(), "text_b": answers, "label": 1.0})


def sides(pairs: pd.DataFrame) -> list[pd.DataFrame]:
    """Train, dev and test as `sentlab improve` deals them, however few the pairs are."""
    side, _ = assign_sides(pairs, np.array(list(SHARES.values())), balanced=True)
    return [pairs[side == i].reset_index(drop=True) for i in range(len(SHARES))]


def student(trial: Trial, model: str) -> SentenceEncoder:
    """With its lower half frozen, as in `sentlab improve`."""
    encoder = lib.load(trial.model(model))
    return trial.freeze(encoder, layers) if (layers := layers_to_freeze(encoder)) else encoder


def hard_negatives(trial: Trial, pairs: pd.DataFrame, teacher: str) -> pd.DataFrame:
    """For each question, BM25's best wrong answer that the teacher scores below the right one."""
    candidates = near_misses(pairs)
    negatives = vetted(candidates, trial.array(predict, load_cross_encoder(trial.model(teacher)), candidates))
    trial.log("share with a negative", len(negatives) / len(pairs))
    return negatives


@dataclass(frozen=True)
class Exam:
    """Each held-out question searches all the answers. With no model, BM25 does."""

    rows: int

    def pairs(self, trial: Trial) -> pd.DataFrame:
        return sides(exam(trial.data, self.rows))[0]

    def recipe(self, encoder: SentenceEncoder) -> Recipe:
        return suited(SEARCH_RECIPE, encoder)

    def score(self, trial: Trial, encoder: SentenceEncoder | None) -> None:
        _, dev, test = sides(whole := exam(trial.data, self.rows))
        pool, first_test = Pool(pd.concat([dev, test]), whole.text_b), len(Pool(dev).asked)
        ranks, decoys, _ = pool.ranks(by_bm25 if encoder is None else partial(by_vectors, encoder)).T
        groups = groups_of(test)[Pool(test).first_pairs]
        trial.score("MRR dev", 1 / ranks[:first_test], metric="MRR", split="dev")
        trial.score("MRR", 1 / ranks[first_test:], metric="MRR", groups=groups)
        trial.log("ranks", [ranks[first_test:], decoys[first_test:]])
        trial.log("answers", len(pool.answers))


@dataclass(frozen=True)
class Medical:
    """With no model, TF-IDF scores the pairs."""

    rows: int

    def examples(self, trial: Trial) -> Examples:
        return with_labels(sides(medical(trial.data, self.rows))[0])

    def recipe(self, encoder: SentenceEncoder) -> Recipe:
        return suited(replace(STUDENT_RECIPE, epochs=1), encoder)

    def score(self, trial: Trial, encoder: SentenceEncoder | None) -> None:
        test = sides(medical(trial.data, self.rows))[2]
        cosines = tfidf_cosines(test) if encoder is None else encoder.score(test.text_a, test.text_b)
        trial.score("medical", cosines, test.label, metric="average precision", groups=groups_of(test))


def write_as_it_arrives(pairs: pd.DataFrame, path: Path) -> None:
    """With a title, semicolons, labels in words, and four rows that someone added in a hurry."""
    hurried = [
        ("Is the pool open?", "", "yes"),
        ("Is the pool open?", "Can I swim today?", "?"),
        ("Where is the gate?", "How do I get in?", "YES"),
        ("How do I get in?", "Where is the gate?", "no"),
    ]
    worded = pairs.assign(label=pairs["label"].map({0: "no", 1: "yes"}))
    rows = pd.concat([pd.DataFrame(hurried, columns=pairs.columns), worded])
    body = rows.to_csv(sep=";", index=False, header=["Question 1", "Question 2", "Duplicate?"])
    path.write_text(f"Questions that we compared\n\n{body}", encoding="utf-8")
