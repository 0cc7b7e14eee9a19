"""Look-alikes of the Wikipedia section triplets, built from WikiText."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import pandas as pd

Article = list[list[str]]  # sections, each a list of sentences


def read_articles(lines: Iterable[str], longest: int = 30) -> list[Article]:
    """The articles with two or more sections, as sentences of 5 to `longest` words."""
    found: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    article = section = 0
    for line in lines:
        if heading := re.fullmatch(r"((?:= )+)[^=].* =", line.strip()):
            depth = heading[1].count("=")
            article += depth == 1
            section = 0 if depth == 1 else section + (depth == 2)
        elif section:  # an article's lead sums up all its sections, so it is left out
            text = re.sub(r" @(.)@ ", r"\1", line).replace("<unk>", " ")
            for sentence in re.split(r"(?<= [.!?]) ", text):
                if 5 <= len(words := sentence.split()) <= longest:
                    found[article][section].append(" ".join(words))
    copies = Counter(text for parts in found.values() for part in parts.values() for text in part)
    articles = [
        [[text for text in part if copies[text] == 1] for part in parts.values()] for parts in found.values()
    ]
    articles = [[part for part in parts if len(part) >= 2] for parts in articles]
    return [parts for parts in articles if len(parts) >= 2]


def section_triplets(articles: list[Article], count: int) -> pd.DataFrame:
    """Anchor and positive share a section; the negative is from another section of that article."""
    rng = random.Random(0)
    triplets = []
    for index in rng.choices(range(len(articles)), [sum(map(len, parts)) for parts in articles], k=count):
        same, other = rng.sample(articles[index], 2)
        triplets.append((*rng.sample(same, 2), rng.choice(other), index))
    return pd.DataFrame(triplets, columns=["anchor", "positive", "negative", "article"])
