"""What the marker tells a reader, whichever study's exercise it is."""

import numpy as np
import pytest
import torch

from sentlab.lesson import exercises
from sentlab.lesson.exercises import checks, feedback
from sentlab.lesson.marking import expect


def marked(name, answer):
    answer.__name__ = name
    return feedback(answer)


@pytest.mark.parametrize("name", checks())
def test_no_form_of_result_is_blamed_on_the_function_or_passes(name):
    for result in (7.5, "0.25", [[1, 2], [3]], {"a": 1}, object(), torch.ones(7, requires_grad=True), []):
        said = marked(name, lambda *_, result=result: result)
        assert said.startswith("Not yet: ") and "raised" not in said and "yours:" in said


@pytest.mark.parametrize(
    ("name", "answer", "advice"),
    [
        ("answer_span", lambda *_: 7, "is a single number, and it should be a list of 2 numbers"),
        ("gap_closed", lambda *_: "0.25", "is a text, and it should be a single number"),
        ("remove_means", lambda *_: [[0, 1], [2]], "differ in length"),
        ("remove_means", lambda *_: np.zeros((2, 4)), "it should be an array of the shape (4, 2)"),
        ("gap_closed", lambda *_: torch.tensor(0.25, requires_grad=True), "Add .detach()"),
        ("agreed_pairs", lambda *_: 7, "Return a list of (source, target) pairs"),
        ("gap_closed", lambda one: 0.25, "Keep its parameters as they were"),
        ("gap_closed", lambda *_: 1 / 0, "your function raised ZeroDivisionError"),
        ("leaking_pairs", lambda *_: (1 / 0 for _ in "a"), "your function raised ZeroDivisionError"),
        ("answer_span", lambda *_: (torch.tensor(2), np.int64(3)), "Correct."),
    ],
)
def test_hints(name, answer, advice):
    assert advice in marked(name, answer)


def test_a_wrong_value_is_shown_rounded_with_the_input_as_it_was():
    def rescale(values, low, high):
        values /= 3
        return values

    assert feedback(rescale).splitlines()[1:] == [
        "  input:    values = [2, 3, 4], low = 1, high = 5",
        "  expected: [0.25, 0.5, 0.75]",
        "  yours:    [0.6667, 1, 1.3333]",
    ]
    assert "the function itself" in feedback(rescale(np.ones(3), 1, 5))


def test_a_result_may_need_gradients_if_an_input_does(monkeypatch):
    weight = torch.ones(1, requires_grad=True)
    monkeypatch.setitem(exercises.checks(), "double", lambda answer: expect(answer(weight), [2]))
    assert marked("double", lambda x: 2 * x) == "Correct."
