"""Exercises that check themselves, and say what is wrong with an answer."""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from sentlab.core.plugins import parts
from sentlab.lesson.marking import Answer, Wrong, returns, shown


@cache
def checks() -> dict[str, Callable[[Answer], None]]:
    return {name: test for part in parts("exercises").values() for name, test in part.CHECKS.items()}


def _needs_gradients(value: Any) -> bool:
    return getattr(value, "requires_grad", False) is True or hasattr(value, "parameters")


class _Attempt:
    """Stands between a check and the reader's function, so as to know whose fault an error is."""

    def __init__(self, answer: Answer) -> None:
        self.answer, self.input, self.result = answer, "", ""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.input = self.result = ""
        try:
            given = inspect.signature(self.answer).bind(*args, **kwargs).arguments
        except TypeError as error:
            raise Wrong(f"I can't call your function ({error}). Keep its parameters as they were") from None
        # Before the call, which may change them in place.
        inputs = ", ".join(f"{name} = {shown(value)}" for name, value in given.items())
        result = self._run(args, kwargs)
        self.input, self.result = inputs, shown(result)
        if getattr(result, "requires_grad", False) and not any(map(_needs_gradients, given.values())):
            raise Wrong("your result is a tensor that needs gradients, and no input does. Add .detach()")
        return result

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            result = self.answer(*args, **kwargs)
            result = list(result) if isinstance(result, Iterator) else result  # a generator's body runs now
        except NotImplementedError:
            raise
        except Exception as error:  # a half-written answer must not stop the notebook
            if type(error) is NameError:
                raise Wrong(f"{error}. Run the set-up cells first, or check the spelling") from None
            raise Wrong(f"your function raised {type(error).__name__}: {error}") from None
        if result is None:
            raise Wrong("your function returns nothing")
        return result

    def explain(self, wrong: Wrong) -> str:
        expected = "" if wrong.expected is None else shown(wrong.expected)
        values = {"input:": self.input, "expected:": expected, "yours:": self.result}
        lines = [f"  {name:<9} {value}" for name, value in values.items() if value]
        return "\n".join([f"Not yet: {str(wrong).rstrip('.')}.", *lines])


def feedback(answer: Answer) -> str:
    """The check is chosen by the function's name."""
    if not callable(answer) or not hasattr(answer, "__name__"):
        return "Give check the function itself, as in check(name), and not its result."
    if answer.__name__ not in checks():
        return f"There is no exercise called {answer.__name__}. Keep the function's name as it was."
    attempt = _Attempt(answer)
    try:
        with returns("what the exercise's text describes"):
            checks()[answer.__name__](attempt)
    except NotImplementedError:
        return "Not attempted yet."
    except Wrong as wrong:
        return attempt.explain(wrong)
    return "Correct."


def check(answer: Answer) -> None:
    print(feedback(answer))
