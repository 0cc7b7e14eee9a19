"""The figures and verdicts of lesson 05's main models, and of its longer run."""

import numpy as np
import pandas as pd

from sentlab.evaluation.intervals import Arm, Suite
from sentlab.lesson import plots, show
from sentlab.lesson.curves import training_curves
from sentlab.lesson.form import LessonRun
from sentlab.studies.laser import claims, scoring
from sentlab.studies.laser.designs import Designs
from sentlab.studies.laser.lab import NGRAMS, PAPER_LOSS
from sentlab.studies.laser.outlines import TWELVE
from sentlab.studies.laser.plots import by_language
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

FATES = ["pairs", "blank, repeated or untranslated", "with a test sentence", "held out", "for training"]
NEVER_PAIRED, UNTRAINED = "never paired", "untrained: "


def how_training_went(run: LessonRun, found: Results) -> None:
    designs = Designs(run)
    counts = pd.DataFrame(found.logged(PAPER_LOSS, "pairs")[0], designs.text.languages, FATES).astype(int)
    show.folded(counts, "Where each language's pairs went")
    run.log("pairs/for training", counts["for training"].to_dict())
    unit = f"{', '.join(designs.main.languages[:3])} found in English (%)"
    figure = training_curves(found.curves, PAPER_LOSS, "nats a piece", unit, {})
    run.figure("curves", figure, "The paper's loss, with a line for each seed. The dev pairs choose nothing.")


def _beats_both(arms: dict[str, Arm]) -> list[Condition]:
    return [Condition(f"trained − {x}", arms[PAPER_LOSS] - arms[x]) for x in ("untrained", NGRAMS)]


def _aligns(run: LessonRun, found: Results) -> None:
    if not (scored := [x for x in Designs(run).main.languages if x in found.sets(PAPER_LOSS)]):
        run.note("There is no Tatoeba test set for these languages, so L1 is not judged.")
        return
    arms = {"untrained": {x: found[PAPER_LOSS, UNTRAINED + x] for x in scored}}
    arms |= {name: {x: found[name, x] for x in scored} for name in found}
    means: dict[str, Arm] = {name: Suite(some.values()) for name, some in arms.items()}
    run.log("tatoeba accuracy", {name: arm.score for name, arm in means.items()})
    for name, some in arms.items():
        run.log(f"tatoeba/{name}", {x: arm.score for x, arm in some.items()})
    estimates = {name: {x: arm.estimate() for x, arm in some.items()} for name, some in arms.items()}
    published = {x: 100 - errors[0] for x, errors in claims.LASER_TATOEBA.items()}
    figure = by_language(
        estimates, "Tatoeba", "found in English (%)", published, "the paper (223 million pairs)"
    )
    updates = found.curves.groupby("arm", sort=False)["update"].max()
    run.figure(
        "tatoeba", figure, f"The trained models have had {' and '.join(f'{n:,}' for n in updates)} updates."
    )
    scale = f"Tatoeba, {len(scored)} languages into English; {run.size.layers}-layer BiLSTM"
    run.judge("L1", scale, *_beats_both(means))


def translations(run: LessonRun, found: Results) -> None:
    design = Designs(run).main
    if originals := scoring.examples_in(design.languages):
        written = {f"into {x}": found.each_logged(PAPER_LOSS, f"into {x}")[0] for x in design.targets}
        lines = {name: bytes(text.astype(np.uint8)).decode().split("\n") for name, text in written.items()}
        show.table(pd.DataFrame(lines, originals))
    run.discuss("translations")


def _never_paired(run: LessonRun, found: Results) -> None:
    if NEVER_PAIRED not in found.sets(PAPER_LOSS):
        return
    arms = {"untrained": found[PAPER_LOSS, UNTRAINED + NEVER_PAIRED]} | found.on(NEVER_PAIRED)
    run.log(NEVER_PAIRED, {name: arm.score for name, arm in arms.items()})
    design = Designs(run).main
    strangers = " and ".join([x for x in design.languages if x not in design.targets][:2])
    scale = f"{len(arms[NGRAMS].groups):,} held-out pairs of {strangers}, both ways"
    estimates = {name: arm.estimate() for name, arm in arms.items()}
    run.figure("never-paired", plots.scores(estimates, "Never paired in training", "found (%)"), f"{scale}.")
    run.judge("L2", scale, *_beats_both(arms))


def the_longer_run(run: LessonRun, found: Results) -> None:
    """Its sets are named by step and language, as "centred: de" is."""
    (arm,) = found
    steps: dict[str, dict[str, Arm]] = {}
    for name in found.sets(arm):
        step, _, language = name.partition(": ")
        steps.setdefault(step, {})[language] = found[arm, name]
    rows: dict[str, dict[str, float]] = {}
    for step, arms in steps.items():
        run.log(f"longer/{step}", {x: one.score for x, one in arms.items()})
        groups = {
            "es, de, fr": TWELVE[:3],
            "the main model's languages": Designs(run).main.languages,
            "all": arms,
        }
        chosen = {title: [arms[x].score for x in some if x in arms] for title, some in groups.items()}
        rows[step] = {title: float(np.mean(scores)) for title, scores in chosen.items() if scores}
        run.log(f"longer, means/{step}", rows[step])
    show.table(pd.DataFrame(rows).T.rename_axis(columns="Tatoeba, found in English (%)"))
    figure = training_curves(found.curves, arm, "nats a piece", "dev pairs found in English (%)", {})
    figure.axes[0].locator_params(axis="x", nbins=4)  # five digits each
    run.figure("longer", figure, "One seed. The dev score is that of the plain vectors.")
    run.discuss("longer")


JUDGES = {"L1": _aligns, "L2": _never_paired}
