"""The passages on a lesson's results, and the parameters as plain papermill reads them."""

import inspect
import re
from importlib import import_module

import nbformat
import papermill
import pytest

from sentlab.core.notebooks import lessons
from sentlab.lesson import discussion, show
from sentlab.lesson.run import Run
from sentlab.runner.parameters import declared

each_lesson = pytest.mark.parametrize("lesson", lessons().values(), ids=lambda path: path.stem)
LESSON = "01_sbert_embeddings"


@pytest.fixture
def said(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(show, "say", (lines := []).append)
    return lines


@each_lesson
def test_papermill_sees_every_parameter(lesson):
    assert list(papermill.inspect_notebook(lesson)) == list(declared(lesson))


@each_lesson
def test_a_lesson_calls_for_each_of_its_passages(lesson):
    """In its cells, or in the views of its study. A claim shows its own passage, if it has one."""
    code = "\n".join(cell.source for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code")
    study = "".join(re.findall(r"from (sentlab\.studies\.\w+) import study", code))
    views = re.findall(r"run\.show\(\s*(?:study\.)?(\w+)\.(\w+)", code)
    shown = [inspect.getsource(getattr(import_module(f"{study}.{file}"), name)) for file, name in views]
    claimed = set(re.findall(r'run\.claim\("(\w+)"', code))
    judges = [import_module(f"{study}.study").JUDGES[claim] for claim in claimed]
    shown += [inspect.getsource(getattr(judge, "func", judge)) for judge in judges]
    called = set(re.findall(r'(?:run\.discuss\(|study\.comment\(run, )"([^"]+)"', "\n".join([code, *shown])))
    assert called == set(discussion.passages(lesson.stem)) - claimed


@pytest.mark.parametrize(
    ("profile", "layers", "shown"),
    [("reference", None, True), ("reference", 6, False), ("quick", None, False)],
)
def test_results_are_discussed_only_if_they_are_the_references(said, profile, layers, shown):
    run = Run(LESSON, profile, None, False)
    run.settings(layers=(layers, 2, 12, 12))
    said.clear()
    run.discuss("S1")
    assert len(said) == shown
    assert all(text.startswith("Our gaps to the word-level baseline") for text in said)


def test_a_stand_in_silences_what_is_said_of_the_real_model(said):
    run = Run(LESSON, "quick", None, True)
    run.discuss("three sentences", when=run.real_models)
    assert said[-1].startswith("The first two sentences share no word")
    run.model("some/model")
    said.clear()
    run.discuss("three sentences", when=run.real_models)
    assert said == []


def test_a_notebook_of_ones_own_has_no_passages(said):
    Run("mine", "quick", None, False).discuss("S1", when=True)
    assert said == []
