"""Which model to keep, and whether it is measurably better. Dev chooses; test only judges."""

from dataclasses import dataclass

import pandas as pd

from sentlab.evaluation.intervals import Arm, Estimate
from sentlab.workbench.evaluators import DEPTHS, Evaluation, Evaluator

UNTOUCHED, GOLD, SILVER, TEACHER = "untouched", "gold only", "gold with silver", "teacher"


def interval(gap: Estimate) -> str:
    return f"(95% interval {gap.low:+.1f} to {gap.high:+.1f})"


@dataclass
class Verdict:
    winner: str
    gain: Estimate  # over the untouched model, on test
    metric: str
    doubt: str  # what to suspect, if the winner is no better than chance

    @property
    def improved(self) -> bool:
        return self.winner != UNTOUCHED and self.gain.low > 0 and not self.doubt

    @property
    def keep(self) -> str:
        return self.winner if self.improved else UNTOUCHED

    def __str__(self) -> str:
        gain, how = self.gain, f"Training on {self.winner}"
        if self.improved:
            return f"{how} gave a gain of {gain.value:.1f} points of {self.metric} {interval(gain)}."
        if self.winner == UNTOUCHED:
            why = "It did best on dev."
        else:
            why = f"{how} won on dev, and moved the test score by {gain.value:+.1f} {interval(gain)}."
        return f"No measurable gain: keep your model. {why} {self.doubt}".rstrip()


class Scoreboard:
    """Each model's evaluation, by its name. The word-counting baseline is there from the start."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.metric = evaluator, evaluator.metric
        self.suspect = evaluator.suspect  # what to say of a winner that is no better than chance
        self.evaluations: dict[str, Evaluation] = {evaluator.baseline: evaluator.evaluate_baseline()}

    @property
    def arms(self) -> dict[str, Arm]:
        return {name: evaluation.test for name, evaluation in self.evaluations.items()}

    def dev(self, name: str) -> float:
        return self.evaluations[name].dev

    def threshold(self, name: str) -> float | None:
        return self.evaluations[name].extras.get("threshold")

    def winner(self) -> str:
        """The teacher gives no vectors, so it can't win. A tie goes to the simpler model."""
        return max((name for name in (UNTOUCHED, GOLD, SILVER) if name in self.evaluations), key=self.dev)

    def teacher_beats(self, student: str) -> bool:
        return TEACHER in self.evaluations and self.dev(TEACHER) > self.dev(student)

    def verdict(self) -> Verdict:
        """On meaningless labels, one useless model may beat another. So the winner must also beat chance."""
        winner = self.winner()
        doubt = "" if self.evaluations[winner].beats_chance else self.suspect
        return Verdict(winner, self.arms[winner] - self.arms[UNTOUCHED], self.metric, doubt)

    def facts(self) -> dict[str, dict[str, float]]:
        rows = {}
        for name in (self.evaluator.baseline, UNTOUCHED, GOLD, SILVER, TEACHER):
            if evaluation := self.evaluations.get(name):
                test = evaluation.test.estimate()
                row = {"dev": evaluation.dev, "test": test.value, "low": test.low, "high": test.high}
                rows[name] = {key: round(value, 4) for key, value in (row | evaluation.extras).items()}
        return rows

    def table(self) -> pd.DataFrame:
        cells = {name: _cells(row) for name, row in self.facts().items()}
        return pd.DataFrame(cells).T.rename_axis(columns=f"{self.metric} × 100")


def _cells(row: dict[str, float]) -> dict[str, str]:
    cells = {
        "dev": f"{row['dev']:.1f}",
        "test": f"{row['test']:.1f}",
        "95% interval": f"{row['low']:.1f} to {row['high']:.1f}",
    }
    if "f1" in row:
        cells["test F1"] = f"{row['f1']:.1f}"
    for name in (f"recall@{k}" for k in DEPTHS):
        if name in row:
            cells[name] = f"{row[name]:.1f} ({row[f'{name} low']:.1f} to {row[f'{name} high']:.1f})"
    return cells
