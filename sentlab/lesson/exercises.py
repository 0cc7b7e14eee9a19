"""Exercises that check themselves, and say what is wrong with an answer."""

from typing import Any

from sentlab.lesson.marking import Answer, Wrong
from sentlab.studies.registry import parts

CHECKS = {name: test for part in parts("exercises").values() for name, test in part.CHECKS.items()}


def feedback(answer: Answer) -> str:
    """The check is chosen by the function's name."""

    def returning(*args: Any) -> Any:
        if (result := answer(*args)) is None:
            raise Wrong("your function returns nothing")
        return result

    if answer.__name__ not in CHECKS:
        return f"There is no exercise called {answer.__name__}. Keep the function's name as it was."
    try:
        CHECKS[answer.__name__](returning)
    except NotImplementedError:
        return "Not attempted yet."
    except Wrong as wrong:
        return f"Not yet: {wrong}."
    except Exception as error:  # a half-written answer must not stop the notebook
        return f"Not yet: your function raised {type(error).__name__}: {error}"
    return "Correct."


def check(answer: Answer) -> None:
    print(feedback(answer))
