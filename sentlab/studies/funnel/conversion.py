"""Lesson 07's side study: a Funnel distilled from a published encoder."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

import lib
from lib import funnel
from lib.engine.encoder import SentenceEncoder
from lib.funnel.convert import length_groups
from sentlab.data.source import subset
from sentlab.data.splits import sentences, without
from sentlab.evaluation.intervals import ratio
from sentlab.evaluation.retrieval import cosines
from sentlab.evaluation.similarity import predict
from sentlab.lesson import plots, show
from sentlab.lesson.form import LessonRun
from sentlab.studies.funnel.plots import trade_off
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial

CANDIDATES, SHALLOWER = ("B2-2-2", "B2-1-3", "B1-2-3", "B3-1", "B2-2", "B1-3"), ("L4", "L3")
FAST_ENOUGH = 1.6  # times the original's speed
FLAT = ["L3", "L2"]
UNITS = {"sentences": f"SICK-R, {plots.SPEARMAN}", "articles": "RACE: right article first (%)"}
Groups = list[tuple[list[str], np.ndarray]]
GROUP, LONG_GROUP = 32, 4  # sentences, or articles, of one length. An update takes two groups.


def search_hits(encoder: SentenceEncoder, race: pd.DataFrame) -> np.ndarray:
    """For each of RACE's questions, with its right answer: is its own article the nearest of all?"""
    own, articles = pd.factorize(race["article"])
    queries = [f"{row.question} {row.options['ABCD'.index(row.answer)]}" for row in race.itertuples()]
    return cosines(encoder, queries, list(articles)).argmax(axis=1) == own


def sentence_groups(
    trial: Trial, original: SentenceEncoder, count: int, held_out: Sequence[str] = ()
) -> Groups:
    """STSb's and NLI's training sentences with the original's vectors. None is in STSb's dev or test."""
    dev, test = (trial.data.pairs("stsb", split) for split in ("validation", "test"))
    banned = [*sentences(dev), *sentences(test), *held_out]
    tables = trial.data.pairs("stsb", "train"), subset(trial.data.pairs("all_nli", "train"), count)
    every = dict.fromkeys(text for table in tables for text in sentences(without(table, banned)))
    texts = list(every)[:count]
    return length_groups(original, texts, trial.array(original.encode, texts, mixed_precision=True), GROUP)


def mixed_groups(trial: Trial, original: SentenceEncoder, count: int) -> Groups:
    """Long texts as well: RACE's training articles. Nothing here is in SICK-R or in RACE's test split."""
    groups = sentence_groups(trial, original, count, sentences(trial.data.pairs("sickr", "test")))
    train, test = (trial.data.table("race", split)["article"] for split in ("train", "test"))
    unseen = train[~train.isin(test)].drop_duplicates().to_frame()
    texts = list(subset(unseen, max(1, count // 24))["article"])
    vectors = trial.array(original.encode, texts, mixed_precision=True)
    return groups + length_groups(original, texts, vectors, LONG_GROUP)


def score_on_dev(trial: Trial, model: SentenceEncoder) -> None:
    pairs = trial.data.pairs("stsb", "validation")
    trial.score("STSb dev", predict(model, pairs), pairs.label, split="dev")


def score_on_test(trial: Trial, model: SentenceEncoder) -> None:
    pairs, race = trial.data.pairs("sickr", "test"), trial.data.table("race", "test")
    trial.score("sentences", predict(model, pairs), pairs.label)
    trial.score("articles", search_hits(model, race), groups=race.article)


def _time(trial: Trial, model: str, names: Sequence[str], texts: list[str], rounds: int) -> None:
    """Speed does not depend on what the weights have learnt, so none of these is distilled."""
    original = lib.load(trial.model(model))
    models = {"original": original} | {name: funnel.from_bert(original, name) for name in names}
    trial.take_turns({name: partial(one.encode, texts) for name, one in models.items()}, rounds)


def time_candidates(trial: Trial, model: str, rounds: int) -> None:
    _time(
        trial, model, CANDIDATES + SHALLOWER, sentences(trial.data.pairs("stsb", "validation"))[::6], rounds
    )


def time_on(trial: Trial, kind: str, names: Sequence[str], model: str, rounds: int) -> None:
    texts = {
        "sentences": sentences(trial.data.pairs("sickr", "test", limit=500)),
        "articles": list(trial.data.table("race", "test").article.unique()[:48]),
    }
    _time(trial, model, names, texts[kind], 2 * rounds)


def _speeds(taken: pd.DataFrame) -> dict[str, float]:
    return {str(name): ratio(taken["original"], taken[name]).value for name in taken}


def choose(run: LessonRun, tried: Results) -> list[str]:
    """Shows the candidates, and returns the Funnels to distil in full: dev's choice, and a smaller one."""
    if not tried:
        return ["B1-2"]
    settings = {"model": run.size.original, "rounds": run.size.rounds}
    speeds = _speeds(
        run.trials("speed", time_candidates, {"in turns": settings}, timed=True).seconds("in turns")
    )
    table = pd.DataFrame({x: {"dev": tried[x, "STSb dev"].score, "speed": speeds[x]} for x in tried}).T
    show.table(table)
    for column in table:
        run.log(f"conversion/trial/{column}", table[column].to_dict())
    chosen = str(table[table.speed >= min(FAST_ENOUGH, table.speed.max())].dev.idxmax())
    show.say(f"By that rule, dev chooses **{chosen}**.")
    return list(dict.fromkeys([chosen, "B1-2"]))


def against_dropping_layers(run: LessonRun, original: Results, distilled: Results) -> None:
    funnels = [name for name in distilled if name not in FLAT]
    settings = {"names": [*distilled], "model": run.size.original, "rounds": run.size.rounds}
    clock = run.trials("lengths", time_on, {kind: {"kind": kind, **settings} for kind in UNITS}, timed=True)
    families = {"original": ["original"], "Funnel": funnels, "flat": FLAT}
    for kind, unit in UNITS.items():
        taken, scores = clock.seconds(kind), (original | distilled).on(kind)
        run.log(f"conversion/{kind}/speed", speeds := _speeds(taken))
        run.log(f"conversion/{kind}/score", {name: arm.score for name, arm in scores.items()})
        points = {f: {x: (speeds[x], scores[x].estimate()) for x in some} for f, some in families.items()}
        figure = trade_off(points, "speed against the original (×)", unit, f"On {kind}")
        caption = f"Distilled for {run.size.updates:,} updates. Up and right is better."
        run.figure(f"conversion-{kind}", figure, caption)
        for ours, flat in zip(funnels, FLAT, strict=False):
            gap, pace = scores[ours] - scores[flat], ratio(taken[flat], taken[ours])
            run.log(
                f"conversion/{kind}/{ours} − {flat}", {"value": gap.value, "low": gap.low, "high": gap.high}
            )
            show.say(f"{ours} − {flat} on {kind}: **{gap}**, at {pace} times its speed.")
