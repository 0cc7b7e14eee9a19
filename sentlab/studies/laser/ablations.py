"""The figures and verdicts of lesson 05's ablations. A set is named by its two languages, as en-de is."""

from collections.abc import Callable

import pandas as pd

from sentlab.evaluation.intervals import Arm, Suite, over_seeds
from sentlab.lesson import plots, show
from sentlab.lesson.form import LessonRun
from sentlab.studies.laser import tables
from sentlab.studies.laser.designs import Designs
from sentlab.studies.laser.lab import NGRAMS
from sentlab.studies.laser.plots import by_language, race
from sentlab.studies.laser.small_world import SmallWorld
from sentlab.trials.evidence import LOSS
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

HOME, ABROAD = "XNLI, English", "XNLI, others"
HALVES = {"to and from English": True, "between the other languages": False}


def _aligned(found: Results, arm: str, wanted: Callable[[str], bool] = lambda name: True) -> Arm:
    return Suite(found[arm, x] for x in found.sets(arm) if not x.startswith("XNLI") and wanted(x))


def _trained(found: Results) -> Results:
    return Results({arm: trials for arm, trials in found.trials.items() if arm != NGRAMS})


def _works(found: Results, arm: str) -> Condition:
    return Condition(f"{arm} − {NGRAMS}", _aligned(found, arm) - found[NGRAMS])


def _race(run: LessonRun, found: Results, name: str, title: str) -> tuple[dict[str, Arm], str]:
    """Draws the arms' dev curves beside their test scores. Returns those, and what they were tested on."""
    arms = {arm: _aligned(found, arm) for arm in _trained(found)}
    run.log(name, {arm: one.score for arm, one in arms.items()})
    scale = f"{len(next(iter(arms.values())).groups):,} held-out pairs"
    if SmallWorld(run, Designs(run)).text.words:
        scale += " of short, plain sentences"
    estimates = {arm: one.estimate() for arm, one in arms.items()}
    figure = race(found.curves, estimates, title, "found, in all directions (%)")
    run.figure(name, figure, f"The test has {scale}. Dev sets are smaller, and so easier to search.")
    return arms, scale


def _two_targets(run: LessonRun, found: Results) -> None:
    _, scale = _race(run, found, "targets", "Two targets, or one")
    gaps = {}
    for half, with_english in HALVES.items():
        names = [x for x in found.sets(NGRAMS) if x.startswith("en-") == with_english]
        if names:
            two, one = (Suite(found[arm, x] for x in names) for arm in ("two targets", "one target"))
            run.log(f"targets/{half}", {"two targets": two.score, "one target": one.score})
            gaps[half] = two - one
    figure = plots.scores(gaps, "What the second target gains", "two targets − one (points)")
    run.figure("halves", figure, "The same models. The paper's Tatoeba measures only the first row.")
    half = next(iter(HALVES))
    gain = Condition("two targets − one", gaps[half])
    run.judge("L3", f"the directions {half}, of {scale}", gain, provided=_works(found, "two targets"))


def _last_losses(found: Results, arm: str) -> pd.Series:
    """Each seed's training loss, as the mean over the last tenth of its run."""
    curves = found.curves
    losses = curves[(curves["arm"] == arm) & (curves["kind"] == LOSS)]
    return losses[losses["update"] > 0.9 * losses["update"].max()].groupby("seed")["value"].mean()


def _depth(run: LessonRun, found: Results) -> None:
    arms, scale = _race(run, found, "depth", "One layer, or three")
    shallow, deep = (_last_losses(found, arm) for arm in ("baseline", "three layers"))
    fits = Condition(
        "training loss in nats: one layer − three", over_seeds((shallow - deep).dropna().to_numpy())
    )
    deeper = Condition("three layers − one", arms["three layers"] - arms["baseline"])
    tables.ablation(run, "5", _trained(found), {"baseline": "1 layer", "three layers": "3 layers"})
    run.judge("L4", scale, deeper, provided=fits)


def _nli(run: LessonRun, found: Results) -> None:
    if ABROAD not in found.sets("baseline"):
        run.note("XNLI has none of these languages, so L5 is not judged.")
        return
    _race(run, found, "nli-search", "What the NLI loss does to the search")
    home, abroad = found.on(HOME), found.on(ABROAD)
    for arm in found:
        run.log(f"xnli/{arm}", {"en": home[arm].score, "others": abroad[arm].score})
    scores = {arm: {"English": home[arm].estimate(), "the others": abroad[arm].estimate()} for arm in found}
    figure = by_language(scores, "XNLI, trained on English", "accuracy (%)", {}, chance=100 / 3)
    languages = ", ".join(SmallWorld(run, Designs(run)).baseline.languages)
    scale = f"{len(home['baseline'].groups):,} XNLI items in each of en, {languages}"
    run.figure("nli", figure, f"{scale}.")
    tables.ablation(run, "6", found, {"baseline": "no NLI loss"})
    run.judge(
        "L5",
        scale,
        Condition("English: with the NLI loss − without", home["NLI weight 2"] - home["baseline"]),
        Condition("other languages: without − with", abroad["baseline"] - abroad["NLI weight 2"]),
        provided=Condition(
            "the baseline's accuracy in other languages", abroad["baseline"].estimate(), 33.33
        ),
    )


def _company(run: LessonRun, found: Results) -> None:
    world = SmallWorld(run, Designs(run))
    small = ", ".join(world.small)
    arms, scale = _race(run, found, "languages", f"Between English and {small}")
    each = {arm: {x: found[arm, f"{x}-en"].score for x in world.small} for arm in arms}
    show.table(pd.DataFrame(each).T.rename_axis(columns="found (%)"))
    tables.ablation(run, "7", _trained(found), {})
    run.judge(
        "L6",
        f"{small} with {world.text.pairs[world.small[0]]:,} training pairs each; {scale}",
        Condition("more languages − fewer", arms["more languages"] - arms["fewer languages"]),
        provided=_works(found, "more languages"),
    )


JUDGES = {"L3": _two_targets, "L4": _depth, "L5": _nli, "L6": _company}
