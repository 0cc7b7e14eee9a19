"""The data of the Sentence-BERT experiments, as each of them takes it."""

from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from lib.errors import InputError
from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data, subset
from sentlab.data.splits import sentences, without
from sentlab.studies.sbert.claims import STS_SETS
from sentlab.studies.sbert.sections import read_articles, section_triplets

TESTS_PER_TRIPLET = 4  # scoring one is cheap, since they share their sentences


def sts_tests(data: Data, labels: Iterable[str], limit: int) -> dict[str, pd.DataFrame]:
    """STSb is always whole."""
    return {name: data.pairs(STS_SETS[name], "test", limit=0 if name == "STSb" else limit) for name in labels}


def nli_pairs(data: Data, count: int, longest: int) -> pd.DataFrame:
    """Pairs of at most `longest` words in all (0 for any), without the sentences on which STS is scored.

    NLI and STS both draw on image captions, so some sentences occur in both.
    """
    pairs = data.pairs("all_nli", "train")
    if longest:
        pairs = pairs[(pairs.text_a + " " + pairs.text_b).str.split().str.len() <= longest]
    if data.kind != "sample":  # whose sets are all made of the same few sentences
        scored = [*sts_tests(data, STS_SETS, 0).values(), data.pairs("stsb", "validation")]
        pairs = without(pairs, sentences(pd.concat(scored)))
    return subset(pairs, count)


def triplets(data: Data, count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Train and test, from different articles: the paper's, or else look-alikes built from WikiText."""
    with suppress(MissingData):
        train = data.table("wikipedia_sections", "train", limit=count)
        return train, data.table("wikipedia_sections", "test", limit=TESTS_PER_TRIPLET * count)
    seen, unseen = (read_articles(data.table("wikitext", split).text) for split in ("train", "validation"))
    count = count or 20_000
    return section_triplets(seen, count), section_triplets(unseen, TESTS_PER_TRIPLET * count)


def transfer_tasks(data: Data, limit: int) -> dict[str, tuple[pd.DataFrame, int]]:
    """Each task's rows, and how many of the first are for training: 0 where there is no official split.

    SentEval's own five are left out if the source lacks them, as the Hub does.
    """

    def joined(name: str, config: str, *splits: str) -> tuple[pd.DataFrame, int]:
        parts = [data.table(name, split, config, limit) for split in splits]
        return pd.concat(parts, ignore_index=True), sum(map(len, parts[:-1]))

    tasks = {}
    with suppress(MissingData):
        tasks = {name: joined("senteval", name.lower(), "train") for name in ("MR", "CR", "SUBJ", "MPQA")}
        tasks["TREC"] = joined("senteval", "trec", "train", "test")
    return tasks | {
        "SST": joined("glue_single", "sst2", "train", "validation"),  # GLUE hides its test labels
        "MRPC": joined("glue_pairs", "mrpc", "train", "test"),
    }


def arguments(data: Data, topics: int) -> pd.DataFrame:
    """The pairs of the first few topics."""
    pairs = data.pairs("bws", "train")
    return pairs[pairs.topic.isin(sorted(set(pairs.topic))[: max(2, topics)])]


def typed_pairs(lines: Iterable[str]) -> list[tuple[str, str, float]]:
    """From lines of the form "first | second | score"."""
    pairs = []
    for number, line in enumerate(lines, 1):
        *texts, score = (part.strip() for part in line.split("|"))
        if len(texts) != 2 or not all(texts) or not 0 <= pd.to_numeric(score, errors="coerce") <= 1:
            raise InputError(
                f"Line {number} should read: first sentence | second sentence | score from 0 to 1."
            )
        pairs.append((texts[0], texts[1], float(score)))
    return pairs
