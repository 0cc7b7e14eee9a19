"""The built-in sample: a stand-in for each catalogue set, generated from `grammar` or `phrasebook`."""

import random
from collections.abc import Callable
from functools import cache
from typing import Any

import pandas as pd

from sentlab.data import phrasebook
from sentlab.data.catalogue import CATALOGUE, MissingData
from sentlab.data.grammar import TOPICS, Scene, likeness, say, scenes

NOTE = "Generated stand-in, model-labelled."

# The project's own sentences, for every example that a notebook shows.
EXAMPLES = {
    "weather": [
        "It rained all through the night.",
        "A storm flooded the coast road.",
        "Tomorrow will be sunny and warm.",
        "Thick fog is expected by dawn.",
        "Snow has closed the mountain pass.",
    ],
    "food": [
        "The soup needs a little more salt.",
        "She baked two loaves of rye bread.",
        "We ordered noodles and dumplings.",
        "Fry the onions until they are golden.",
        "This cheese goes well with pears.",
    ],
    "computers": [
        "My laptop will not start.",
        "The update broke the printer driver.",
        "I forgot the password to my account.",
        "Back up your files before reinstalling.",
        "The server ran out of memory.",
    ],
    "money": [
        "The rent goes up in March.",
        "He paid off his loan early.",
        "Shares fell sharply on Monday.",
        "The bank charges a fee for transfers.",
        "Our budget leaves nothing for savings.",
    ],
}

DOMAIN_TOPICS = {"askubuntu": TOPICS[:3], "medical_questions": TOPICS[3:]}  # narrower than the rest

Row = tuple[Any, ...]


def _scored(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    wanted = rng.random()  # spreads the scores over the whole scale
    other = min(rng.sample(pool, len(pool)), key=lambda candidate: abs(likeness(scene, candidate) - wanted))
    return say(scene, rng), say(other, rng), likeness(scene, other)


def _argument(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    return *_scored(scene, [other for other in pool if other.topic == scene.topic], rng), scene.topic


def _paraphrase(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    a, b, score = _scored(scene, pool, rng)
    return a, b, int(score >= 0.6)


def _inference(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    """The same scene follows; the same action by someone else may be so; another action is taken to clash."""
    choices = [
        [scene],
        [other for other in pool if other.action == scene.action and other.who != scene.who],
        [other for other in pool if other.topic == scene.topic and other.action != scene.action],
    ]
    label = rng.choice([label for label, some in enumerate(choices) if some])
    return say(scene, rng), say(rng.choice(choices[label]), rng), label


def _labelled(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    return say(scene, rng), TOPICS.index(scene.topic) % 2


def _triplet(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    """The positive shares the action. The negative shares the topic, and often more words."""
    positive = rng.choice([s for s in pool if s.action == scene.action])
    negative = rng.choice([s for s in pool if s.topic == scene.topic and s.action != scene.action])
    return say(scene, rng), say(positive, rng), say(negative, rng)


def _topic(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    return say(scene, rng), TOPICS.index(scene.topic) % 4


def _paragraph(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    """As in WikiText: an article's title, a section's heading, or sentences with a space before each stop."""
    if (lot := rng.random()) < 0.3:
        return (f"= {scene.topic} =" if lot < 0.07 else f"= = {scene.topic} = =",)
    text = " ".join(say(s, rng) for s in rng.choices([s for s in pool if s.topic == scene.topic], k=3))
    return (text.replace(".", " ."),)


def _review(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    text = " ".join(say(s, rng) for s in rng.choices([s for s in pool if s.topic == scene.topic], k=3))
    return text, TOPICS.index(scene.topic) % 2


def _choice(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    """The right option words the question's scene anew."""
    choices = rng.sample([scene, *rng.sample([s for s in pool if s.action != scene.action], 3)], 4)
    options = [say(choice, rng) for choice in choices]
    return say(scene, rng), say(scene, rng), options, "ABCD"[choices.index(scene)]


def _span(scene: Scene, pool: list[Scene], rng: random.Random) -> Row:
    text = say(scene, rng)
    place = next(words for words in scene.place.split("|") if text.endswith(f"{words}."))
    return "Where?", text, {"text": [place], "answer_start": [text.rindex(place)]}


MAKERS: dict[str, Callable[[Scene, list[Scene], random.Random], Row]] = {
    **{name: _scored for name, entry in CATALOGUE.items() if entry.scale},
    "bws": _argument,
    **dict.fromkeys(("glue_pairs", "quora", "askubuntu", "medical_questions"), _paraphrase),
    "all_nli": _inference,
    "glue_single": _labelled,
    "senteval": _labelled,
    "wikipedia_sections": _triplet,
    "wikitext": _paragraph,
    "ag_news": _topic,
    "imdb": _review,
    "race": _choice,
    "squad": _span,
}


@cache
def table(name: str, config: str, split: str, rows: int | None = None) -> pd.DataFrame:
    if like := CATALOGUE[name].like:
        return table(like, CATALOGUE[like].config, split, rows).set_axis(
            list(CATALOGUE[name].columns), axis=1
        )
    if name in phrasebook.CONFIGS:
        return phrasebook.table(name, config, split).set_axis(list(CATALOGUE[name].columns), axis=1)
    if name not in MAKERS:
        raise MissingData(f"The built-in sample has no stand-in for {name}. Use --data hub or a data folder.")
    rng, pool = random.Random(f"{name}/{config}/{split}"), scenes(split)
    pool = [scene for scene in pool if scene.topic in DOMAIN_TOPICS.get(name, TOPICS)]
    rows = rows or (2_000 if split == "train" else 160)
    made = [MAKERS[name](rng.choice(pool), pool, rng) for _ in range(rows)]
    return pd.DataFrame(made, columns=list(CATALOGUE[name].columns))
