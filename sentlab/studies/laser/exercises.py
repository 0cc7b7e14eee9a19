"""Checks for the exercises of notebooks 05 and 06."""

from collections.abc import Callable

import numpy as np

from sentlab.lesson.marking import Answer, Wrong, expect, returns


def _remove_means(answer: Answer) -> None:
    vectors = np.array([[1.0, 4], [10, 0], [3, 0], [14, 2]])
    expect(
        answer(vectors.copy(), np.array(["de", "fr", "de", "fr"])),
        [[-1, 2], [-2, -1], [1, -2], [2, 1]],
        (vectors - vectors.mean(axis=0), "that is the mean of all the languages. Each has its own"),
        ([[-1, 2], [1, -2], [-2, -1], [2, 1]], "keep the rows in their order"),
        (vectors - [[2], [6.5], [2], [6.5]], "the mean is a vector, with a number for each feature"),
    )


def _sampling_shares(answer: Answer) -> None:
    expect(
        answer(np.array([900, 100]), 0.5),
        [0.75, 0.25],
        ([0.9, 0.1], "those are the corpus's own shares. Raise the sizes to the power alpha first"),
        ([30, 10], "the shares must add up to 1"),
        (np.sqrt([0.9, 0.1]), "the shares must add up to 1"),
    )


@returns("a list of (German, Spanish) pairs")
def _through_english(answer: Answer) -> None:
    german = [("Snow.", "Schnee."), ("Rain.", "Regen."), ("Rain.", "Es regnet."), ("Fog.", "Nebel.")]
    spanish = [("Rain.", "Lluvia."), ("Sun.", "Sol."), ("Snow.", "Nieve.")]
    wanted = [("Es regnet.", "Lluvia."), ("Regen.", "Lluvia."), ("Schnee.", "Nieve.")]
    pairs = sorted((left, right) for left, right in answer(german, spanish))
    if ("Schnee.", "Lluvia.") in pairs:
        raise Wrong("you paired the lists by position. Match them on their English sentence", wanted)
    if len(pairs) == 2:
        raise Wrong("one English sentence has two German translations, and you lost one", wanted)
    if pairs != wanted:
        raise Wrong("these are not the three (German, Spanish) pairs that share their English", wanted)


def _search_error(answer: Answer) -> None:
    sources = np.array([[1, 0], [0.8, 0.6], [0, 1], [-1, 0]])
    targets = np.array([[1, 0.1], [0.6, 0.8], [-0.1, 1], [8, 6]])
    expect(
        answer(sources, targets),
        50,
        (0.5, "give the error in %"),
        (100, "long vectors win your search. Normalise them first"),
        (25, "you searched from the targets to the sources"),
    )


@returns("a list of (source, target) pairs")
def _agreed_pairs(answer: Answer) -> None:
    scores = np.array([[0.2, 0.9, 0.1, 0.3], [0.1, 0.8, 0.3, 0.2], [0.4, 0.1, 0.5, 0.7]])
    pairs, wanted = sorted((int(i), int(j)) for i, j in answer(scores)), [(0, 1), (2, 3)]
    if (1, 1) in pairs:
        raise Wrong("source 1 likes target 1 best, but that target prefers source 0", wanted)
    if pairs == [(1, 0), (3, 2)]:
        raise Wrong("give the source first, which is the row", wanted)
    if pairs != wanted:
        raise Wrong("keep a pair only if it is the best of its row and of its column", wanted)


def _mining_f1(answer: Answer) -> None:
    expect(
        answer([(0, 0, 1.3), (1, 5, 1.2), (2, 2, 1.1), (3, 3, 0.9)], {(0, 0), (2, 2), (3, 3), (4, 4)}, 1.0),
        4 / 7,
        (2 / 3, "recall is over all gold pairs, even those that were never proposed"),
        (0.75, "you kept a pair that scores below the threshold"),
    )


CHECKS: dict[str, Callable[[Answer], None]] = {
    "remove_means": _remove_means,
    "sampling_shares": _sampling_shares,
    "through_english": _through_english,
    "search_error": _search_error,
    "agreed_pairs": _agreed_pairs,
    "mining_f1": _mining_f1,
}
