"""The terms that BM25 and TF-IDF match, in any script."""

import unicodedata
from itertools import pairwise

import regex

# Written without spaces (or, for Hangul, with endings glued on), so no pattern can find the words.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Yi}\p{Tibetan}\p{Javanese}\p{Balinese}"
    r"\p{Line_Break=Complex_Context}"  # Thai, Lao, Khmer, Burmese and the Tai scripts
)
RUNS = regex.compile(rf"([[{UNSPACED}]&&\w]+)|([\w--[{UNSPACED}]]+)", regex.VERSION1)


def terms(text: str) -> list[str]:
    """Words; in an unspaced script, each character and each two neighbouring ones.

    There is no stop list, since it would have to know the language. BM25 itself gives a word that
    is everywhere almost no weight.
    """
    found: list[str] = []
    for unspaced, word in RUNS.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word:
            found.append(word)
        else:
            characters = regex.findall(r"\X", unspaced)
            found += characters + [a + b for a, b in pairwise(characters)]
    return found
