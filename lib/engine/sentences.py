"""What counts as the same sentence, for splits, samplers and parallel text alike."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
import regex

# Thousands separators, and the marks that only style an emoji.
_IGNORED = regex.compile(r"[, ](?<=\d.)(?=\d{3}(?!\d))|[\ufe0e\ufe0f]")
_BETWEEN_DIGITS = regex.compile(r"\d\K[\s\p{P}]+(?=\d)")
_MEANINGFUL = regex.compile(
    r"""
    [\p{L}\p{M}\p{N}]+          # marks are the vowels of Hindi and Thai
    | \p{Emoji_Presentation}
    | (?<=\p{L}) [+\#]+         # C++, C#
    | (?<=\d) \. (?=\d)         # 3.5
    | (?<!\S) - (?=\d)          # -5
    """,
    regex.VERBOSE,
)


def sentence_key(text: str) -> str:
    """What copies of a sentence share: all but their case, spaces and punctuation.

    Digits that are apart stay apart, so 3.5 is 3,5 but not 35; yet 3,000 is 3000.
    A text with no letter, digit or emoji keeps its symbols.
    """
    plain = _IGNORED.sub("", unicodedata.normalize("NFKC", text).casefold())
    return "".join(_MEANINGFUL.findall(_BETWEEN_DIGITS.sub(".", plain)) or plain.split())


def number_sentences(texts: Iterable[str]) -> np.ndarray:
    """A number for each text, from 0 in order of appearance. Copies of a sentence get the same one."""
    return pd.factorize(np.array([sentence_key(text) for text in texts], object))[0]
