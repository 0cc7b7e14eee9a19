"""The pair tasks of Augmented SBERT. No training sentence is in dev or test, so no silver one is."""

from dataclasses import dataclass

import pandas as pd

from lib.augsbert import BM25
from lib.errors import InputError
from sentlab.data.models import BERT, MS_MARCO, MULTILINGUAL_BERT, MULTILINGUAL_MARCO
from sentlab.data.source import Data, subset
from sentlab.data.splits import disjoint_split, sentences, without

TASKS = ("stsb", "spanish", "bws-in-topic", "bws-cross-topic", "quora", "mrpc")
USUAL = ["stsb", "spanish", "bws-in-topic", "quora", "mrpc"]  # STSb, and one of each kind in the paper
TITLES = {
    "stsb": "STSb",
    "spanish": "Spanish STS",
    "bws-in-topic": "Arguments",
    "bws-cross-topic": "Arguments, new topics",
    "quora": "Quora",
    "mrpc": "MRPC",
}
# English model -> the one that takes its place for Spanish
MULTILINGUAL = {BERT: MULTILINGUAL_BERT, MS_MARCO: MULTILINGUAL_MARCO}
# domain -> (catalogue set, the split that we divide anew)
DOMAINS = {
    "Quora": ("quora", "train"),
    "AskUbuntu": ("askubuntu", "train"),
    "Medical": ("medical_questions", "train"),
    "Sprint": ("sprint", "validation"),
    "SuperUser": ("superuser", "train"),
}
BWS_DEV, BWS_TEST = ["death penalty"], ["gun control", "school uniforms"]
FEWEST_DUPLICATES = 0.2  # their least share of a subset


@dataclass
class Sides:
    train: pd.DataFrame
    dev: pd.DataFrame
    test: pd.DataFrame
    note: str

    @property
    def binary(self) -> bool:
        return bool(self.train["label"].isin([0, 1]).all())


def metric_of(pairs: pd.DataFrame) -> str:
    return "average precision" if pairs["label"].isin([0, 1]).all() else "spearman"


def _split_anew(pairs: pd.DataFrame, by: str | None = None) -> Sides:
    pieces = [disjoint_split(part) for _, part in pairs.groupby(by)] if by else [disjoint_split(pairs)]
    train, dev, test = (pd.concat(side, ignore_index=True) for side in zip(*pieces, strict=True))
    return _separate(train, dev, test, len(pairs), "Split anew")


def _separate(train: pd.DataFrame, dev: pd.DataFrame, test: pd.DataFrame, total: int, how: str) -> Sides:
    train = without(train, sentences(dev) + sentences(test))
    lost = total - len(train) - len(dev) - len(test)
    return Sides(
        train,
        dev,
        test,
        f"{how}; {lost:,} of {total:,} pairs were dropped to keep the sides' sentences apart.",
    )


def load_domain(data: Data, domain: str) -> Sides:
    return _split_anew(data.pairs(*DOMAINS[domain]))


def domain_pairs(data: Data, domain: str, side: str, limit: int) -> pd.DataFrame:
    """At most `limit` pairs of a domain's train, dev or test side. 0 takes all.

    Sprint has one duplicate in a hundred pairs, so a plain subset would hold almost none. There, the
    duplicates are drawn first.
    """
    pairs: pd.DataFrame = getattr(load_domain(data, domain), side)
    if not 0 < limit < len(pairs) or pairs["label"].mean() >= FEWEST_DUPLICATES:
        return subset(pairs, limit)
    duplicates = subset(pairs[pairs["label"] == 1], max(1, int(FEWEST_DUPLICATES * limit)))
    others = subset(pairs[pairs["label"] == 0], max(1, limit - len(duplicates)))
    return pd.concat([duplicates, others], ignore_index=True)


def typed_questions(lines: list[str]) -> list[tuple[str, str]]:
    """What a reader types into Play."""
    pairs = []
    for number, line in enumerate(lines, 1):
        first, _, second = (part.strip() for part in line.partition("|"))
        if not first or not second or "|" in second:
            raise InputError(f"Line {number} needs two questions with one | between them.")
        pairs.append((first, second))
    return pairs


def typed_matches(lines: list[str]) -> list[tuple[str, str]]:
    """Each sentence that a reader types into Play, with its best match by BM25."""
    texts = list(dict.fromkeys(map(str.strip, lines)))
    if not (pairs := dict.fromkeys((min(pair), max(pair)) for pair in BM25(k=1).propose(texts))):
        raise InputError("BM25 needs two different sentences that share a word.")
    return [(texts[i], texts[j]) for i, j in pairs]


def load_task(data: Data, name: str) -> Sides:
    how = "Official splits"
    match name:
        case "quora":
            return load_domain(data, "Quora")
        case "bws-in-topic":
            return _split_anew(data.pairs("bws", "train"), by="topic")
        case "bws-cross-topic":
            pairs = data.pairs("bws", "train")
            topic = pairs["topic"].str.lower()
            names = sorted(set(topic))
            dev, test = (
                (BWS_DEV, BWS_TEST) if set(BWS_DEV + BWS_TEST) <= set(names) else (names[:1], names[1:3])
            )
            sides = [pairs[~topic.isin(dev + test)], pairs[topic.isin(dev)], pairs[topic.isin(test)]]
            how = f"Dev is {dev[0]}, and test is {' and '.join(test)}"
        case "spanish":
            sides = [
                data.pairs("stsb_multi_mt", "train"),
                data.pairs("stsb_multi_mt", "dev"),
                data.pairs("sts17", "test"),
            ]
            how = (
                "Machine-translated STSb stands in for the Spanish training and dev pairs of SemEval 2014-15"
            )
        case _:
            source = {"stsb": "stsb", "mrpc": "glue_pairs"}[name]
            sides = [data.pairs(source, split) for split in ("train", "validation", "test")]
    return _separate(sides[0], sides[1], sides[2], sum(map(len, sides)), how)
