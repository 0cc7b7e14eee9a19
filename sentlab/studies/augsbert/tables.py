"""The paper's tables, with our rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from sentlab.evaluation.intervals import Arm, ThresholdArm
from sentlab.lesson.run import Run
from sentlab.studies.augsbert.claims import COLUMNS
from sentlab.tables.published import published
from sentlab.trials.results import Results

STAND_INS = {"Spanish STS": "Machine-translated STSb stands in for the training and dev pairs."}


def _by_papers_metric(found: Results, task: str) -> Arm:
    """For yes/no labels that is F1, at a threshold chosen on dev."""
    test = found[task]
    if task not in ("quora", "mrpc"):
        return test
    dev, gold = found[task, f"{task} dev"], np.asarray(test.gold)
    return ThresholdArm(
        test.runs, gold, dev.runs, np.asarray(dev.gold), trained=test.trained, groups=test.groups
    )


def table_5(run: Run, found: Mapping[str, Results], scale: str) -> None:
    """`found` has each model's results, with an arm for each task."""
    table = published("augsbert", "5")
    for name, results in found.items():
        scores = {COLUMNS.get(task, "STSb"): _by_papers_metric(results, task) for task in results}
        caveats = {column: note for column, note in STAND_INS.items() if column in scores}
        table.add(name, scores, note=f"{scale}.", caveats=caveats)
    run.table(table)


def densities(
    run: Run, gold: Mapping[str, np.ndarray], silver: Mapping[str, Mapping[str, Sequence[np.ndarray]]]
) -> None:
    """By task, and `silver` then by sampler and seed."""
    table = published("augsbert", "densities")
    for task, labels in gold.items():
        for name, scores in ({"gold": [labels]} | dict(silver[task])).items():
            if len(pooled := np.concatenate(scores)):
                shares = 100 * np.histogram(pooled, len(table.columns), (0, 1))[0] / len(pooled)
                table.add(f"{task}, {name}", dict(zip(table.columns, shares.tolist(), strict=True)))
    run.table(table, folded=True)


def domains(run: Run, by_route: Mapping[str, Mapping[str, Arm]], scale: str) -> None:
    table = published("augsbert", "domains")
    for route, arms in by_route.items():
        table.add(route, arms, note=f"{scale}.")
    run.table(table)
