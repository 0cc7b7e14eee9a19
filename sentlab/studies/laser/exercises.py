"""The exercises of notebooks 05 and 06: their inputs, and the usual mistakes."""

import numpy as np
from numpy.random import Generator

from sentlab.lesson.exercises import Arguments, Exercise, clear_winner, decimals, solutions

solved = solutions("05_laser_training", "06_laser_evaluation")
# Some English words have two translations, and some translations have two English words.
GERMAN = [("car", "Auto"), ("car", "Wagen"), ("lock", "Schloss"), ("castle", "Schloss"), ("toe", "Zeh")]
GERMAN += [("finger", "Finger"), ("fog", "Nebel"), ("castle", "Burg")]
SPANISH = [("car", "coche"), ("car", "carro"), ("lock", "candado"), ("castle", "castillo"), ("toe", "dedo")]
SPANISH += [("finger", "dedo"), ("sun", "sol"), ("lock", "cerradura")]


def _vectors_and_languages(rng: Generator, size: int) -> Arguments:
    return decimals(rng, size + 1, int(rng.integers(2, 4))), rng.choice(["de", "es", "fr"], size + 1)


def _corpora(rng: Generator, size: int) -> Arguments:
    counts = rng.integers(1, size + 1, 2)
    return tuple(
        [corpus[i] for i in rng.permutation(len(corpus))[:count]]
        for corpus, count in zip((GERMAN, SPANISH), counts, strict=True)
    )


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _error(scores: np.ndarray) -> float:
    return 100 * np.mean(scores.argmax(axis=1) != np.arange(len(scores)))


def _distinct_scores(rng: Generator, size: int) -> Arguments:
    return (rng.choice(np.arange(-50, 100) / 100, rng.integers(1, size + 1, 2), replace=False),)


def _mined_and_gold(rng: Generator, size: int) -> Arguments:
    """Scores are coarse, so that some equal the threshold."""
    threshold, *scores = (rng.integers(9, 14, size + 1) / 10).tolist()
    targets = rng.permutation(size + 2).tolist()
    gold = {(source, targets[source]) for source in rng.integers(0, size + 2, size).tolist()}
    mined = [(i, targets[i if rng.random() < 0.7 else i + 1], score) for i, score in enumerate(scores)]
    return mined, gold, threshold


EXERCISES = [
    Exercise(
        solved.remove_means,
        _vectors_and_languages,
        mistakes={
            "that is the mean of all the languages. Each has its own": lambda x, languages: (
                x - x.mean(axis=0)
            ),
            "keep the rows in their order": (
                lambda x, languages: solved.remove_means(x, languages)[languages.argsort(kind="stable")]
            ),
            "a language's mean is a vector, with a number for each feature": (
                lambda x, languages: x - np.array([[x[languages == own].mean()] for own in languages])
            ),
        },
    ),
    Exercise(
        solved.sampling_shares,
        lambda rng, size: (100 * rng.integers(1, 10, size + 1), float(rng.choice([0, 0.3, 0.5, 0.7, 1]))),
        mistakes={
            "those are the corpus's own shares. Raise the sizes to the power alpha first": (
                lambda sizes, alpha: sizes / sizes.sum()
            ),
            "the shares must add up to 1": lambda sizes, alpha: sizes**alpha,
            "after the power, the shares no longer add up to 1": (
                lambda sizes, alpha: (sizes / sizes.sum()) ** alpha
            ),
            "divide by the sum of the powers, not of the sizes": (
                lambda sizes, alpha: sizes**alpha / sizes.sum()
            ),
        },
    ),
    Exercise(
        solved.through_english,
        _corpora,
        edges=[(GERMAN[:1], SPANISH[:2]), (GERMAN[:2], SPANISH[:1]), (GERMAN, SPANISH)],
        tidy=sorted,
        mistakes={
            "you paired the lists by position. Match them on their English": (
                lambda german, spanish: [(de, es) for (_, de), (_, es) in zip(german, spanish, strict=False)]
            ),
            "an English text may have several Spanish translations, and a dict keeps only the last": (
                lambda german, spanish: solved.through_english(german, dict(spanish).items())
            ),
            "an English text may have several German translations, and a dict keeps only the last": (
                lambda german, spanish: solved.through_english(dict(german).items(), spanish)
            ),
            "an English text may have several translations on each side, and a dict keeps only the last": (
                lambda german, spanish: solved.through_english(dict(german).items(), dict(spanish).items())
            ),
            "give the German first": lambda german, spanish: solved.through_english(spanish, german),
        },
    ),
    Exercise(
        solved.search_error,
        lambda rng, size: tuple(decimals(rng, 2, size + 1, int(rng.integers(2, 4)))),
        fair=lambda sources, targets: clear_winner(_unit(sources) @ _unit(targets).T),
        mistakes={
            "give the error in %": lambda *sides: solved.search_error(*sides) / 100,
            "that is the accuracy. Return the error": lambda *sides: 100 - solved.search_error(*sides),
            "long vectors win your search. Normalise them first": lambda x, y: _error(x @ y.T),
            "you searched by Euclidean distance. Use the cosine": (
                lambda x, y: _error(-np.linalg.norm(x[:, None] - y, axis=2))
            ),
            "you searched from the targets to the sources": lambda x, y: solved.search_error(y, x),
        },
    ),
    Exercise(
        solved.agreed_pairs,
        _distinct_scores,
        tidy=sorted,
        mistakes={
            "you kept each source's best target, but that target may prefer another source": (
                lambda scores: list(enumerate(scores.argmax(axis=1)))
            ),
            "you kept each target's best source, but that source may prefer another target": (
                lambda scores: [(i, j) for j, i in enumerate(scores.argmax(axis=0))]
            ),
            "give the source first, which is the row": lambda scores: solved.agreed_pairs(scores.T),
        },
    ),
    Exercise(
        solved.mining_f1,
        _mined_and_gold,
        mistakes={
            "recall is over all the gold pairs, even those that were never proposed": (
                lambda mined, gold, cut: solved.mining_f1(mined, gold & {pair[:2] for pair in mined}, cut)
            ),
            "you kept the pairs that score below the threshold": (
                lambda mined, gold, cut: solved.mining_f1(mined, gold, 0)
            ),
            "a score that equals the threshold passes it": (
                lambda mined, gold, cut: solved.mining_f1(mined, gold, cut + 1e-6)
            ),
            "return F1 from 0 to 1, not as a percentage": lambda *given: 100 * solved.mining_f1(*given),
        },
    ),
]
