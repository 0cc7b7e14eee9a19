"""A protocol: a task on which an encoder is scored, and the table in which its scores belong.

A study lists its paper's in protocols.py. The lessons and `sentlab evaluate` both fill their tables by them.
"""

from collections.abc import Callable, Mapping
from typing import Any

from sentlab.data.source import Data
from sentlab.evaluation.intervals import Arm, Suite
from sentlab.tables.table import DIFFERENCE, OURS, Table
from sentlab.trials.results import Results

Lines = dict[str, dict[str, Arm]]  # a model's rows, by what follows its name, and then by column


class Protocol:
    task: Any  # it gives the `texts` that it will encode, and `score`s a model in a trial
    metric: str
    mean = ""  # the column of the mean over the sets, if the table has one

    def table(self, found: Results) -> Table:
        """The published rows for what was scored."""
        raise NotImplementedError

    def origin(self, name: str) -> str:
        """How the labels of this set's data begin, as in senteval/mr/."""
        raise NotImplementedError

    def require(self, data: Data, say: Callable[[str], None]) -> None:
        """Name any set that the task would go without, beyond those that `texts` has asked for."""

    def name_of(self, name: str) -> str:
        """A set's name for other programs."""
        return name

    def sets(self, found: Results, arm: str) -> dict[str, Arm]:
        return {name: found[arm, name] for name in found.sets(arm)}

    def lines(self, found: Results, arm: str) -> Lines:
        sets = self.sets(found, arm)
        return {"": sets | ({self.mean: Suite(sets.values())} if self.mean else {})}

    def caveat(self, found: Results, arm: str, column: str) -> str:
        """How the rows that were read for this column differ from the paper's."""
        read = {
            label: about for label, about in found.data(arm).items() if label.startswith(self.origin(column))
        }
        notes = [about["note"] for about in read.values()]
        for label, about in read.items():
            if about["rows"] < about["of"]:
                notes.append(
                    f"A subset: {about['rows']:,} of the {about['of']:,} rows of {label.split('[')[0]}."
                )
        return " ".join(dict.fromkeys(filter(None, notes)))

    def add(
        self,
        table: Table,
        found: Results,
        arm: str,
        name: str,
        source: str = OURS,
        note: str = "",
        seen: Mapping[str, str] | None = None,
    ) -> None:
        """`seen` has a remark for each origin on which the model has trained."""
        for ending, line in self.lines(found, arm).items():
            caveats = {}
            for column in line:
                remarks = [
                    text for start, text in (seen or {}).items() if self.origin(column).startswith(start)
                ]
                caveats[column] = " ".join(filter(None, [self.caveat(found, arm, column), *remarks]))
            shown = {column: one for column, one in line.items() if column in table.columns}
            table.add(name + ending, shown, source, note, {x: caveats[x] for x in shown})

    def add_difference(self, table: Table, found: Results, arm: str, baseline: str) -> None:
        others = self.lines(found, baseline)
        for ending, line in self.lines(found, arm).items():
            gaps = {column: one - others[ending][column] for column, one in line.items()}
            table.add(f"{arm} − {baseline}{ending}", gaps, DIFFERENCE)
