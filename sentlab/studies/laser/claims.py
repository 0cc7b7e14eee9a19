"""The claims of the LASER paper, and its own figures, which the notebooks show beside ours."""

from statistics import fmean

from sentlab.data.languages import short_code
from sentlab.tables.published import published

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

# The paper's figures in the forms that the plots take.
_INTO, _OUT_OF = (published("laser", "1").values(f"LASER, {way}") for way in ("xx→en", "en→xx"))
LASER_TATOEBA = {short_code(x): (_INTO[x], _OUT_OF[x]) for x in _INTO}  # error in %
LASER_XNLI, LASER_MLDOC = (published("laser", number).values("LASER") for number in "23")
LASER_BUCC = {pair[:2]: f1 for pair, f1 in published("laser", "4").values("LASER, test").items()}
_DEPTH = published("laser", "5").column("Tatoeba error")
_WITHOUT, _WITH = map(published("laser", "6").values, ("no NLI loss", "NLI weight 2"))

EFFECTS: dict[str, tuple[float | None, ...]] = {  # the paper's own, for each of a claim's conditions
    # Where there is none, the paper does not score our rival: an untrained encoder, n-grams, the majority
    # class, one target language, or the same encoder with plain cosine.
    "L1": (None, None),
    "L2": (None, None),
    "L3": (None,),
    "L4": (_DEPTH["1 layer"] - _DEPTH["3 layers"],),
    "L5": (_WITH["XNLI-en"] - _WITHOUT["XNLI-en"], _WITHOUT["XNLI-xx"] - _WITH["XNLI-xx"]),
    "L6": (None,),
    "L7": (None, None),
    "L8": (None, None),
    "L9": (None,),
}


FOUND = {  # each lesson's answer. The braces name metrics of its recorded run
    "05_laser_training": "It happens. After half an hour of one core, a sentence finds its English "
    "translation among a thousand {tatoeba accuracy/the paper's loss:.0f}% of the time, as a mean over "
    "twelve languages. Shared spelling manages {tatoeba accuracy/character n-grams:.0f}%.",
    "06_laser_evaluation": "A classifier that has read only English scores "
    "{XNLI, abroad/the paper's loss:.0f}% on NLI in other languages, where guessing scores 33%. In mining "
    "news, the margin changes our encoder's F1 by {margin/the paper's loss/gain:+.1f}, and a strong "
    "encoder's by {margin/multilingual MiniLM/gain:+.1f}.",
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
