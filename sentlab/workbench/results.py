"""The folder that `sentlab improve` leaves: the model, the figures, the pairs and a report."""

import html
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from lib.engine.encoder import SentenceEncoder
from lib.engine.manifest import save_folder
from lib.files import write_json
from lib.sbert import CrossEncoder
from lib.sbert.saving import write_cross_encoder
from sentlab.workbench import output
from sentlab.workbench.audit import Audit, data_facts
from sentlab.workbench.evaluators import FEWEST_GROUPS
from sentlab.workbench.judging import TEACHER, UNTOUCHED, Scoreboard, interval
from sentlab.workbench.split import Split

FORMAT = 1
ON_ALL = "model-all-pairs"  # the folder of the model that has learnt from every pair
TEACHER_FOLDER = "teacher"
ENCODER_CARD = """---
library_name: sentence-transformers
pipeline_tag: sentence-similarity
---

# A sentence encoder

{origin} The original's licence applies.

{body}

```python
from sentence_transformers import SentenceTransformer

vectors = SentenceTransformer("path/to/this/folder").encode(["one text", "another"])
```
"""
TEACHER_CARD = """---
library_name: sentence-transformers
pipeline_tag: text-ranking
---

# A cross-encoder

{origin} The original's licence applies.

{body}

```python
from sentence_transformers import CrossEncoder

scores = CrossEncoder("path/to/this/folder").predict([("one text", "another")]{arguments}
```
"""


def short_name(model: str | os.PathLike[str]) -> str:
    """A folder goes by its name: results get passed around, and its path is nobody's business."""
    return Path(model).resolve().name if Path(model).expanduser().is_dir() else str(model)


@dataclass
class Result:
    audits: list[Audit]  # of the pairs, and of the user's test file if there is one
    split: Split
    board: Scoreboard
    base_model: str
    teacher: str | None
    silver: pd.DataFrame | None
    remarks: list[str]  # on the training
    warnings: list[str]  # on the split, and on what the models can't read
    measure: str = "cosine"
    prompts: tuple[str, str] = ("", "")  # for the first and the second text
    wants_all: bool = False

    def __post_init__(self) -> None:
        self.verdict = self.board.verdict()
        self.trained_on_all = self.wants_all and self.verdict.improved
        self.score_name = "cosine" if self.measure == "cosine" else f"{self.measure} similarity"
        self.notes = [
            *self.warnings,
            *self._on_use(),
            *self._on_teacher(),
            *self.board.evaluator.remarks(),
            *self._on_baseline(),
            *self.remarks,
            *self._on_interval(),
            *self._on_ownership(),
        ]

    @property
    def keeps_teacher(self) -> bool:
        """As with the students, dev chooses, and the choice must beat chance on test."""
        return self.board.teacher_beats(self.verdict.winner) and self.board.evaluations[TEACHER].beats_chance

    def _on_use(self) -> Iterator[str]:
        if (threshold := self.board.threshold(self.verdict.keep)) is not None:
            yield f"Call a pair a match if its {self.score_name} is {threshold:.4f} or more."
        if any(self.prompts):
            yield "First texts got the prompt {!r}, and second texts {!r}.".format(*self.prompts)

    def _on_teacher(self) -> Iterator[str]:
        if not self.keeps_teacher:
            return
        lead = self.board.arms[TEACHER] - self.board.arms[self.verdict.keep]
        yield (
            f"The teacher was the best scorer on dev, so it is saved in {TEACHER_FOLDER}/. On test it "
            f"differs from model/ by {lead.value:+.1f} points {interval(lead)}."
        )
        if lead.low > 0:
            yield (
                f"Use {TEACHER_FOLDER}/ to score given pairs (sentlab score) or to rerank a short list. Use "
                "model/ to search or cluster, since the teacher gives no vectors."
            )
        else:
            yield (
                f"That is no measurable lead, so use model/, which can also search and cluster. Use "
                f"{TEACHER_FOLDER}/ to score given pairs (sentlab score) only if it wins on more of them."
            )
        if (threshold := self.board.threshold(TEACHER)) is not None:
            yield f"With the teacher, call a pair a match if its score is {threshold:.4f} or more."

    def _on_baseline(self) -> Iterator[str]:
        baseline = self.board.evaluator.baseline
        if (lead := self.board.arms[baseline] - self.board.arms[self.verdict.keep]).low > 0:
            yield f"{baseline}, which only counts words, beats the saved model by {lead.value:.1f} points."

    def _on_interval(self) -> Iterator[str]:
        if self.board.evaluator.groups is None:
            yield (
                "The test pairs form only a few groups of shared sentences. The interval takes them to be "
                "independent, so it may be too narrow."
            )
        if (groups := self.split.test_groups) is not None and len(set(groups)) < FEWEST_GROUPS:
            yield (
                f"The test pairs hold {len(set(groups))} of your groups. The interval speaks for those, and "
                "another group may gain more or less."
            )

    def _on_ownership(self) -> Iterator[str]:
        """Which model the scores belong to."""
        if not self.verdict.improved:
            if self.wants_all:
                yield "With no gain, no model was trained on all the pairs."
            return
        seen, pairs = len(self.split.train), len(self.audits[0].pairs)
        if self.trained_on_all:
            more = f"{ON_ALL}/ has learnt from all of them by the same recipe, so it has no score of its own."
        else:
            more = "To train the same recipe on all of them too, run again with --train-on-all --overwrite."
        yield f"The score belongs to model/, which has learnt from {seen:,} of your {pairs:,} pairs. {more}"

    def facts(self) -> dict[str, Any]:
        verdict, scores = self.verdict, self.board.facts()
        facts = {
            "format": FORMAT,
            "verdict": "gain" if verdict.improved else "no_gain",
            "summary": str(verdict),
            "metric": verdict.metric,
            "similarity": self.measure,
            "winner": verdict.winner,
            "saved": verdict.keep,
            "scored_model": "model",
            "model_on_all_pairs": ON_ALL if self.trained_on_all else None,
            "gain": round(verdict.gain.value, 4),
            "interval": [round(verdict.gain.low, 4), round(verdict.gain.high, 4)],
            "threshold": scores[verdict.keep].get("threshold"),
            "scores": scores,
            "base_model": self.base_model,
            "teacher": self.teacher,
            "saved_teacher": TEACHER_FOLDER if self.keeps_teacher else None,
            "silver_pairs": 0 if self.silver is None else len(self.silver),
            "notes": self.notes,
        }
        return facts | data_facts(self.audits, self.split) | {"warnings": self.warnings}

    def errors(self) -> pd.DataFrame:
        """With labels on the file's own scale."""
        worst, (low, high) = self.board.evaluations[self.verdict.keep].errors, self.audits[-1].file.scale
        if "label" in worst:
            worst = worst.assign(label=low + (high - low) * worst["label"])
        return worst.rename(columns={"cosine": self.score_name})

    def _scores_and_notes(self) -> str:
        table = self.board.table()
        rows = [[table.columns.name, *table.columns], ["---"] * (1 + table.shape[1]), *table.itertuples()]
        paragraphs = [
            f"It was judged only on {len(self.split.test):,} held-out pairs.",
            "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows),
            *(html.escape(note, quote=False) for note in self.notes),
        ]
        return "\n\n".join(paragraphs)

    def card(self) -> str:
        base = html.escape(self.base_model)
        if self.verdict.keep == UNTOUCHED:
            origin = f"This is {base}, unchanged."
        else:
            origin = f"This is {base}, trained with sentlab on {len(self.split.train):,} pairs."
        return ENCODER_CARD.format(origin=origin, body=f"{self.verdict} {self._scores_and_notes()}")

    def card_on_all(self) -> str:
        base, pairs = html.escape(self.base_model), len(self.audits[0].pairs)
        return ENCODER_CARD.format(
            origin=f"This is {base}, trained with sentlab on all {pairs:,} pairs.",
            body="No pair was held out, so it has no score. The recipe was judged with a part of the pairs, "
            "as the model beside this one. That model's scores and threshold are its own.",
        )

    def card_of_teacher(self, match: int | None) -> str:
        """`match` is the class that means a match, if the teacher has several."""
        base, pairs = html.escape(str(self.teacher)), len(self.split.train)
        return TEACHER_CARD.format(
            origin=f"This is {base}, trained with sentlab on {pairs:,} pairs.",
            body=self._scores_and_notes(),
            arguments=")" if match is None else f", apply_softmax=True)[:, {match}]",
        )

    def page(self) -> str:
        facts = self.facts()
        low = min(score["low"] for score in facts["scores"].values())
        high = max(score["high"] for score in facts["scores"].values())
        templates = jinja2.Environment(loader=jinja2.PackageLoader("sentlab.workbench"), autoescape=True)
        return templates.get_template("report.html").render(
            facts,
            table=self.board.table(),
            errors=self.errors(),
            findings=[line for found in self.audits for line in found.lines()] + self.split.lines(),
            place=lambda score: round(10 + 220 * (score - low) / max(high - low, 1e-9)),
        )

    def save(
        self,
        folder: Path,
        model: SentenceEncoder,
        on_all: SentenceEncoder | None = None,
        teacher: CrossEncoder | None = None,
    ) -> None:
        def write(root: Path) -> None:
            model.save(root / "model")
            (root / "model/README.md").write_text(self.card(), encoding="utf-8")
            if on_all is not None:
                on_all.save(root / ON_ALL)
                (root / ON_ALL / "README.md").write_text(self.card_on_all(), encoding="utf-8")
            if teacher is not None:
                write_cross_encoder(teacher, root / TEACHER_FOLDER)
                card = self.card_of_teacher(teacher.match)
                (root / TEACHER_FOLDER / "README.md").write_text(card, encoding="utf-8")
            (root / "report.html").write_text(self.page(), encoding="utf-8")
            write_json(root / "metrics.json", self.facts())
            sides = [pairs.assign(side=side) for side, pairs in self.split.sides().items()]
            nothing = pd.DataFrame(columns=["text_a", "text_b", "label"])
            output.write_csv(root / "split.csv", pd.concat(sides))
            output.write_csv(root / "silver.csv", nothing if self.silver is None else self.silver)
            output.write_csv(root / "errors.csv", self.errors())

        save_folder(folder, write, kind=output.RESULT)
