"""The claims of the LASER paper, and its own figures, which the notebooks show beside ours."""

from statistics import fmean

PAPER, FIRST_NOTEBOOK = "LASER", 5
CLAIMS = {
    "L1": "The translation loss alone aligns languages better than no training, and than character n-grams",
    "L2": "Two languages that were never paired in training end up aligned",
    "L3": "Two target languages align better than one target that also copies itself",
    "L4": "A deeper encoder is better after the same number of updates",
    "L5": "An added NLI loss helps English NLI, and hurts its transfer to other languages",
    "L6": "More languages in training help a language that has little data",
    "L7": "An NLI classifier trained on English alone works in other languages",
    "L8": "A topic classifier trained on English alone works in other languages",
    "L9": "The ratio margin mines translations better than plain cosine",
}
PUBLISHED = {  # for the scoreboard, each at the paper's own scale
    "L1": "Tatoeba error of 1.0% to 4.3% from de, es and fr",
    "L2": "no figure that we could check",
    "L3": "stated, with no figure",
    "L4": "Tatoeba error: 38.0% with one layer, 29.0% with three",
    "L5": "with weight 2: +1.0 in English, −2.2 elsewhere",
    "L6": "argued, not tested",
    "L7": "XNLI: 71.9 to 72.9 in fr, de and es",
    "L8": "MLDoc: 77.3 to 84.8 in es, fr and de",
    "L9": "BUCC de: F1 96.2, against 76.9 for an earlier system with no margin",
}

# Artetxe & Schwenk (2019): 93 languages, 223 million pairs.
LASER_TATOEBA = {  # Table 1: error in %, into English and out of it
    "de": (1.0, 0.9),
    "es": (2.1, 1.9),
    "fr": (4.3, 4.4),
    "it": (4.8, 4.6),
    "pt": (4.9, 4.7),
    "ru": (5.9, 4.9),
    "tr": (2.6, 2.3),
    "ar": (7.8, 8.3),
    "zh": (5.0, 4.1),
    "ja": (5.4, 3.9),
    "hi": (4.8, 5.8),
    "ur": (16.2, 20.0),
    "sw": (39.23, 45.64),
}
LASER_XNLI = dict(  # Table 2
    zip(
        ("en", "fr", "es", "de", "el", "bg", "ru", "tr", "ar", "vi", "th", "zh", "hi", "sw", "ur"),
        (73.9, 71.9, 72.9, 72.6, 72.8, 74.2, 72.1, 69.7, 71.4, 72.0, 69.2, 71.4, 65.5, 62.2, 61.0),
        strict=True,
    )
)
LASER_MLDOC = dict(  # Table 3
    zip(
        ("en", "de", "es", "fr", "it", "ja", "ru", "zh"),
        (89.93, 84.78, 77.33, 77.95, 69.43, 60.30, 67.78, 71.93),
        strict=True,
    )
)
LASER_BUCC = {"de": 96.19, "fr": 93.91, "zh": 92.27}  # Table 4, test F1
LASER_DEPTH = {1: 37.96, 3: 28.95, 5: 26.31}  # its ablations: Tatoeba error in %, by layers
LASER_NLI_LOSS = {0: (73.67, 69.92), 2: (74.65, 67.75)}  # XNLI in English and elsewhere, by the loss's weight

EFFECTS: dict[str, tuple[float | None, ...]] = {  # the paper's own, for each of a claim's conditions
    # Where there is none, the paper does not score our rival: an untrained encoder, n-grams, the majority
    # class, one target language, or the same encoder with plain cosine.
    "L1": (None, None),
    "L2": (None, None),
    "L3": (None,),
    "L4": (LASER_DEPTH[1] - LASER_DEPTH[3],),
    "L5": (LASER_NLI_LOSS[2][0] - LASER_NLI_LOSS[0][0], LASER_NLI_LOSS[0][1] - LASER_NLI_LOSS[2][1]),
    "L6": (None,),
    "L7": (None, None),
    "L8": (None, None),
    "L9": (None,),
}


def headline(metrics: dict[tuple[str, str], dict[str, float]], effects: dict[str, float]) -> str:
    """For the README, from the metrics of each (run, notebook) and the first effect of each claim."""
    prefix = "tatoeba/the paper's loss/"
    found = {x.removeprefix(prefix): y for x, y in metrics["laptop", "05"].items() if x.startswith(prefix)}
    return (
        f"trained from scratch, the encoder finds the English translation of {fmean(found.values()):.0f}% of "
        f"Tatoeba's sentences in {len(found)} languages, and of "
        f"{fmean(found[x] for x in ('es', 'de', 'fr')):.0f}% in Spanish, German and French"
    )
