"""The figures and verdicts of lesson 03's samplers, and of their dose. An arm is named "BM25 on Quora"."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np
import pandas as pd
from scipy.stats import wasserstein_distance

from sentlab.evaluation.intervals import Arm, Estimate, Paired, TaskMean, over_seeds
from sentlab.lesson import show
from sentlab.lesson.form import Judge, LessonRun
from sentlab.studies.augsbert import sampling_plots
from sentlab.studies.augsbert.claims import CONTROL, GOLD_ONLY, NEARER, RIVALS
from sentlab.studies.augsbert.outlines import SAMPLERS
from sentlab.trials.results import OTHER_DATA, Results
from sentlab.trials.verdicts import Condition

POINTS = "ρ or average precision, × 100"
DOTS = "A small dot is a seed, and whiskers are 95% intervals."
Scores = list[np.ndarray]  # an array for each seed


def by_task(found: Results) -> dict[str, dict[str, str]]:
    """For each task's title, each method's arm."""
    names: dict[str, dict[str, str]] = {}
    for arm in found:
        method, _, task = arm.removesuffix(OTHER_DATA).rpartition(" on ")
        names.setdefault(task, {})[method] = arm
    return names


def scores_by_task(found: Results) -> dict[str, dict[str, Arm]]:
    return {task: {x: found[arm] for x, arm in arms.items()} for task, arms in by_task(found).items()}


def depth(run: LessonRun) -> str:
    layers = run.size.student_layers
    return f"students of {layers} layers, the top {min(layers, run.size.trained_layers)} trained"


def scale(run: LessonRun, found: Results) -> str:
    tasks = by_task(found)
    gold = max(len(found.logged(arms[GOLD_ONLY], "gold")[0]) for arms in tasks.values())
    return f"{', '.join(tasks)}; {gold:,} gold pairs; {depth(run)}"


def lead(found: Results, better: str, worse: str) -> Arm:
    """The mean over the tasks, seed by seed: the arms of one seed share their gold pairs."""
    return TaskMean(Paired(found[arms[better]], found[arms[worse]]) for arms in by_task(found).values())


def silver_scores(found: Results, arm: str) -> Scores:
    scored, kept = (found.each_logged(arm, name) for name in ("scored", "kept"))
    return [scores[places.astype(int)] for scores, places in zip(scored, kept, strict=True)]


def labels(found: Results) -> dict[str, dict[str, Scores]]:
    """For each task, gold's labels and each sampler's."""
    return {
        task: {"gold": found.each_logged(arms[GOLD_ONLY], "gold")}
        | {x: silver_scores(found, arm) for x, arm in arms.items() if "kept" in found.logs(arm)}
        for task, arms in by_task(found).items()
    }


def _methods(found: Results) -> set[str]:
    return set.intersection(*map(set, by_task(found).values()))


def _gate(found: Results) -> Condition:
    return Condition(f"teacher − {GOLD_ONLY}", lead(found, "teacher", GOLD_ONLY).estimate())


def main_figure(run: LessonRun, words: Results, teachers: Results, students: Results) -> None:
    found = words | teachers | students
    scores = scores_by_task(found)
    for task, arms in scores.items():
        run.log(f"test/{task}", {name: arm.score for name, arm in arms.items()})
        run.log("test_pairs", {task: len(arms["TF-IDF"].groups)})
    run.log("test", {x: fmean(arms[x].score for arms in scores.values()) for x in sorted(_methods(found))})
    gains = {
        task: {
            name: Paired(found[arm], found[arms[GOLD_ONLY]]).estimate()
            for name, arm in arms.items()
            if name not in ("TF-IDF", GOLD_ONLY) and not arm.endswith(OTHER_DATA)
        }
        for task, arms in by_task(found).items()
    }
    caption = f"{scale(run, found)}. Bars pool the seeds. {DOTS}"
    run.figure("gain", sampling_plots.pairs_and_gains(labels(found), gains), caption)
    table = pd.DataFrame(
        {task: {name: arm.score for name, arm in arms.items()} for task, arms in scores.items()}
    )
    show.table(table)
    if _methods(found) >= {"BM25", CONTROL}:
        leads = {task: Paired(arms["BM25"], arms[CONTROL]).estimate() for task, arms in scores.items()}
        run.log("BM25 over the control", {task: lead.value for task, lead in leads.items()})
        each = " and ".join(f"**{lead}** on {task}" for task, lead in leads.items())
        show.say(f"Over the control with as many updates, BM25's pairs gain {each}.")
    if run.sections >= set(SAMPLERS):
        run.discuss("the main figure")


def _distances(scores: Mapping[str, Scores], sampler: str) -> np.ndarray:
    """From gold, for each seed."""
    pairs = zip(scores["gold"], scores[sampler], strict=True)
    return np.array([wasserstein_distance(gold, x) if len(x) else np.nan for gold, x in pairs])


def near_gold(run: LessonRun, found: Results) -> None:
    every, costs = labels(found), {}
    for task, arms in by_task(found).items():
        for sampler in list(every[task])[1:]:
            costs[f"{task}, {sampler}"] = cost = {
                "teacher calls": round(np.mean([len(x) for x in found.each_logged(arms[sampler], "scored")])),
                "pairs kept": round(np.mean([len(x) for x in every[task][sampler]])),
                "distance from gold": _distances(every[task], sampler).mean(),
            }
            run.log(f"silver/{task}/{sampler}", {name: x for name, x in cost.items() if np.isfinite(x)})
    if costs:
        show.table(pd.DataFrame.from_dict(costs, orient="index"))
    # On yes/no labels KDE follows another rule, which matches only gold's share of positives.
    graded = [task for task, scores in every.items() if not np.isin(scores["gold"][0], (0, 1)).all()]
    samplers = ("random", "KDE", "BM25")
    if not graded or not _methods(found) >= set(samplers):
        return
    distance = {x: np.mean([_distances(every[task], x) for task in graded], axis=0) for x in samplers}
    if np.isfinite(list(distance.values())).all():
        run.log("distance from gold", {sampler: each.mean() for sampler, each in distance.items()})
        nearer = (
            Condition(
                f"distance from gold: random − {x}", over_seeds(distance["random"] - distance[x]), NEARER
            )
            for x in samplers[1:]
        )
        run.judge("A2", ", ".join(graded), *nearer, provided=_gate(found))


def _comparison(claim: str) -> Judge:
    def judge(run: LessonRun, found: Results) -> None:
        if _methods(found) >= {arm for better, worse, _ in RIVALS[claim] for arm in (better, worse)}:
            conditions = (
                Condition(f"{better} − {worse}", lead(found, better, worse).estimate(), bar)
                for better, worse, bar in RIVALS[claim]
            )
            run.judge(claim, scale(run, found), *conditions, provided=_gate(found))

    return judge


def dose(
    run: LessonRun,
    main: Results,
    teachers: Results,
    doses: Results,
    other_students: Results,
    other_teachers: Results,
) -> None:
    """On the first task. The other students and teachers had other amounts of gold."""
    found, others = main | teachers, other_students | other_teachers
    task, arms = next(iter(by_task(found).items()))

    def gain(results: Results, arm: str, baseline: Arm) -> Estimate:
        return Paired(results[arm], baseline).estimate()

    gold_only, amount = found[arms[GOLD_ONLY]], len(found.logged(arms[GOLD_ONLY], "gold")[0])
    by_dose = {
        float(np.mean([len(x) for x in results.each_logged(arm, "kept")])) / amount: gain(
            results, arm, gold_only
        )
        for results, arm in [*((doses, arm) for arm in doses), (found, arms["BM25"])]
    }
    by_amount: dict[str, dict[int, Estimate]] = {"BM25": {}, "teacher": {}}
    for results, some in [*((others, some) for some in by_task(others).values()), (found, arms)]:
        count = len(results.logged(some[GOLD_ONLY], "gold")[0])
        for method, curve in by_amount.items():
            curve[count] = gain(results, some[method], results[some[GOLD_ONLY]])
    run.log("dose", {f"{pairs:.1f}": estimate.value for pairs, estimate in sorted(by_dose.items())})
    for method, curve in by_amount.items():
        run.log(f"amount/{method}", {str(count): estimate.value for count, estimate in curve.items()})
    figure = sampling_plots.doses(by_dose, by_amount, amount)
    run.figure("dose", figure, f"{task}. {DOTS}")
    run.discuss("dose")


JUDGES = {"A2": near_gold} | {claim: _comparison(claim) for claim in RIVALS}
