"""What a notebook may import, and what a fifth paper takes. import-linter holds the layers themselves."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from sentlab.core.notebooks import lessons, read_cells

ROOT = Path(__file__).parents[1]
NOT_PAPERS = ("engine", "folders", "errors", "files", "launch")


def imports(notebook):
    code = "\n".join(cell["source"] for cell in read_cells(notebook) if cell["kind"] == "code")
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def is_allowed(name, lesson):
    match name.split("."):
        case ["lib", package, *_]:
            return package not in NOT_PAPERS
        case ["sentlab", "lesson", _]:
            return True
        case ["sentlab", "studies", study, *_]:
            return lesson.partition("_")[2].startswith(study)
        case [package, *_]:
            return package != "sentlab"


@pytest.mark.parametrize("lesson", lessons())
def test_a_notebook_imports_the_papers_the_lesson_package_and_its_own_study(lesson):
    names = set(imports(lessons()[lesson]))
    assert "sentlab.lesson.show" in names
    assert {name for name in names if not is_allowed(name, lesson)} == set()


FIFTH_PAPER = {
    "lib/whitening/__init__.py": """
def whiten(values):
    return (values - values.mean()) / values.std()
""",
    "sentlab/studies/whitening/__init__.py": "",
    "sentlab/studies/whitening/claims.py": """
PAPER, FIRST_NOTEBOOK = "Whitening", 10
CLAIMS = {"W1": "Whitened vectors score higher"}
PUBLISHED = {"W1": "+3 on riddles"}
EFFECTS = {"W1": (3.0,)}

def headline(metrics, effects):
    return "whitening helps"
""",
    "sentlab/studies/whitening/sets.py": """
from sentlab.data.catalogue import Entry

SETS = {"riddles": Entry("nobody/riddles", ("clue", "answer", "score"), "us", scale=(0, 1), like="stsb")}
""",
    "sentlab/studies/whitening/needs.py": """
from sentlab.data.catalogue import splits_of

def models(profile):
    return ["nobody/whitened"]

def splits(profile):
    return splits_of({"riddles": "test"})
""",
    "sentlab/studies/whitening/exercises.py": """
from sentlab.lesson.exercises import Exercise, decimals, solutions

EXERCISES = [Exercise(solutions("10_whitening").centre, lambda rng, size: (decimals(rng, size),))]
""",
    "notebooks/solutions/10_whitening.py": """
def centre(values):
    return values - values.mean()
""",
}
FIFTH_LESSON = """
from lib.whitening import whiten
from sentlab.lesson import Condition, Run, check, tfidf_cosines
from sentlab.studies import needs

def experiment(trial, sign):
    pairs = trial.data.pairs("riddles", "test")
    trial.score("riddles", sign * whiten(tfidf_cosines(pairs)), pairs.label)

def centre(values):
    return [value - sum(values) / len(values) for value in values]

run = Run("10_whitening", profile, None, False)
found = run.trials("signs", experiment, {"whitened": {"sign": 1}, "turned": {"sign": -1}})
run.judge("W1", "riddles", Condition("whitened − turned", found["whitened"] - found["turned"]))
run.finish()
check(centre)
assert "nobody/whitened" in needs.models("laptop")
assert ("riddles", "default", "test") in needs.splits("laptop")
"""


@pytest.mark.slow
def test_a_fifth_paper_is_two_folders_and_a_notebook(tmp_path):
    for folder in ("lib", "sentlab", "notebooks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name, text in FIFTH_PAPER.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    parameters = nbformat.v4.new_code_cell("profile = None", metadata={"tags": ["parameters"]})
    notebook = nbformat.v4.new_notebook(cells=[parameters, nbformat.v4.new_code_cell(FIFTH_LESSON)])
    nbformat.write(notebook, tmp_path / "notebooks/10_whitening.ipynb")
    done = subprocess.run(
        [sys.executable, "-m", "sentlab", "run", "10", "--report"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    (path,) = tmp_path.glob("papermill_runs/quick/10_whitening.json")
    assert json.loads(path.read_bytes())["effects"]["W1"]["whitened − turned"] > 0
    assert re.search(r'"Correct\.', path.with_suffix(".ipynb").read_text(encoding="utf-8"))
    page = (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Whitening", "Whitened vectors score higher", "+3 on riddles"))
