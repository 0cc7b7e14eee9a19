"""Solutions to the exercises of notebook 05."""

from collections import defaultdict

import numpy as np


def remove_means(vectors, languages):
    means = {language: vectors[languages == language].mean(axis=0) for language in set(languages)}
    return vectors - np.stack([means[language] for language in languages])


def sampling_shares(sizes, alpha):
    return sizes**alpha / (sizes**alpha).sum()


def through_english(german, spanish):
    # A list for each English text, since it may have several translations.
    spanish_of = defaultdict(list)
    for english, text in spanish:
        spanish_of[english].append(text)
    return [(text, partner) for english, text in german for partner in spanish_of[english]]
