"""The figures and verdicts of lesson 04. A route is named "Quora → Medical"."""

from collections.abc import Iterable, Mapping

import pandas as pd

from sentlab.evaluation.binary import partial_auc
from sentlab.evaluation.intervals import Arm, Estimate, contrast
from sentlab.lesson import plots, show
from sentlab.lesson.form import LessonRun
from sentlab.studies.augsbert import domain_plots, tables
from sentlab.studies.augsbert.sampling import depth
from sentlab.trials.results import Results
from sentlab.trials.verdicts import Condition

AP, TO = "average precision", " → "
Routes = Mapping[str, Mapping[str, Arm]]  # each one's arms, on its target


def gather(words: Results, **experiments: Results) -> Results:
    """All the arms under names of their own, such as "teacher: Quora"."""
    every = words
    for name, found in experiments.items():
        renamed = Results({f"{name}: {arm}": trials for arm, trials in found.trials.items()})
        renamed.guards = found.guards
        every = every | renamed
    return every


def _by_route(found: Results) -> dict[str, dict[str, Arm]]:
    routes = {}
    for route in (arm.removeprefix("adapted: ") for arm in found if arm.startswith("adapted: ")):
        source, target = route.split(TO)
        arms = {
            "TF-IDF": "TF-IDF",
            "source only": f"gold: {source}",
            "teacher": f"teacher: {source}",
            "source silver": f"distilled: {source}",
            "adapted": f"adapted: {route}",
            "in-domain": f"gold: {target}",
        }
        routes[route] = {name: found[arm, target] for name, arm in arms.items()}
    return routes


def _by_auc(routes: Routes) -> Routes:
    return {
        route: {name: arm.by(partial_auc) for name, arm in arms.items()} for route, arms in routes.items()
    }


def _lead(routes: Routes, better: str, worse: str, some: Iterable[str] = ()) -> Estimate:
    """The mean over some of the routes, or all."""
    ahead, behind = ([routes[route][name] for route in some or routes] for name in (better, worse))
    return contrast(ahead, behind, per=len(ahead))


def _gate(routes: Routes) -> Condition:
    return Condition("teacher − source only", _lead(routes, "teacher", "source only"))


def _scale(run: LessonRun, found: Results) -> str:
    return f"{', '.join(found.sets('TF-IDF'))}; {depth(run)}"


def _is_as_recorded(run: LessonRun) -> bool:
    return run.is_reference and run.sections == {"from_quora", "from_others"}


def on_each_route(run: LessonRun, found: Results) -> None:
    routes, scale = _by_route(found), _scale(run, found)
    by_auc = _by_auc(routes)
    for key, table in (("average_precision", routes), ("partial_auc", by_auc)):
        for route, arms in table.items():
            run.log(f"{key}/{route.replace(TO, '/')}", {name: arm.score for name, arm in arms.items()})
    caption = f"{scale}. Compare within a panel: the targets differ in difficulty."
    run.figure("average-precision", domain_plots.routes(routes, f"{AP} × 100 on the target"), caption)
    tables.domains(run, by_auc, scale)
    show.say(
        f"By that metric, adapted − source only is {_lead(by_auc, 'adapted', 'source only')} on average."
    )
    counts = pd.DataFrame(
        {
            name: {
                "training pairs": found.logged(f"gold: {name}", "pairs")[0],
                "test pairs": len(found["TF-IDF", name].groups),
                "duplicates in test (%)": 100 * pd.Series(found["TF-IDF", name].gold).mean(),
            }
            for name in found.sets("TF-IDF")
        }
    )
    run.log("train_pairs", counts.loc["training pairs"].to_dict())
    run.log("test_pairs", counts.loc["test pairs"].to_dict())
    show.folded(counts.T.astype(float).round().astype(int), "The size of each domain")


def adapting_gains(run: LessonRun, found: Results) -> None:
    routes, scale = _by_route(found), _scale(run, found)
    steps = {
        "in all: adapted − source only": ("adapted", "source only"),
        "the teacher: source silver − source only": ("source silver", "source only"),
        "the target's text: adapted − source silver": ("adapted", "source silver"),
    }
    gains = {
        title: {route: _lead(routes, *pair, [route]) for route in routes} | {"mean": _lead(routes, *pair)}
        for title, pair in steps.items()
    }
    run.figure("gains", domain_plots.parts_of_gain(gains, f"gain in {AP} × 100"), f"{scale}.")
    whole, teacher, text = (by_route["mean"] for by_route in gains.values())
    run.log("gain", {"in all": whole.value, "teacher": teacher.value, "text": text.value})
    run.judge(
        "A10",
        f"{len(routes)} routes; {scale}",
        Condition("adapted − source only", whole),
        Condition("adapted − source silver", text),
        provided=_gate(routes),
    )
    run.log("gain", {"over TF-IDF": (words := _lead(routes, "adapted", "TF-IDF")).value})
    show.say(f"Against the cheap baseline, adapted − TF-IDF is {words}.")
    run.discuss("the four routes", when=_is_as_recorded(run))


def what_is_told(run: LessonRun, adapted: Results) -> None:
    told = {x: (adapted.logged(x, "silver")[0], adapted.logged(x, "withheld")[0]) for x in adapted}
    caption = "The first seed's teachers, on the target's training pairs."
    run.figure("silver", domain_plots.silver_by_gold(told), caption)
    run.discuss("what the student is told", when=_is_as_recorded(run))


def curves(run: LessonRun, adapted: Results, from_gold: Results) -> None:
    students = {x: {"adapted": (adapted, x), "in-domain": (from_gold, x.split(TO)[1])} for x in adapted}
    figure = domain_plots.student_curves(students, f"{AP} × 100 on the target's dev pairs")
    caption = "A line is a seed, and update 0 is untuned BERT. The learning rate falls to zero at the end."
    run.figure("curves", figure, caption)
    run.discuss("curves", when=_is_as_recorded(run))


def general_to_narrow(run: LessonRun, found: Results) -> None:
    """Each narrow domain must bear the claim out."""
    routes, differences = _by_route(found), {}
    for name in found.sets("TF-IDF"):
        if (out := routes.get(f"Quora{TO}{name}")) and (back := routes.get(f"{name}{TO}Quora")):
            plus, minus = [out["adapted"], back["source only"]], [out["source only"], back["adapted"]]
            differences[name] = contrast(plus, minus)
    if differences:
        unit = f"gain out of Quora − gain into it, {AP} × 100"
        figure = plots.scores(differences, "Does the direction matter?", unit)
        run.figure("directions", figure, "The claim needs every row to lie right of zero.")
        conditions = (
            Condition(f"{x}: gain out of Quora − gain into it", gap) for x, gap in differences.items()
        )
        run.judge("A11", _scale(run, found), *conditions, provided=_gate(routes))


JUDGES = {"A10": adapting_gains, "A11": general_to_narrow}
