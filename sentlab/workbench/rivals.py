"""The steps of `sentlab improve` that need a model. Notebook 09 takes them one at a time."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress
from pathlib import Path

import pandas as pd

import lib
from lib.engine.encoder import SentenceEncoder
from lib.engine.text import TruncationWarning
from lib.folders.sbert import load_cross_encoder
from lib.sbert import CrossEncoder, PairScoring
from sentlab.cache.stages import Stages
from sentlab.data.splits import sentences
from sentlab.workbench import output, silver, training
from sentlab.workbench.audit import Audit
from sentlab.workbench.evaluators import Evaluator, PairEvaluator, RetrievalEvaluator
from sentlab.workbench.judging import GOLD, SILVER, TEACHER, UNTOUCHED, Scoreboard
from sentlab.workbench.legibility import Legibility, legibility
from sentlab.workbench.losses import IN_BATCH, RANKING, with_labels
from sentlab.workbench.results import Result, short_name
from sentlab.workbench.split import Split
from sentlab.workbench.steps import Options


@contextmanager
def _truncation_known() -> Iterator[None]:
    """It was counted at the start. The steps would say it again, but only while they are not cached."""
    with warnings.catch_warnings(action="ignore", category=TruncationWarning):
        yield


class Rivals:
    """The untouched model, the students and the teacher, on one split.

    Call `train_on_gold`, `train_with_silver`, `judge` and `save`, in that order. `locate` turns a model's
    name into what is loaded, and `say` hears each warning and dev score as it comes.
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
        self.audits, self.split, self.stages, self.say = audits, split, stages or Stages(), say
        self.all_layers, self.train_on_all = options.all_layers, options.train_on_all
        self.folder, self.overwrite = options.folder, options.overwrite
        self.model_name = short_name(options.model)
        self.teacher_name = short_name(options.teacher) if options.teacher else None
        self.teacher_source = locate(options.teacher) if options.teacher else None
        prompts = {"query_prompt": options.query_prompt, "document_prompt": options.document_prompt}
        self.load = partial(lib.load, locate(options.model), **prompts)  # type: ignore[arg-type]

        # The two kinds of file differ in their loss and their metric.
        self.labelled = not audits[0].positive
        evaluator: Evaluator
        if self.labelled:
            self.loss, evaluator = RANKING, PairEvaluator(split, audits[0].binary, self.stages)
        else:
            answers = [answer for found in audits for answer in found.pairs["text_b"]]
            self.loss, evaluator = IN_BATCH, RetrievalEvaluator(split, answers, self.stages)
        self.evaluator, self.board = evaluator, Scoreboard(evaluator)

        student = self.load()
        self.warnings = self._check_student(student) + self._check_teacher()
        readable = list(compress(unlabelled, ~student.reader.unreadable(unlabelled)))
        if lost := len(unlabelled) - len(readable):
            self.warnings.append(
                f"{self.model_name} can't read {lost:,} unlabelled texts. They are left out."
            )
        for warning in self.warnings:
            say(warning)
        self.unlabelled = silver.usable_texts(readable, pd.concat([split.dev, split.test]))
        self.unlabelled_read = len(unlabelled)

        self.students: dict[str, SentenceEncoder] = {}
        self.best_share: dict[str, float] = {}  # of each student's updates, as dev chose
        self.teacher: CrossEncoder | None = None
        self.silver: pd.DataFrame | None = None
        self.notes: list[str] = []

    def _check_student(self, student: SentenceEncoder) -> list[str]:
        """Warnings of what it misses. If that is most pairs, they explain a score no better than chance."""
        reads = [legibility(student, found.pairs) for found in self.audits]
        notices = self._notices(self.model_name, reads)
        if any(read.hopeless for read in reads):
            self.board.suspect = "It can't read most of the pairs, and does no better than chance."
            notices.append(
                "Choose a --model that knows their language, such as paraphrase-multilingual-MiniLM-L12-v2."
            )
        return notices

    def _check_teacher(self) -> list[str]:
        """The same for the teacher. One that can't read most pairs has nothing to teach."""
        if self.teacher_source is None:
            return []
        teacher = load_cross_encoder(self.teacher_source)
        reads = [legibility(teacher, found.pairs) for found in self.audits]
        if any(read.hopeless for read in reads):
            self.teacher_source = self.teacher_name = None
            return ["The teacher can't read most of the pairs, so it was not used. Choose another --teacher."]
        return self._notices("The teacher", reads)

    def _notices(self, model: str, reads: list[Legibility]) -> list[str]:
        files = zip(self.audits, reads, strict=True)
        return [notice for found, read in files for notice in read.notices(model, found.file.name)]

    def _new_student(self) -> SentenceEncoder:
        """Untouched, with its lower layers frozen. Every student shares their states."""
        with warnings.catch_warnings(action="ignore"):  # they were given when it was first loaded
            student = self.load()
        if not self.all_layers:
            texts = [*sentences(pd.concat(self.split.sides().values())), *self.unlabelled]
            training.freeze_lower(student, texts, self.stages.folder.parent / "states")
        return student

    def _evaluate(self, name: str, model: SentenceEncoder | CrossEncoder) -> None:
        self.board.evaluations[name] = self.evaluator.evaluate(model)
        self.say(f"{name}: {self.board.dev(name):.1f} on dev")

    def _train_student(self, name: str, silver_pairs: pd.DataFrame | None = None) -> None:
        student = self.students[name] = self._new_student()
        examples = self.loss.examples(self.split.train, silver_pairs)
        dev_score = self.evaluator.during_training(student)
        self.best_share[name] = training.train_student(
            student, self.loss, examples, dev_score, self.stages, f"training on {name}"
        )
        self._evaluate(name, student)

    def estimate(self) -> tuple[float, float]:
        """Seconds without and with silver pairs. Scoring a pair costs about a third of training on it."""
        gold, epochs = self.split.train, self.loss.recipe.epochs
        run = epochs * len(gold) + len(self.split.dev) + len(self.split.test)  # pairs' worth of training
        objective = self.loss.objective(self._new_student())
        student = training.seconds_an_example(objective, self.loss.examples(gold, None))
        certain = student * (run + len(gold) / 2)
        if self.teacher_source is None:
            return certain, certain
        scoring = PairScoring(load_cross_encoder(self.teacher_source))
        teacher = training.seconds_an_example(scoring, with_labels(gold))
        new_pairs = silver.most_pairs(gold, self.unlabelled)
        if self.labelled:
            certain += teacher * (run if self.audits[0].directed else run + epochs * len(gold))
            return certain, certain + teacher * new_pairs / 3 + student * (run + epochs * new_pairs)
        certain += teacher * len(gold) + student * run * 1.5  # a hard negative is a third text in an example
        return certain, certain

    @_truncation_known()
    def train_on_gold(self) -> None:
        self.students[UNTOUCHED] = self._new_student()
        self._evaluate(UNTOUCHED, self.students[UNTOUCHED])
        self._train_student(GOLD)

    @_truncation_known()
    def train_with_silver(self) -> None:
        if self.teacher_source is None:
            return
        teacher = self.teacher = load_cross_encoder(self.teacher_source)
        if self.labelled:
            self.silver = self._labelled_by(teacher)
        else:  # it is used as it comes, since there are no wrong answers for it to learn from
            self.silver = silver.hard_negatives(teacher, self.split.train, self.unlabelled, self.stages)
        if self.silver is not None and self.silver.empty:
            self.notes.append("Augmentation was skipped: no new pairs were found.")
        elif self.silver is not None:
            self._train_student(SILVER, self.silver)
        if self.unlabelled_read:
            used = 0 if self.silver is None else len(self.unlabelled)
            self.notes.append(f"{used:,} of the {self.unlabelled_read:,} unlabelled texts were used.")

    def _labelled_by(self, teacher: CrossEncoder) -> pd.DataFrame | None:
        """The teacher learns from gold, and labels new pairs only if it then beats the student on dev."""
        gold, best, directed = self.split.train, self.board.winner(), self.audits[0].directed
        training.train_teacher(teacher, gold, directed, self.evaluator.during_training(teacher), self.stages)
        self._evaluate(TEACHER, teacher)
        if not self.board.teacher_beats(best):
            self.notes.append(
                f"Augmentation was skipped: on dev the teacher ({self.board.dev(TEACHER):.1f}) did not beat "
                f"the student ({self.board.dev(best):.1f}), so its labels have nothing to teach."
            )
            return None
        return silver.labelled_pairs(
            self.students[best], teacher, gold, self.unlabelled, directed, self.stages
        )

    def judge(self) -> Result:
        return Result(
            audits=self.audits,
            split=self.split,
            board=self.board,
            base_model=self.model_name,
            teacher=self.teacher_name,
            silver=self.silver,
            remarks=self.notes,
            warnings=[*self.split.warnings, *self.warnings],
            measure=self.students[UNTOUCHED].usage.measure,
            prompts=self.students[UNTOUCHED].search_prompts(),
            wants_all=self.train_on_all,
        )

    @_truncation_known()
    def save(self, result: Result) -> None:
        kept, on_all = result.verdict.keep, None
        if result.trained_on_all:
            on_all = self._new_student()
            examples = self.loss.examples(self.audits[0].pairs, self.silver if kept == SILVER else None)
            training.train_without_dev(on_all, self.loss, examples, self.best_share[kept], self.stages)
        output.check_result(self.folder, self.overwrite)  # another run may have finished
        result.save(self.folder, self.students[kept], on_all, self.teacher if result.keeps_teacher else None)
