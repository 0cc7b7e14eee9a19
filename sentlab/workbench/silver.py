"""Silver pairs: new pairs of the training and unlabelled texts, which a teacher has scored."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from lib.augsbert import BM25
from lib.augsbert.silver import CHUNK
from lib.engine.encoder import SentenceEncoder
from lib.sbert import CrossEncoder
from sentlab.cache.stages import Stages
from sentlab.data.source import subset
from sentlab.data.splits import sentences, without
from sentlab.evaluation.pool import Pool, by_bm25, by_vectors
from sentlab.evaluation.similarity import predict

MOST_UNLABELLED = 20_000  # texts
SILVER_PER_GOLD = 6  # in lesson 03, the gain grows up to about ten
CANDIDATES = 2  # that each search proposes for a question
PARTNERS = 5  # that BM25 proposes for a text with no direction


def _alone(texts: Iterable[str]) -> pd.DataFrame:
    """Each text paired with itself, for the functions that take pairs."""
    listed = list(texts)
    return pd.DataFrame({"text_a": listed, "text_b": listed}, dtype=str)


def usable_texts(unlabelled: Iterable[str], held_out: pd.DataFrame) -> list[str]:
    """No sentence of a dev or test pair may reach a student by way of the silver pairs."""
    return subset(without(_alone(unlabelled), sentences(held_out)), MOST_UNLABELLED)["text_a"].tolist()


def most_pairs(gold: pd.DataFrame, unlabelled: list[str]) -> int:
    return SILVER_PER_GOLD * len(gold) + len(unlabelled)


def teacher_scores(teacher: CrossEncoder, pairs: pd.DataFrame, stages: Stages) -> np.ndarray:
    """Cached in chunks, so that an interrupted run loses few."""
    scores = np.empty(len(pairs))
    for start in range(0, len(pairs), CHUNK):
        scores[start : start + CHUNK] = stages.array(predict, teacher, pairs.iloc[start : start + CHUNK])
    return scores


def neighbours(gold: pd.DataFrame, unlabelled: list[str]) -> pd.DataFrame:
    """For pairs with no direction: any text with the others that share most words with it."""
    return BM25(PARTNERS).pairs(pd.concat([gold, _alone(unlabelled)]))


def near_documents(student: SentenceEncoder, gold: pd.DataFrame, unlabelled: list[str]) -> pd.DataFrame:
    """For pairs with a direction: each query with the nearest documents that it has no label for."""
    pool, pairs = Pool(gold, unlabelled), []
    for search in (by_bm25, partial(by_vectors, student)):
        for query, documents in zip(pool.asked["text_a"], pool.near_misses(search, CANDIDATES), strict=True):
            pairs += [(query, document) for document in documents]
    return pd.DataFrame(pairs, columns=["text_a", "text_b"]).drop_duplicates()


def labelled_pairs(
    student: SentenceEncoder,
    teacher: CrossEncoder,
    gold: pd.DataFrame,
    unlabelled: list[str],
    directed: bool,
    stages: Stages,
) -> pd.DataFrame:
    """Augmented SBERT's silver pairs, for a file with labels."""
    proposed = near_documents(student, gold, unlabelled) if directed else neighbours(gold, unlabelled)
    pairs = subset(proposed, most_pairs(gold, unlabelled)).reset_index(drop=True)
    return pairs.assign(label=teacher_scores(teacher, pairs, stages))


def near_misses(gold: pd.DataFrame, more_answers: Iterable[str] = ()) -> pd.DataFrame:
    """Each question's right answers (label 1), then the wrong ones that BM25 likes best (label 0)."""
    pool = Pool(gold, more_answers)
    found = zip(pool.asked["text_a"], pool.right, pool.near_misses(by_bm25, CANDIDATES), strict=True)
    rows = []
    for question, right, wrong in found:
        rows += [(question, pool.answers[i], 1) for i in right] + [(question, text, 0) for text in wrong]
    return pd.DataFrame(rows, columns=["text_a", "text_b", "label"])


def vetted(candidates: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
    """For each question, the first wrong answer that the teacher too puts below a right one, with its score.

    One that the teacher prefers may well be right, and pushing it away would teach a falsehood.
    """
    right, scored = candidates["label"] == 1, candidates.assign(label=scores)
    bar = scored["label"].where(right).groupby(scored["text_a"]).transform("max")
    return scored[~right & (scored["label"] < bar)].drop_duplicates("text_a").reset_index(drop=True)


def hard_negatives(
    teacher: CrossEncoder, gold: pd.DataFrame, unlabelled: list[str], stages: Stages
) -> pd.DataFrame:
    """The silver pairs for a file with no labels: wrong answers that look right."""
    candidates = near_misses(gold, unlabelled)
    return vetted(candidates, teacher_scores(teacher, candidates, stages))
