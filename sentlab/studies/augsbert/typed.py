"""What a reader types into Play."""

from lib.augsbert import BM25
from lib.errors import InputError


def typed_questions(lines: list[str]) -> list[tuple[str, str]]:
    pairs = []
    for number, line in enumerate(lines, 1):
        first, _, second = (part.strip() for part in line.partition("|"))
        if not first or not second or "|" in second:
            raise InputError(f"Line {number} needs two questions with one | between them.")
        pairs.append((first, second))
    return pairs


def typed_matches(lines: list[str]) -> list[tuple[str, str]]:
    """Each sentence with its best match by BM25."""
    texts = list(dict.fromkeys(map(str.strip, lines)))
    if not (pairs := dict.fromkeys((min(pair), max(pair)) for pair in BM25(k=1).propose(texts))):
        raise InputError("BM25 needs two different sentences that share a word.")
    return [(texts[i], texts[j]) for i, j in pairs]
