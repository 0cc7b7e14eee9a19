"""The tasks for a Funnel's other heads, and a Funnel that knows enough to learn them."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lib import funnel
from lib.engine.device import device_of
from lib.engine.text import TextReader
from lib.folders.pretrained import locate, open_backbone
from lib.funnel import spans
from lib.sbert.bi_encoder import BiEncoder
from sentlab.data.models import MS_MARCO
from sentlab.data.source import Data
from sentlab.evaluation.answers import exact_match, overlap_f1
from sentlab.evaluation.similarity import tfidf_cosines
from sentlab.lesson import show
from sentlab.lesson.form import LessonRun
from sentlab.studies.funnel import tables
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial


class Benchmark(NamedTuple):
    dataset: str
    config: str | None
    test: str  # the split. GLUE's test labels are secret.
    share: float  # of the training examples that were asked for: fewer of long texts, more of short ones


TASKS = {
    "MRPC": Benchmark("glue_pairs", "mrpc", "validation", 1),
    "RTE": Benchmark("glue_pairs", "rte", "validation", 1),
    "CoLA": Benchmark("glue_single", "cola", "validation", 3),
    "STSb": Benchmark("stsb", None, "test", 1),
    "RACE": Benchmark("race", None, "test", 1 / 6),
    "SQuAD": Benchmark("squad", None, "validation", 1 / 4),
}


def examples(data: Data, name: str, train: int, test: int) -> list[list[Any]]:
    """The training and the test examples, each with its label last. A count of 0 takes all."""
    task = TASKS.get(name, Benchmark(name, None, "test", 1 / 4))
    read = (
        data.table(task.dataset, split, task.config, limit)
        for split, limit in (("train", math.ceil(train * task.share)), (task.test, test))
    )
    found = [list(table.itertuples(index=False, name=None)) for table in read]
    if name == "RACE":
        return [[(a, q, list(options), "ABCD".index(x)) for a, q, options, x in some] for some in found]
    if name == "CoLA":  # seven in ten are acceptable, and a short run would learn to accept them all
        found[0] += [example for example in found[0] if example[-1] == 0]
    return found


def majority(train: list[Any], test: list[Any]) -> np.ndarray:
    """The commonest training label, for each test example."""
    return np.full(len(test), np.bincount([example[-1] for example in train]).argmax())


def answer_windows(reader: TextReader, train: list[Any]) -> list[spans.Window]:
    """SQuAD's questions as `SpanFinder`'s examples. A short run has no time for windows with no answer."""
    made = []
    for question, passage, answers in train:
        start = answers["answer_start"][0]
        made += spans.windows(reader, question, passage, (start, start + len(answers["text"][0])))
    return [window for window in made if window.answer != (0, 0)] or made


def converted(model: str | Path, blocks: str, length: int, decoder: bool) -> tuple[funnel.Funnel, TextReader]:
    """A trained BERT's layers, regrouped. Its embeddings and two lowest layers stay as they are."""
    bert, tokenizer = open_backbone(locate(model))
    reader = TextReader(tokenizer, length)
    encoder = funnel.from_bert(BiEncoder(bert, reader), blocks).backbone
    whole = funnel.Funnel(encoder.layout, decoder).to(device_of(encoder))
    whole.load_state_dict(encoder.state_dict(), strict=False)  # BERT has no decoder to give
    for name, weight in whole.named_parameters():
        weight.requires_grad_(name.startswith(("blocks", "decoder")))
    whole.get_submodule("blocks.0")[:2].requires_grad_(False)  # type: ignore[index]
    return whole, reader


@dataclass(frozen=True)
class Task:
    name: str
    train: int
    test: int
    length: int

    def read(self, trial: Trial) -> list[list[Any]]:
        return examples(trial.data, self.name, self.train, self.test)

    def converted(self, trial: Trial, blocks: str) -> tuple[funnel.Funnel, TextReader]:
        return converted(trial.model(MS_MARCO), blocks, trial.size(self.length, 96), self.name == "SQuAD")

    def score(self, trial: Trial, tuned: Any, train: list[Any], test: list[Any]) -> None:
        """Beside a rule that takes no training."""
        gold = [example[-1] for example in test]
        if self.name == "SQuAD":
            questions, passages, _ = zip(*test, strict=True)
            openings = [" ".join(passage.split()[:3]) for passage in passages]
            for who, texts in (("ours", tuned.predict(questions, passages)), ("trivial", openings)):
                answers = [(x, y["text"]) for x, y in zip(texts, gold, strict=True)]
                trial.score(f"exact match/{who}", [exact_match(*x) for x in answers], metric="exact match")
                trial.score(f"F1/{who}", [overlap_f1(*x) for x in answers], metric="answer F1")
        elif self.name == "STSb":
            trial.score("Spearman/ours", tuned.predict(test), gold)
            pairs = pd.DataFrame(test, columns=["text_a", "text_b", "label"])
            trial.score("Spearman/trivial", tfidf_cosines(pairs), gold)
        else:
            for who, said in (("ours", tuned.predict(test)), ("trivial", majority(train, test))):
                if self.name == "CoLA":
                    trial.score(f"Matthews/{who}", said, gold, metric="matthews")
                else:
                    trial.score(f"accuracy/{who}", said == np.array(gold))


def arms(run: LessonRun) -> dict[str, dict[str, Task]]:
    size = run.size
    amounts = size.head_examples, size.head_tests, size.head_length
    return {name: {"task": Task(name, *amounts)} for name in [*TASKS, *size.long_texts]}


def beside_trivial_rules(run: LessonRun, tuned: Results) -> None:
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for task in tuned:
        for metric in dict.fromkeys(name.partition("/")[0] for name in tuned.sets(task)):
            ours, trivial = (tuned[task, f"{metric}/{who}"] for who in ("ours", "trivial"))
            rows[task, metric] = {"ours": ours.score, "trivial": trivial.score}
            run.log(f"heads/{task}/{metric}", rows[task, metric])
            rows[task, metric]["difference, over the test items"] = str(ours - trivial)
    show.table(pd.DataFrame.from_dict(rows, orient="index"))
    tables.downstream(run, tuned)
