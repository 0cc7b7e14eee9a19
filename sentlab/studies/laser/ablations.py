"""The small world of notebook 05's ablations, in which a model finishes learning within minutes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sentlab.core.profiles import for_profile
from sentlab.lesson.run import Run
from sentlab.studies.laser.lab import LAPTOP, Hyperparameters
from sentlab.studies.laser.study import Text, text_for

SMALL_MODEL = replace(
    LAPTOP, merges=1_000, embedding=64, hidden=64, decoder_hidden=128, batch_tokens=500, nli_pairs=16
)
# (quick, laptop, paper, gpu). The two rates of `laptop` were each the best of three on dev.
WORDS = (0, 250, 0, 0)
LARGE_PAIRS = (0, 5_000, 0, 0)
SMALL_PAIRS = (60, 500, 2_000, 2_000)
RATES = {"one layer": 4e-3, "three layers": 4e-3}


@dataclass(frozen=True)
class World:
    text: Text
    baseline: Hyperparameters  # one layer, two targets, no NLI loss and no small language
    deep: Hyperparameters
    small: Sequence[str]  # the languages that have few pairs


def world(run: Run, main: Hyperparameters, languages: Sequence[str], folder: str, updates: int) -> World:
    """The main model's first three languages are large, and the next three of `languages` are small."""
    large = list(dict.fromkeys([main.targets[1], *main.languages]))[:3]
    small = [x for x in languages if x not in large][:3]
    words, many, few = (for_profile(sizes, run.profile) for sizes in (WORDS, LARGE_PAIRS, SMALL_PAIRS))
    text = text_for(run, [*large, *small], folder) if folder else Text([*large, *small], words=words)
    text = replace(text, pairs=dict.fromkeys(large, many) | dict.fromkeys(small, few))
    common = replace(SMALL_MODEL if words else main, languages=large, targets=main.targets, updates=updates)
    baseline, deep = (
        replace(common, layers=layers, learning_rate=rate if words else main.learning_rate)
        for layers, rate in zip((1, 3), RATES.values(), strict=True)
    )
    return World(text, baseline, deep, small)
