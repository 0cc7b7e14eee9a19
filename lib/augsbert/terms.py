"""The terms that BM25 matches, in any script."""

import unicodedata

import regex

# Written without spaces (or, for Hangul, with endings glued on), so no pattern can find the words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
RUNS = regex.compile(rf"([[{UNSPACED}]&&\w]+)|([\w--[{UNSPACED}]]+)", regex.VERSION1)


def terms(text: str) -> list[str]:
    """Words; in an unspaced script, each character and each two neighbouring ones.

    There is no stop list, since it would have to know the language. BM25 itself gives a word that
    is everywhere almost no weight.
    """
    found: list[str] = []
    for unspaced, word in RUNS.findall(unicodedata.normalize("NFKC", text).casefold()):
        characters = regex.findall(r"\X", unspaced)
        found += (
            [word] if word else characters + [a + b for a, b in zip(characters, characters[1:], strict=False)]
        )
    return found
