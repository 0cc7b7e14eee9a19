"""Training students and the teacher. Every run is cached, so an interrupted one continues."""

import math
import shutil
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lib.engine.encoder import SentenceEncoder
from lib.engine.frozen import Frozen
from lib.engine.packing import is_packing
from lib.engine.training import Objective, Recipe, train
from lib.sbert import BiEncoder, CrossEncoder, PairScoring
from sentlab.cache.stages import Stages
from sentlab.cache.states import freeze
from sentlab.workbench.losses import Examples, Loss, with_labels

TEACHER_RECIPE = Recipe(
    epochs=2, batch_size=32, learning_rate=1e-4, evaluations=2, dropout=False
)  # lesson 03's
WHOLE_SHARE = 0.25  # of the learning rate, when every layer trains
TUNED_WIDTH = 384  # MiniLM's, on which the rates were chosen
MOST_STATES = 4 * 10**9  # bytes


def layers_to_freeze(student: SentenceEncoder) -> int:
    """The lower half, or none where that is not possible."""
    if not isinstance(student, BiEncoder) or not is_packing(student.backbone):
        return 0
    return int(student.backbone.config.num_hidden_layers) // 2


def freeze_lower(student: SentenceEncoder, texts: Sequence[str], folder: Path) -> None:
    """The states are in fp32, so that every score is the saved model's. Too many are not kept on disk."""
    if not (layers := layers_to_freeze(student)):
        return
    tokens = sum(min(len(text) // 3 + 2, student.reader.max_length) for text in texts)
    folder.mkdir(parents=True, exist_ok=True)
    room = min(MOST_STATES, shutil.disk_usage(folder).free / 2)
    if 4 * tokens * student.backbone.config.hidden_size < room:
        freeze(student, layers, folder)
    else:
        student.freeze(Frozen(student.backbone, layers))


def suited(recipe: Recipe, student: SentenceEncoder) -> Recipe:
    """The recipes are for the top of MiniLM. A wider model, or a whole one, needs smaller steps."""
    if not student.frozen:
        return replace(recipe, learning_rate=WHOLE_SHARE * recipe.learning_rate, dropout=True)
    share = min(1, TUNED_WIDTH / student.backbone.config.hidden_size)
    return replace(recipe, learning_rate=share * recipe.learning_rate)


def train_student(
    student: SentenceEncoder,
    loss: Loss,
    examples: Examples,
    dev_score: Callable[[], float],
    stages: Stages,
    name: str,
) -> float:
    """It ends with the weights that did best on dev. Returns the share of the updates made by then."""
    history = stages.train(loss.objective(student), examples, suited(loss.recipe, student), dev_score, name)
    best_update, _ = max(history.dev, key=lambda point: point[1])
    return best_update / len(history.losses)


def train_without_dev(
    student: SentenceEncoder, loss: Loss, examples: Examples, share: float, stages: Stages
) -> None:
    """With no dev pair left, it stops after the `share` of the updates that dev chose in an earlier run."""
    recipe = suited(loss.recipe, student)
    stop = math.ceil(share * recipe.total_steps(len(examples)))
    stages.train(loss.objective(student), examples, recipe, None, "training on all pairs", stop)


def train_teacher(
    teacher: CrossEncoder, gold: pd.DataFrame, directed: bool, dev_score: Callable[[], float], stages: Stages
) -> None:
    """Pairs with no direction are shown in both orders."""
    examples = with_labels(gold)
    examples += [(b, a, label) for a, b, label in examples if not directed]
    stages.train(PairScoring(teacher), examples, TEACHER_RECIPE, dev_score, "training the teacher")


def seconds_an_example(objective: Objective, examples: Examples) -> float:
    """From a few real updates, which spoil the model. The first run also pays for setting up."""
    for steps in (1, 3):
        some = examples[:: math.ceil(len(examples) / (16 * steps))]
        with warnings.catch_warnings(action="ignore"):
            history = train(objective, some, Recipe(dropout=False))
    return history.seconds / len(some)
