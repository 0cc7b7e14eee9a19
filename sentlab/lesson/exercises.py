"""The checker: it compares a reader's function with the solution on many small inputs."""

import inspect
import io
import runpy
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice
from numbers import Real
from types import FrameType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentlab.core.notebooks import lessons
from sentlab.core.plugins import parts

Function = Callable[..., Any]
Arguments = tuple[Any, ...]

SIZES, DRAWS = range(1, 9), 20  # so many random inputs of each size
MOST_LINES = 500_000  # in one call. Lines are counted, not seconds, so that a busy machine fails nobody
TOLERANCE = 1.5e-4  # float32 may round the fourth decimal the other way
MOST_ITEMS = 1_000  # taken from a generator, which may have no end


@dataclass
class Exercise:
    """The solution and the mistakes must leave their arguments as they are."""

    solution: Function
    draw: Callable[[np.random.Generator, int], Arguments]  # random arguments of a size from SIZES
    # Each hint, with the wrong function that it fits. mypy can't type a dict of lambdas as Function.
    mistakes: dict[str, Any] = field(default_factory=dict)
    edges: Sequence[Arguments] = ()  # inputs that chance would miss
    fair: Function | None = None  # false for a draw with several right results, as in a tie
    tidy: Function | None = None  # removes from a result what the text leaves open, such as its order

    @cached_property
    def inputs(self) -> list[Arguments]:
        """Always the same, and the shortest to read comes first."""
        rng = np.random.default_rng(0)
        drawn = [self.draw(rng, size) for size in SIZES for _ in range(DRAWS)]
        fair = [arguments for arguments in drawn if self.fair is None or self.fair(*arguments)]
        by_text = {repr(plain(arguments)): arguments for arguments in [*self.edges, *fair]}
        return [by_text[text] for text in sorted(by_text, key=len)]

    def agree(self, one: Any, other: Any) -> bool:
        if self.tidy:
            with suppress(TypeError, ValueError):  # a result of the wrong form is compared as it is
                one, other = self.tidy(one), self.tidy(other)
        return _same(one, other)


@cache
def exercises() -> dict[str, Exercise]:
    return {each.solution.__name__: each for part in parts("exercises").values() for each in part.EXERCISES}


def solutions(*names: str) -> SimpleNamespace:
    """The functions that solve these lessons. They are sentlab's own, as a reader's folder may have none."""
    found: dict[str, Any] = {}
    for name in names:
        found |= runpy.run_path(str(lessons()[name].parent / "solutions" / f"{name}.py"))
    return SimpleNamespace(**found)


def decimals(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Numbers that are easy to read, from -3 to 3. None is zero, so that every vector has a direction."""
    return rng.choice([-1, 1], shape) * rng.integers(1, 31, shape) / 10


def clear_winner(scores: ArrayLike) -> bool:
    """Whether each row's highest score leads by more than rounding could change."""
    best_two = np.sort(scores)[..., -2:]
    return bool((np.diff(best_two) > 1e-3).all())


def plain(value: Any) -> Any:
    """Python's own lists and numbers in place of tensors, arrays and generators, to four decimals."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Real) and not isinstance(value, int):
        number = round(float(value), 4)
        return int(number) if number.is_integer() else number
    if isinstance(value, str | dict) or not isinstance(value, Iterable):
        return value
    items = [plain(item) for item in islice(value, MOST_ITEMS)]
    if isinstance(value, set):
        return set(items)
    return tuple(items) if isinstance(value, tuple) else items


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, int | float) and isinstance(other, int | float):
        return other - TOLERANCE <= one <= other + TOLERANCE
    return isinstance(one, str) and one == other


class _Endless(BaseException):
    """Not an Exception, which the reader's own code might catch."""


@contextmanager
def _limited(answer: Function) -> Iterator[None]:
    """Stops a loop that has no end, in the function or in a helper from the same notebook."""
    notebook, lines = getattr(inspect.unwrap(answer), "__globals__", None), 0

    def count(frame: FrameType, event: str, value: Any) -> Function | None:
        nonlocal lines
        if frame.f_globals is not notebook:
            return None
        lines += 1
        if lines > MOST_LINES:
            raise _Endless
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(before)


def _result(function: Function, arguments: Arguments) -> Any:
    """What it returns, or else what it raises."""
    try:
        return plain(function(*arguments))
    except (Exception, _Endless) as error:  # a half-written answer must not stop the notebook
        return error


def _attempt(answer: Function, arguments: Arguments) -> tuple[Any, str]:
    """The reader's result and what they printed. They may change their copy of the arguments."""
    copied = deepcopy(arguments)
    with redirect_stdout(io.StringIO()) as printed, _limited(answer):
        return _result(answer, copied), printed.getvalue()


def _hint(exercise: Exercise, results: list[Any], expected: list[Any]) -> str:
    """That of the mistake which fails where the reader does, and in the same way."""
    fits = {}
    for hint, mistake in exercise.mistakes.items():
        alike = []
        for arguments, theirs, right in zip(exercise.inputs, results, expected, strict=False):
            mistaken = _result(mistake, arguments)
            if not (exercise.agree(theirs, right) and exercise.agree(mistaken, right)):
                alike.append(exercise.agree(theirs, mistaken))
        fits[hint] = np.mean(alike)
    # Not all the inputs, since two ways to write one mistake may break a tie differently.
    return max((hint for hint in fits if fits[hint] >= 0.8), key=fits.__getitem__, default="")


def _form(value: Any) -> str:
    if isinstance(value, int | float):
        return "a single number"
    return "a sequence" if isinstance(value, list | tuple) else f"of the type {type(value).__name__}"


def _fault(result: Any, expected: Any) -> str:
    """What can be said of a wrong result without knowing the exercise."""
    if isinstance(result, _Endless):
        return "your function does not seem to end, so I stopped it"
    if isinstance(result, Exception):
        return f"your function raised {type(result).__name__}: {result}".rstrip(".: ")
    if result is None:
        return "your function returns nothing"
    if _form(result) != _form(expected):
        return f"your result is {_form(result)}, and it should be {_form(expected)}"
    return "your result differs from the expected one"


def _table(rows: dict[str, list[str]]) -> Iterator[str]:
    for label, texts in rows.items():
        for at, text in enumerate(texts):
            shortened = text if len(text) <= 500 else f"{text[:500]}…"
            yield f"  {label if at == 0 else '':<9} {shortened}"


def _compare(exercise: Exercise, answer: Function) -> str:
    expected = [plain(exercise.solution(*arguments)) for arguments in exercise.inputs]
    results, printed = [], []
    for arguments in exercise.inputs:
        result, text = _attempt(answer, arguments)
        results.append(result)
        printed.append(text)
        if isinstance(result, _Endless):
            break
    if all(isinstance(result, NotImplementedError) for result in results):
        return "Not attempted yet."
    first = next((at for at, result in enumerate(results) if not exercise.agree(result, expected[at])), None)
    if first is None:
        return "Correct."
    arguments, result = exercise.inputs[first], results[first]
    if type(result) is NameError:
        return f"Not yet: {result}. Run the set-up cells first, or check the spelling."

    if not isinstance(result, int | float | list | tuple | set):
        advice = _fault(result, expected[first])
    elif repr(result) != repr(_attempt(answer, arguments)[0]):
        advice = "your function gives different results for the same input"
    else:
        advice = _hint(exercise, results, expected) or _fault(result, expected[first])
    named = inspect.signature(exercise.solution).bind(*arguments).arguments
    rows = {
        "input:": [f"{name} = {plain(value)}" for name, value in named.items()],
        "expected:": [repr(expected[first])],
        "yours:": [] if isinstance(result, BaseException) else [repr(result)],
        "printed:": printed[first].splitlines()[:10],
    }
    return "\n".join([f"Not yet: {advice}.", *_table(rows)])


def feedback(answer: Function) -> str:
    """The exercise is chosen by the function's name."""
    if not callable(answer) or not hasattr(answer, "__name__"):
        return "Give check the function itself, as in check(name), and not its result."
    if not (exercise := exercises().get(answer.__name__)):
        return f"There is no exercise called {answer.__name__}. Keep the function's name as it was."
    try:
        inspect.signature(answer).bind(*exercise.inputs[0])
    except TypeError as error:
        return f"Not yet: I can't call your function ({error}). Keep its parameters as they were."
    with warnings.catch_warnings(action="ignore"):  # of a division by zero, say, on one input after another
        return _compare(exercise, answer)


def check(answer: Function) -> None:
    print(feedback(answer))
