"""Changes planted in a copy of the project: `check` names each harmful one, and passes each harmless one.

One check takes several changes at once. No two of them reach the same experiment with the same words.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from sentlab.core.notebooks import find

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]


class Edit(NamedTuple):
    file: str  # a path, or a lesson's number
    old: str
    new: str


class Harm(NamedTuple):
    lesson: str
    experiment: str
    words: str  # of the finding
    edit: Edit


TASKS = "sentlab/studies/augsbert/tasks.py"
OBJECTIVES, TRAINING = "lib/sbert/objectives.py", "lib/engine/training.py"
OUTLINES = "sentlab/studies/sbert/outlines.py"
HARMFUL = {
    "a loss's sign": Harm(
        "02",
        "regression",
        "the losses of STSb",
        Edit(OBJECTIVES, "return F.mse_loss(", "return -F.mse_loss("),
    ),
    "a margin": Harm(
        "02",
        "triplet",
        "the losses of triplets",
        Edit(OBJECTIVES, "margin: float = 1.0", "margin: float = 5.0"),
    ),
    "no leak filter": Harm(
        "02",
        "features",
        "the examples of NLI",
        Edit("sentlab/studies/sbert/tasks.py", "without(pairs, sentences(pd.concat(scored)))", "pairs"),
    ),
    "a size that a few rows can't feel": Harm(
        "02", "transfer baselines", "probe_texts is 9000", Edit(OUTLINES, "60, 11_000,", "60, 9_000,")
    ),
    "a pooling": Harm(
        "01",
        "raw",
        '"BERT, max": at a tiny size',
        Edit("lib/sbert/pooling.py", "sentence.amax(0)", "sentence[1:].amax(0)"),
    ),
    "a label's scale": Harm(
        "07",
        "original",
        "the labels of sentences",
        Edit(
            "sentlab/data/source.py",
            "(values - low) / (high - low)",
            "(values - low) / (high - low) if low == 0 else values / high",
        ),
    ),
    "Quora's training split made its test split": Harm(
        "03",
        "earlier teachers",
        '"teacher on Quora": at a tiny size, the examples of teacher',
        Edit(
            "sentlab/studies/augsbert/splits.py",
            'return load_domain(data, "Quora")',
            'task = load_domain(data, "Quora")\n            task.train = task.test\n            return task',
        ),
    ),
    "a sampler's k": Harm(
        "03",
        "samplers",
        "the examples of student",
        Edit("03", "augsbert.BM25(size.k)", "augsbert.BM25(size.k - 1)"),
    ),
    "a metric": Harm(
        "04",
        "words",
        "the metric of Quora: AUC(0.05)",
        Edit(TASKS, "metric=metric_of(pairs),", 'metric=metric_of(pairs) if model else "AUC(0.05)",'),
    ),
    "one library function for another": Harm(
        "04",
        "gold",
        "the losses of student",
        Edit("04", "sbert.Regression(model)", "sbert.Classification(model)"),
    ),
    "no warm-up in the schedule": Harm(
        "09",
        "answers",
        "the schedule of training",
        Edit(TRAINING, "warm = math.ceil(self.warmup * total)", "warm = 0"),
    ),
    "the noise's rate, in LASER": Harm(
        "05",
        "models",
        "the losses of training",
        Edit("sentlab/studies/laser/lab.py", "word_dropout=0.4", "word_dropout=0.2"),
    ),
    "the mining margin": Harm(
        "06",
        "mining, rivals",
        "at a tiny size, the logged",
        Edit("lib/laser/mining.py", "scores = MARGINS[margin](cosines, usual)", "scores = cosines"),
    ),
    "a schedule that the loop ignores": Harm(
        "06",
        "tatoeba",
        "the losses of training",
        Edit(TRAINING, "recipe.rate_at(step, total) *", "recipe.learning_rate *"),
    ),
    "a new default for Recipe.dropout": Harm(
        "08",
        "heads",
        "dropout in the recipe of training: False, recorded as True",
        Edit(TRAINING, "dropout: bool = True", "dropout: bool = False"),
    ),
    "a width": Harm("07", "timing", "the sizes", Edit("07", "(size.width, 16)", "(size.width // 2, 16)")),
    "a limit in the notebook": Harm(
        "07", "candidates", "the number 24", Edit("07", "examples, size.trial_updates", "examples, 24")
    ),
}
HARMLESS = {
    "a renamed function": [Edit("04", "train_student", "fit_bi_encoder")],
    "a renamed variable": [Edit("04", "to_learn", "pupil")],
    "a comment": [
        Edit("04", "def adapt(trial, source, target):\n", "def adapt(trial, source, target):\n    # Why.\n")
    ],
    "a split function": [
        Edit(
            "04",
            "def teach(trial, source, targets):\n",
            "def teach(trial, source, targets):\n    rest(trial, source, targets)\n\n"
            "def rest(trial, source, targets):\n",
        )
    ],
    "a function moved from the notebook to the study": [
        Edit("04", "rows(domains.pairs(trial, source))", "domains.examples(trial, source)"),
        Edit(
            TASKS,
            "    def further_pairs(",
            "    def examples(self, trial, domain):\n        return rows(self.pairs(trial, domain))\n\n"
            "    def further_pairs(",
        ),
    ],
    "a library function moved to another module": [
        Edit(OBJECTIVES, "F.cosine_similarity(u, v), labels_of", "cosine(u, v), labels_of"),
        Edit(OBJECTIVES, "def labels_of(", "from lib.sbert.pooling import cosine\n\ndef labels_of("),
        Edit(
            "lib/sbert/pooling.py",
            "def mean_pool(",
            "def cosine(u, v):\n    return (u * v).sum(1) / u.norm(dim=1) / v.norm(dim=1)\n\ndef mean_pool(",
        ),
    ],
    "reordered arms": [
        Edit("04", "learn_from_gold, routes.every,", "learn_from_gold, dict(reversed(routes.every.items())),")
    ],
    "a renamed experiment": [Edit("04", 'run.trials("teachers"', 'run.trials("cross-encoders"')],
    "another plot": [
        Edit(
            "04",
            'run.figure("roc", figure',
            'run.figure("again", study.domain_plots.roc(ranking), "")\nrun.figure("roc", figure',
        )
    ],
    "a new field of Recipe": [
        Edit(TRAINING, "    seed: int = 0\n", "    seed: int = 0\n    unused: int = 1\n")
    ],
}


def plant(root, edit):
    if not edit.file.isdecimal():
        text = (root / edit.file).read_text(encoding="utf-8")
        assert edit.old in text, edit
        (root / edit.file).write_text(text.replace(edit.old, edit.new), encoding="utf-8")
        return
    path = root / "notebooks" / find(edit.file).name
    notebook = json.loads(path.read_bytes())
    cells = [cell for cell in notebook["cells"] if edit.old in "".join(cell["source"])]
    assert cells, edit
    for cell in cells:
        cell["source"] = "".join(cell["source"]).replace(edit.old, edit.new)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def check(root, lesson, edits, *flags, **environment):
    for folder in ("lib", "sentlab", "notebooks"):
        shutil.copytree(ROOT / folder, root / folder)
    for edit in edits:
        plant(root, edit)
    reference = shutil.copytree(
        ROOT / "papermill_runs/laptop",
        root / "papermill_runs/laptop",
        ignore=lambda _, names: [
            name for name in names if name[:2].isdecimal() and name[2] == "_" and name[:2] != lesson
        ],
    )
    done = subprocess.run(
        [sys.executable, "-m", "sentlab", "check", lesson, *flags],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(root), "SENTLAB_REFERENCE": str(reference), **environment},
        capture_output=True,
        encoding="utf-8",
    )
    return done.returncode, done.stdout + done.stderr


def stale(output, lesson, experiment):
    start = f"| {find(lesson).stem} | {experiment} | **STALE** |"
    return next((line for line in output.splitlines() if line.startswith(start)), "")


@pytest.mark.parametrize("lesson", sorted({harm.lesson for harm in HARMFUL.values()}))
def test_check_names_each_harmful_change(lesson, tmp_path):
    harms = {name: harm for name, harm in HARMFUL.items() if harm.lesson == lesson}
    status, output = check(tmp_path, lesson, [harm.edit for harm in harms.values()], HF_HUB_OFFLINE="1")
    missed = [
        name for name, harm in harms.items() if harm.words not in stale(output, lesson, harm.experiment)
    ]
    assert (status, missed) == (1, []), output


def test_check_names_a_model_replaced_under_its_name(tiny, tmp_path):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    repository = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
    shutil.copytree(tiny(), repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    status, output = check(tmp_path, "09", [], HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert status == 1 and f"the model {name} is not the recorded one" in stale(output, "09", "answers")
    assert "not seen without --data" in output


def test_check_passes_the_harmless_changes(tmp_path):
    edits = [edit for some in HARMLESS.values() for edit in some]
    status, output = check(tmp_path, "04", edits, HF_HUB_OFFLINE="1")
    assert status == 0 and "| replay | ok |" in output, output
