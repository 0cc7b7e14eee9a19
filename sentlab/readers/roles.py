"""Which of two columns of text comes first, and whether it searches for the other, going by their names."""

import re

from sentlab.readers.cells import plain, words_of

QUERY = {"query", "queries", "search", "keywords", "suchanfrage", "requête", "consulta"}
QUESTION = {"question", "questions", "q", "prompt", "instruction", "frage", "pregunta", "domanda", "vraag"}
ANSWER = {"answer", "response", "reply", "passage", "document", "doc", "context", "result", "completion"}
ANSWER |= {word + "s" for word in ANSWER} | {"antwort", "réponse", "respuesta", "risposta", "antwoord"}
REWORDING = re.compile("paraphrase|duplicate|similar|rephras|reword|rewrit|translat|variant")
SECOND = re.compile("[2b]$|^2|second|right|hypothesis|^pos(?:itives?)?$")


def _side(name: str) -> int:
    """The lower searches for the higher. A query may search for a question, as in a list of FAQs."""
    words = set(words_of(name))
    if words & ANSWER:
        return 3
    if words & QUERY:
        return 0
    if words & QUESTION:
        return 1
    return 2


def is_directed(one: str, other: str) -> bool:
    if REWORDING.search(plain(one)) or REWORDING.search(plain(other)):
        return False
    return _side(one) != _side(other)


def place(name: str) -> tuple[int, bool]:
    """Sorts a query before its answer, and "sentence1" before "sentence2"."""
    return _side(name), bool(SECOND.search(plain(name)))
