"""The paper's three tests of any encoder: its Tables 1, 2 and 4."""

from collections.abc import Sequence

from lib.errors import InputError
from sentlab.data import languages
from sentlab.evaluation.bitext import MiningArm
from sentlab.evaluation.intervals import Arm, Suite
from sentlab.studies.laser import tasks
from sentlab.tables.published import published
from sentlab.tables.table import Table
from sentlab.trials.results import Results
from sentlab.workbench.protocol import Lines, Protocol

DIRECTIONS = {", en→xx": "eng-{}", ", xx→en": "{}-eng"}
PLANTED = "A stand-in for BUCC's set: a tenth of newstest2012's pairs, planted among its other sentences."


def _among(task: str, asked: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
    """Those of the languages that this task has, under its own codes."""
    codes = {languages.long_code(code): code for code in known}
    if asked and not (kept := [codes[language] for language in asked if language in codes]):
        raise InputError(f"The task {task} has none of these languages. It has {', '.join(known)}.")
    return tuple(kept) if asked else ()


class Tatoeba(Protocol):
    metric, mean = "accuracy", "mean"

    def __init__(self, asked: Sequence[str] = ()) -> None:
        self.task = tasks.Tatoeba(_among("tatoeba", asked, languages.TATOEBA))

    def _languages(self, found: Results) -> list[str]:
        return [name.removesuffix("-eng") for name in found.sets(next(iter(found))) if name.endswith("-eng")]

    def table(self, found: Results) -> Table:
        table, unseen = published("laser", "1"), published("laser", "9")
        for row in unseen.rows:
            next(one for one in table.rows if one.name == row.name).cells.update(row.cells)
        scored = self._languages(found)
        first = [language for language in table.columns + unseen.columns if language in scored]
        return table.only(dict.fromkeys([*first, *scored, self.mean]))

    def origin(self, name: str) -> str:
        return f"tatoeba/{name}-eng/"

    def lines(self, found: Results, arm: str) -> Lines:
        lines = {}
        for ending, name in DIRECTIONS.items():
            hits = {x: found[arm, name.format(x)] for x in self._languages(found)}
            errors = {x: Arm(1 - one.runs, trained=one.trained) for x, one in hits.items()}
            lines[ending] = errors | {self.mean: Suite(errors.values())}
        return lines

    def caveat(self, found: Results, arm: str, column: str) -> str:
        if column == self.mean:
            return f"Over all the languages that were scored: {len(self._languages(found))} of Tatoeba's 112."
        return super().caveat(found, arm, column)


class Xnli(Protocol):
    metric = "accuracy"

    def __init__(self, asked: Sequence[str] = ()) -> None:
        self.task = tasks.Xnli(_among("xnli", asked, languages.XNLI))

    def table(self, found: Results) -> Table:
        return published("laser", "2").only(found.sets(next(iter(found))))

    def origin(self, name: str) -> str:
        return f"xnli/{name}/test"

    def caveat(self, found: Results, arm: str, column: str) -> str:
        label, about = next(item for item in found.data(arm).items() if "/train" in item[0])
        source = "SNLI and MultiNLI, as a stand-in" if label.startswith("all_nli") else "MultiNLI"
        trained = f"One classifier, trained on {about['rows']:,} pairs of {source}; the paper's has far more."
        return f"{super().caveat(found, arm, column)} {trained}".strip()


class Mining(Protocol):
    metric = "f1"

    def __init__(self, asked: Sequence[str] = ()) -> None:
        self.task = tasks.Mining(_among("mining", asked, tasks.MINED))

    def table(self, found: Results) -> Table:
        return published("laser", "4").only(found.logs(next(iter(found))))

    def origin(self, name: str) -> str:
        return f"files/{name}.dev."

    def sets(self, found: Results, arm: str) -> dict[str, Arm]:
        return {name: MiningArm(found.logged(arm, name)) for name in found.logs(arm)}

    def caveat(self, found: Results, arm: str, column: str) -> str:
        if about := found.data(arm).get(f"{self.origin(column)}gold"):
            return f"Not the split that the paper scores: this one has {about['rows']:,} gold pairs."
        return PLANTED


PROTOCOLS = {"tatoeba": Tatoeba, "xnli": Xnli, "mining": Mining}
