"""Lesson 06's mining: its sets, what a trial records, its figures and its verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lib import laser
from lib.laser.mining import MARGINS, RETRIEVALS
from sentlab.evaluation.bitext import MiningArm, f1_of, held_out_counts
from sentlab.evaluation.intervals import Suite
from sentlab.evaluation.retrieval import cosines
from sentlab.lesson import show
from sentlab.lesson.form import LessonRun
from sentlab.readers.bitext import MiningSet, planted
from sentlab.studies.laser import benchmarks, plots, tables
from sentlab.studies.laser.lab import NGRAMS, PAPER_LOSS
from sentlab.studies.laser.translator import Translator
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial
from sentlab.trials.verdicts import Condition

F1 = dict[tuple[str, str], dict[str, MiningArm]]  # by encoder and margin, then by language
HUBS = 0.01  # the share of the targets that are chosen most often


def sets(translator: Translator, only: Sequence[str] = ()) -> dict[str, MiningSet]:
    """By language: `only` these, if there are any of them."""
    read, found = translator.design.languages, translator.sets
    pairs = {x: found.news[x] for x in read if x in found.news}
    pairs = pairs or {x: translator.held_out("test", [x, "en"], 5_000) for x in read[:3]}
    made = {x: planted(some) for x, some in pairs.items() if len(some)}
    if found.bucc and "zh" in read:
        made["zh"] = found.bucc
    return {x: one for x, one in made.items() if x in only} or made


def neighbours(encoder: Any, task: MiningSet) -> laser.Neighbours:
    """With no encoder, by character n-grams."""
    if not encoder:
        return laser.Neighbours.of_cosines(cosines(None, task.sources, task.targets))
    sources, targets = (encoder.encode(texts, mixed_precision=True) for texts in (task.sources, task.targets))
    return laser.Neighbours.of_vectors(sources, targets)


def log(trial: Trial, name: str, task: MiningSet, mined: dict[str, pd.DataFrame], chosen: np.ndarray) -> None:
    """`mined` has the pairs of each retrieval, and `chosen` each source's best target."""
    counts = {how: held_out_counts(pairs, task.gold, len(task.sources))[0] for how, pairs in mined.items()}
    trial.log(name, counts["max"])
    trial.log(f"{name}, by retrieval", [f1_of(some) for some in counts.values()])
    trial.log(f"{name}, times chosen", np.bincount(chosen, minlength=len(task.targets)))


def _languages(found: Results, arm: str = PAPER_LOSS) -> list[str]:
    return [name.removesuffix(", ratio") for name in found.logs(arm) if name.endswith(", ratio")]


def hub_share(times_chosen: np.ndarray) -> float:
    """Of the sources, how many (%) choose one of the most chosen targets? It is (seeds, targets)."""
    most = np.sort(times_chosen, axis=1)[:, -max(1, round(HUBS * times_chosen.shape[1])) :]
    return float(100 * most.sum() / times_chosen.sum())


def _every_encoder(run: LessonRun, found: Results, f1: F1) -> None:
    shared = [x for x in _languages(found) if all(x in _languages(found, arm) for arm in found)]
    gains, hubs = {}, {}
    for arm in found:
        by_ratio, by_cosine = (Suite(f1[arm, margin][x] for x in shared) for margin in ("ratio", "absolute"))
        gains[arm] = by_ratio - by_cosine
        hubs[arm] = float(
            np.mean([hub_share(found.logged(arm, f"{x}, absolute, times chosen")) for x in shared])
        )
        run.log(f"margin/{arm}", {"cosine": by_cosine.score, "gain": gains[arm].value, "hubs": hubs[arm]})
    caption = f"Every encoder that we tried, as a mean over the sets in {', '.join(shared)}."
    run.figure("margin", plots.gain_against_hubs(gains, hubs), caption)


def _margin_helps(run: LessonRun, found: Results) -> None:
    if not (from_files := found.used("files")):
        run.note(f"The sets are planted from held-out pairs. {benchmarks.MINING_FILES_ADVICE}")
    f1: F1 = {}
    for arm in found:
        is_trained = found.trials[arm][0].facts["seed"] is not None
        for margin in MARGINS:
            logged = {x: found.logged(arm, f"{x}, {margin}") for x in _languages(found, arm)}
            f1[arm, margin] = {x: MiningArm(counts, is_trained) for x, counts in logged.items()}
            run.log(f"mining F1/{arm}", {f"{x}/{margin}": one.score for x, one in f1[arm, margin].items()})
    tables.table_4(run, f1, from_files)
    _every_encoder(run, found, f1)
    scores = {key: {x: one.score for x, one in arms.items()} for key, arms in f1.items()}
    show.folded(pd.DataFrame(scores).T, "F1 of each encoder and margin, on each set")
    shown = (PAPER_LOSS, "ratio"), (PAPER_LOSS, "absolute"), (NGRAMS, "ratio")
    by_margin, by_cosine, by_ngrams = (Suite(f1[key].values()) for key in shown)
    run.judge(
        "L9",
        f"mean F1 on sets in {', '.join(_languages(found))}",
        Condition("ratio − cosine", by_margin - by_cosine),
        provided=Condition(f"trained − {NGRAMS}", by_margin - by_ngrams),
    )


def hubs_and_retrievals(run: LessonRun, found: Results) -> None:
    first, last = _languages(found)[0], _languages(found)[-1]
    chosen = [found.logged(PAPER_LOSS, f"{last}, {x}, times chosen")[0] for x in ("absolute", "ratio")]
    run.figure("hubs", plots.hubs(*chosen), f"The paper's loss, first seed, {last} into English.")
    grid = {x: found.logged(PAPER_LOSS, f"{first}, {x}, by retrieval").mean(axis=0) for x in MARGINS}
    show.table(pd.DataFrame(grid, RETRIEVALS).T.rename_axis(columns=f"F1, the paper's loss, {first}"))


JUDGES = {"L9": _margin_helps}
