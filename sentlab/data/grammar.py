"""A small world of scenes, each of which can be worded in eight ways. Written for sentlab by a model.

A scene is (who, does what, where). Two wordings of one idea share almost no words, so counting words
can't tell that they mean the same.
"""

import random
from itertools import product
from typing import NamedTuple

# topic -> (people, actions, places), each idea in two wordings
WORLD = {
    "cooking": (
        ["a chef|a cook", "my grandmother|my gran", "the waiter|the server", "a young boy|a little lad"],
        [
            "is slicing onions|chops up shallots",
            "is baking bread|makes a fresh loaf",
            "is washing the dishes|scrubs dirty plates",
            "is tasting the soup|samples some broth",
        ],
        [
            "in the kitchen|beside the stove",
            "at a street market|among the food stalls",
            "in a cafe|at the coffee shop",
        ],
    ),
    "sport": (
        [
            "an athlete|a sportsman",
            "the coach|the trainer",
            "a teenage girl|a young woman",
            "the goalkeeper|the goalie",
        ],
        [
            "is running fast|sprints",
            "is throwing a ball|tosses the football",
            "is lifting weights|raises a heavy barbell",
            "is having a rest|takes a break",
        ],
        ["in the stadium|at an arena", "on the grass|across a lawn", "at the gym|in a fitness club"],
    ),
    "music": (
        [
            "a musician|a performer",
            "the conductor|the maestro",
            "an old man|an elderly gentleman",
            "a student|a pupil",
        ],
        [
            "is playing the violin|bows a fiddle",
            "is singing loudly|belts out a song",
            "is writing a tune|composes some melody",
            "is beating a drum|pounds on the bongos",
        ],
        ["on stage|before an audience", "in a church|inside the chapel", "at home|in the living room"],
    ),
    "travel": (
        ["a tourist|a visitor", "the pilot|the aviator", "a businessman|an executive", "my mother|my mum"],
        [
            "is buying a ticket|pays the fare",
            "is carrying a suitcase|hauls some luggage",
            "is taking photos|snaps a picture",
            "is sleeping|has a nap",
        ],
        [
            "at the airport|near a departure gate",
            "on a ferry|aboard the boat",
            "at the railway station|on a train platform",
        ],
    ),
    "farming": (
        ["a farmer|a rancher", "the vet|the animal doctor", "a small child|a toddler", "a worker|a labourer"],
        [
            "is feeding the hens|gives grain to chickens",
            "is mending a fence|repairs the railing",
            "is picking apples|gathers ripe fruit",
            "is digging a hole|shovels out some earth",
        ],
        ["behind the barn|at the back of a shed", "by the river|next to a stream", "on a hill|up the slope"],
    ),
    "science": (
        [
            "a scientist|a researcher",
            "the professor|the lecturer",
            "a doctor|a physician",
            "an assistant|a helper",
        ],
        [
            "is mixing chemicals|stirs two liquids together",
            "is reading a report|studies the paper",
            "is giving a talk|delivers some speech",
            "is typing code|programs a computer",
        ],
        ["in the laboratory|at a lab bench", "at the university|on campus", "in a hospital|at the clinic"],
    ),
}
TOPICS = list(WORLD)


class Scene(NamedTuple):
    topic: str
    who: str
    action: str
    place: str


def scenes(split: str) -> list[Scene]:
    """The scenes of train, validation or test. No scene is in two of them, so no sentence is."""
    everything = [Scene(topic, *parts) for topic, slots in WORLD.items() for parts in product(*slots)]
    random.Random(0).shuffle(everything)
    fifth = len(everything) // 5
    return {"test": everything[:fifth], "train": everything[2 * fifth :]}.get(
        split, everything[fifth : 2 * fifth]
    )


def say(scene: Scene, rng: random.Random) -> str:
    words = " ".join(rng.choice(idea.split("|")) for idea in scene[1:])
    return f"{words[0].upper()}{words[1:]}."


def likeness(a: Scene, b: Scene) -> float:
    """From 0 to 1. What is done matters most."""
    return round(
        sum(weight for weight, x, y in zip((0.15, 0.15, 0.55, 0.15), a, b, strict=True) if x == y), 2
    )
