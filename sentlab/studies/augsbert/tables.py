"""The paper's tables, with our rows."""

from collections.abc import Mapping

import numpy as np

from sentlab.evaluation.intervals import Arm, ThresholdArm
from sentlab.lesson.form import LessonRun
from sentlab.studies.augsbert import sampling
from sentlab.tables.published import published
from sentlab.trials.results import Results

COLUMNS = {  # of Table 5, by our tasks' titles
    "Arguments, new topics": "BWS cross-topic",
    "Arguments": "BWS in-topic",
    "Questions": "Quora",
}
STAND_INS = {"Spanish STS": "Machine-translated STSb stands in for the training and dev pairs."}
EARLIER = "The earlier attempt: 400 gold pairs, with two silver pairs for each; the top layer trained."


def _by_papers_metric(found: Results, arm: str) -> Arm:
    """For yes/no labels that is F1, at a threshold chosen on dev."""
    test, dev = found[arm], found[arm, found.sets(arm, "dev")[0]]
    if not np.isin(gold := np.asarray(test.gold), (0, 1)).all():
        return test
    return ThresholdArm(
        test.runs, gold, dev.runs, np.asarray(dev.gold), trained=test.trained, groups=test.groups
    )


def _table_5(run: LessonRun, found: Results, source: str, note: str) -> None:
    table, rows = published("augsbert", "5"), dict[str, dict[str, Arm]]()
    for task, arms in sampling.by_task(found).items():
        for method, arm in arms.items():
            rows.setdefault(method, {})[COLUMNS.get(task, task)] = _by_papers_metric(found, arm)
    for method, scores in rows.items():
        table.add(method, scores, source, note, {x: said for x, said in STAND_INS.items() if x in scores})
    run.table(table)


def table_5(run: LessonRun, words: Results, teachers: Results, students: Results) -> None:
    _table_5(run, words | teachers | students, "ours", f"{sampling.scale(run, students)}.")


def earlier_table_5(run: LessonRun, words: Results, teachers: Results, students: Results) -> None:
    found = words | teachers | students
    _table_5(run, found, "our earlier attempt", EARLIER)
    run.log("earlier attempt", {"gain": sampling.lead(found, "BM25", "gold only").score})
    run.discuss("earlier attempt")


def densities(run: LessonRun, students: Results) -> None:
    table = published("augsbert", "densities")
    for task, labels in sampling.labels(students).items():
        for name, scores in labels.items():
            if len(pooled := np.concatenate(scores)):
                shares = 100 * np.histogram(pooled, len(table.columns), (0, 1))[0] / len(pooled)
                table.add(f"{task}, {name}", dict(zip(table.columns, shares.tolist(), strict=True)))
    run.table(table, folded=True)


def domains(run: LessonRun, by_route: Mapping[str, Mapping[str, Arm]], scale: str) -> None:
    table = published("augsbert", "domains")
    for route, arms in by_route.items():
        table.add(route, arms, note=f"{scale}.")
    run.table(table)
