"""Solutions to the exercises of notebook 05."""

from collections import Counter
from itertools import pairwise


def merge_once(words):
    counts = Counter()
    for pieces, count in words.items():
        for pair in pairwise(pieces):
            counts[pair] += count
    return counts.most_common(1)[0][0]


def sampling_shares(sizes, alpha):
    return sizes**alpha / (sizes**alpha).sum()


def through_english(german, spanish):
    spanish_of = dict(spanish)
    return [(text, spanish_of[english]) for english, text in german if english in spanish_of]
