"""Parallel text from a small compositional grammar. Written and translated for sentlab by a model.

A sentence is (who, does what, where, when). Each language has its own words and its own order.
"""

import random
from functools import cache
from itertools import product

import pandas as pd

from sentlab.data import languages
from sentlab.data.catalogue import MissingData

# language -> (word order, people, actions, places, times)
PHRASES = {
    "en": (
        "{who} {does} {where} {when}.",
        "my brother|my sister|the doctor|the teacher|the child|our neighbour",
        "reads a book|drinks tea|writes a letter|eats bread|sings a song|buys apples|washes the car"
        "|draws a cat",
        "in the garden|at home|at the station|in the park|at school|by the river",
        "every day|in the morning|at night|on Sundays",
    ),
    "es": (
        "{who} {does} {where} {when}.",
        "mi hermano|mi hermana|el médico|el profesor|el niño|nuestro vecino",
        "lee un libro|bebe té|escribe una carta|come pan|canta una canción|compra manzanas|lava el coche"
        "|dibuja un gato",
        "en el jardín|en casa|en la estación|en el parque|en la escuela|junto al río",
        "todos los días|por la mañana|por la noche|los domingos",
    ),
    "de": (
        "{who} {verb} {when} {where} {thing}.",
        "mein Bruder|meine Schwester|der Arzt|der Lehrer|das Kind|unser Nachbar",
        "liest ein Buch|trinkt Tee|schreibt einen Brief|isst Brot|singt ein Lied|kauft Äpfel|wäscht das Auto"
        "|zeichnet eine Katze",
        "im Garten|zu Hause|am Bahnhof|im Park|in der Schule|am Fluss",
        "jeden Tag|morgens|nachts|sonntags",
    ),
    "fr": (
        "{when}, {who} {does} {where}.",
        "mon frère|ma sœur|le médecin|le professeur|l'enfant|notre voisin",
        "lit un livre|boit du thé|écrit une lettre|mange du pain|chante une chanson|achète des pommes"
        "|lave la voiture|dessine un chat",
        "dans le jardin|à la maison|à la gare|dans le parc|à l'école|au bord de la rivière",
        "tous les jours|le matin|la nuit|le dimanche",
    ),
    "it": (
        "{who} {does} {where} {when}.",
        "mio fratello|mia sorella|il medico|l'insegnante|il bambino|il nostro vicino",
        "legge un libro|beve il tè|scrive una lettera|mangia il pane|canta una canzone|compra le mele"
        "|lava la macchina|disegna un gatto",
        "in giardino|a casa|alla stazione|nel parco|a scuola|in riva al fiume",
        "ogni giorno|la mattina|di notte|la domenica",
    ),
    "ru": (
        "{when} {who} {does} {where}.",
        "мой брат|моя сестра|врач|учитель|ребёнок|наш сосед",
        "читает книгу|пьёт чай|пишет письмо|ест хлеб|поёт песню|покупает яблоки|моет машину|рисует кошку",
        "в саду|дома|на вокзале|в парке|в школе|у реки",
        "каждый день|утром|ночью|по воскресеньям",
    ),
    "zh": (
        "{who}{when}{where}{does}。",
        "我哥哥|我姐姐|医生|老师|孩子|我们的邻居",
        "看书|喝茶|写信|吃面包|唱歌|买苹果|洗车|画猫",
        "在花园里|在家|在车站|在公园|在学校|在河边",
        "每天|早上|夜里|星期天",
    ),
}
Meaning = tuple[int, ...]  # a choice for each of the four slots
MEANINGS = list(product(*(range(len(slot.split("|"))) for slot in PHRASES["en"][1:])))


def say(meaning: Meaning, language: str) -> str:
    order, *slots = PHRASES[language]
    who, does, where, when = (slot.split("|")[choice] for slot, choice in zip(slots, meaning, strict=True))
    verb, _, thing = does.partition(" ")
    text = order.format(who=who, does=does, verb=verb, thing=thing, where=where, when=when)
    return text[0].upper() + text[1:]


def examples(language: str) -> list[str]:
    """Four sentences of the project's own, for a notebook to show."""
    return [say(meaning, language) for meaning in [(0, 0, 0, 0), (1, 1, 1, 1), (2, 2, 2, 2), (4, 4, 3, 3)]]


@cache
def meanings(split: str) -> list[Meaning]:
    shuffled = random.Random(0).sample(MEANINGS, len(MEANINGS))
    return {"test": shuffled[:100], "validation": shuffled[100:150]}.get(split, shuffled[150:])


def _inference(language: str, split: str) -> list[tuple[str, str, int]]:
    """The same sentence follows; the same deed by someone else may be so; another deed is taken to clash."""
    rng, pool, made = random.Random(split), meanings(split), []
    for a in pool:
        choices = [
            [a],
            [b for b in pool if b[1] == a[1] and b[0] != a[0]],
            [b for b in pool if b[1] != a[1] and b[0] == a[0]],
        ]
        label = rng.choice([label for label, some in enumerate(choices) if some])
        made.append((say(a, language), say(rng.choice(choices[label]), language), label))
    return made


CONFIGS = {
    "parallel_tatoeba": {f"en-{code}": code for code in PHRASES if code != "en"},
    "tatoeba": {f"{languages.CODES[code][0]}-eng": code for code in PHRASES if code != "en"},
    "xnli": {code: code for code in PHRASES if code in languages.XNLI},
    "sib200": {languages.CODES[code][1]: code for code in PHRASES},
}


def table(name: str, config: str, split: str) -> pd.DataFrame:
    if (language := CONFIGS[name].get(config)) is None:
        raise MissingData(f"The built-in sample has no {name}/{config}, only {', '.join(PHRASES)}.")
    if name == "xnli":
        return pd.DataFrame(_inference(language, split))
    if name == "parallel_tatoeba":  # like the real corpus, it holds test sentences, which must be removed
        return pd.DataFrame((say(m, "en"), say(m, language)) for m in MEANINGS)
    if name == "tatoeba":
        return pd.DataFrame((say(m, language), say(m, "en")) for m in meanings(split))
    some = meanings(split)[:150]  # no encoder may train on these
    return pd.DataFrame((say(m, language), f"topic {m[1] // 2}") for m in some)
