"""The steps of `sentlab improve` that need a model. Notebook 09 takes them one at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import pandas as pd

import lib
from lib.engine.encoder import SentenceEncoder
from sentlab.evaluation.similarity import Scorer
from sentlab.trials.cache import Stages
from sentlab.workbench import output
from sentlab.workbench.audit import Audit
from sentlab.workbench.contest import Contest
from sentlab.workbench.judging import GOLD, SILVER, TEACHER, UNTOUCHED, Board
from sentlab.workbench.results import Result, short_name
from sentlab.workbench.split import Split
from sentlab.workbench.steps import Options

Model = TypeVar("Model", bound=Scorer)


class Rivals:
    """Call `train_on_gold`, `train_with_silver`, `judge` and `save`, in that order.

    `locate` turns a model's name into what is loaded, and `say` hears each dev score as it comes.
    """

    def __init__(
        self,
        options: Options,
        audits: list[Audit],
        split: Split,
        unlabelled: Sequence[str] = (),
        *,
        stages: Stages | None = None,
        locate: Callable[[str], str | Path] = str,
        say: Callable[[str], None] = lambda line: None,
    ) -> None:
        self.options, self.audits, self.unlabelled, self.say = options, audits, unlabelled, say
        models = locate(options.model), locate(options.teacher) if options.teacher else None
        self.contest = Contest(split, audits[0].binary, *models, unlabelled, stages)
        self.board = Board(split, audits[0].binary)
        self.students: dict[str, SentenceEncoder] = {}
        self.silver: pd.DataFrame | None = None
        self.notes: list[str] = []

    def _enter(self, name: str, model: Model) -> Model:
        self.board.enter(name, partial(self.contest.scores, model))
        self.say(f"{name}: {self.board.dev(name):.1f} on dev")
        return model

    def train_on_gold(self) -> None:
        self.students[UNTOUCHED] = self._enter(UNTOUCHED, lib.load(self.contest.model))
        self.students[GOLD] = self._enter(GOLD, self.contest.train_student())

    def train_with_silver(self) -> None:
        """Train the teacher, if there is one. Only if it wins on dev does it label pairs for a student."""
        if not self.options.teacher:
            return
        teacher = self._enter(TEACHER, self.contest.train_teacher())
        self.notes = self.board.against_silver()
        if not self.notes:
            self.silver = self.contest.silver(self.students[self.board.winner()], teacher)
            self.students[SILVER] = self._enter(SILVER, self.contest.train_student(self.silver))
        if self.unlabelled:
            used = 0 if self.silver is None else len(self.contest.unlabelled)
            self.notes.append(f"{used:,} of the {len(self.unlabelled):,} unlabelled texts were used.")

    def judge(self) -> Result:
        model, teacher = self.options.model, self.options.teacher
        names = short_name(model), short_name(teacher) if teacher else None
        return Result(self.audits, self.board, *names, self.silver, self.notes)

    def save(self, result: Result) -> None:
        output.check_result(self.options.folder, self.options.overwrite)  # another run may have finished
        result.save(self.options.folder, self.students[result.verdict.keep])
