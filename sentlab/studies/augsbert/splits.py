"""The pair tasks of Augmented SBERT. No training sentence is in dev or test, so no silver one is."""

from dataclasses import dataclass

import pandas as pd

from sentlab.data.source import Data, subset
from sentlab.data.splits import disjoint_split, sentences, without

MAIN = ("captions", "headlines")
OTHERS = ("spanish", "bws-cross-topic", "bws-in-topic", "mrpc")  # the rest of the paper's
TITLES = {
    "captions": "Captions",
    "headlines": "Headlines",
    "questions": "Questions",
    "stsb": "STSb",
    "spanish": "Spanish STS",
    "bws-in-topic": "Arguments",
    "bws-cross-topic": "Arguments, new topics",
    "quora": "Quora",
    "mrpc": "MRPC",
}
# domain -> (catalogue set, the split that we divide anew)
DOMAINS = {
    "Quora": ("quora", "train"),
    "AskUbuntu": ("askubuntu", "train"),
    "Medical": ("medical_questions", "train"),
    "Sprint": ("sprint", "validation"),
    "SuperUser": ("superuser", "train"),
}
BWS_DEV, BWS_TEST = ["death penalty"], ["gun control", "school uniforms"]
CAPTIONS = {"train": 2_000, "validation": 625, "test": 625}  # STSb's first rows
HEADLINES = {"train": 1_999, "validation": 250, "test": 250}  # its last rows
RESHARED = 0.4, 0.15, 0.45  # of the training headlines, since those dev and test sets are too small alone
FRESH = 0.65, 0.35  # of an earlier training side: to draw gold from, and to test on
FEWEST_DUPLICATES = 0.2  # their least share of a subset


@dataclass
class Sides:
    train: pd.DataFrame
    dev: pd.DataFrame
    test: pd.DataFrame

    @property
    def binary(self) -> bool:
        return bool(self.train["label"].isin([0, 1]).all())


def metric_of(pairs: pd.DataFrame) -> str:
    return "average precision" if pairs["label"].isin([0, 1]).all() else "spearman"


def _split_anew(pairs: pd.DataFrame, by: str | None = None) -> Sides:
    pieces = [disjoint_split(part) for _, part in pairs.groupby(by)] if by else [disjoint_split(pairs)]
    train, dev, test = (pd.concat(side, ignore_index=True) for side in zip(*pieces, strict=True))
    return _separate(train, dev, test)


def _separate(train: pd.DataFrame, dev: pd.DataFrame, test: pd.DataFrame) -> Sides:
    return Sides(without(train, sentences(dev) + sentences(test)), dev, test)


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


def load_task(data: Data, name: str) -> Sides:
    match name:
        case "captions":
            train, dev, test = (data.pairs("stsb", split).head(rows) for split, rows in CAPTIONS.items())
            train, fresh = disjoint_split(without(train, sentences(dev) + sentences(test)), FRESH)
            return Sides(train, dev, pd.concat([test, fresh], ignore_index=True))
        case "headlines":
            train, dev, test = (data.pairs("stsb", split).tail(rows) for split, rows in HEADLINES.items())
            train, *more = disjoint_split(without(train, sentences(dev) + sentences(test)), RESHARED)
            dev, test = (pd.concat(parts, ignore_index=True) for parts in zip((dev, test), more, strict=True))
            return Sides(train, without(dev, sentences(test)), test)
        case "questions":
            earlier = load_domain(data, "Quora")
            train, fresh = disjoint_split(earlier.train, FRESH)
            return Sides(train, earlier.dev, fresh)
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
        case "spanish":
            sides = [
                data.pairs("stsb_multi_mt", "train"),
                data.pairs("stsb_multi_mt", "dev"),
                data.pairs("sts17", "test"),
            ]
        case _:
            source = {"stsb": "stsb", "mrpc": "glue_pairs"}[name]
            sides = [data.pairs(source, split) for split in ("train", "validation", "test")]
    return _separate(sides[0], sides[1], sides[2])
