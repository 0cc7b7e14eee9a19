"""The small world of lesson 05's ablations, in which a model finishes learning within minutes."""

from dataclasses import replace

from sentlab.core.profiles import for_profile
from sentlab.lesson.form import LessonRun
from sentlab.studies.laser.designs import Designs
from sentlab.studies.laser.lab import LAPTOP
from sentlab.studies.laser.outlines import MODELS
from sentlab.studies.laser.translator import Text, text_for

SMALL_MODEL = replace(
    LAPTOP, merges=1_000, embedding=64, hidden=64, decoder_hidden=128, batch_tokens=500, nli_pairs=16
)
RATE = 4e-3  # on dev, the best of three for one layer, and for three
# Under quick, laptop, paper and gpu:
WORDS = (0, 250, 0, 0)
LARGE_PAIRS = (0, 5_000, 0, 0)
SMALL_PAIRS = (60, 500, 2_000, 2_000)
SEEDS_SEEN = 3  # L3 was judged before with the seeds below this


class SmallWorld:
    """The main model's first three languages are large. The next three are `small`, and have few pairs.

    The `baseline` has one layer, two targets, no NLI loss and no small language.
    """

    def __init__(self, run: LessonRun, designs: Designs) -> None:
        size, main = run.size, designs.main
        large = list(dict.fromkeys([main.targets[1], *main.languages]))[:3]
        self.small = small = [x for x in designs.text.languages if x not in large][:3]
        words, many, few = (for_profile(sizes, run.profile) for sizes in (WORDS, LARGE_PAIRS, SMALL_PAIRS))
        every = [*large, *small]
        text = text_for(run, every, size.corpus) if size.corpus else Text(every, words=words)
        self.text = replace(text, pairs=dict.fromkeys(large, many) | dict.fromkeys(small, few))
        model = replace(SMALL_MODEL, learning_rate=RATE) if words else main
        self.baseline = replace(
            model, layers=1, languages=large, targets=main.targets, updates=size.ablation_updates
        )
        is_usual = size.seeds == for_profile(MODELS["seeds"].values, run.profile)
        self.fresh_seeds = range(SEEDS_SEEN, SEEDS_SEEN + (size.target_seeds if is_usual else size.seeds))
        if "languages" in run.sections and (not small or len(large) < 2):
            run.note("There are too few languages to leave some out, so L6 is not judged.")
            run.leave_out("languages")
