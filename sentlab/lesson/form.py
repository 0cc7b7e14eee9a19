"""A `Run` whose study holds its sizes, sections and claims, so that the lesson's cells show the method."""

import operator
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

import pandas as pd

from lib.errors import InputError
from sentlab.core import reference
from sentlab.core.outline import Outline
from sentlab.core.profiles import REFERENCE
from sentlab.lesson import show
from sentlab.lesson.history import was_injected
from sentlab.lesson.run import Run
from sentlab.trials.results import Results

COMMON = ("profile", "data", "offline", "experiments")
Judge = Callable[["LessonRun", Results], None]  # draws a claim's figure, and calls `judge`


def _require_same(given: Mapping[str, Any], variables: Mapping[str, Any]) -> None:
    for name, value in given.items():
        if repr(variables.get(name)) != repr(value):  # which is safe for any value, even an array
            raise InputError(
                f"The parameter {name} has changed since this was set up or computed. "
                "Run the cells again from “Set-up” down to this one."
            )


class LessonRun(Run):
    """`variables` are the notebook's own. One that has the name of a size sets that size."""

    def __init__(
        self,
        lesson: str,
        variables: Mapping[str, Any],
        outline: Outline,
        judges: Mapping[str, Judge],
        **instead: Any,
    ) -> None:
        """`instead` holds the parameters that the study derives from the others."""
        if not set(COMMON) <= variables.keys():
            raise InputError("Run the cell of parameters above this one first.")
        self._given: dict[str, Any] = {name: variables.get(name) for name in (*COMMON, *outline.sizes)}
        self.require_current = partial(_require_same, self._given, variables)
        self._outline, self._judges, given = outline, judges, self._given | instead
        # The cell's own default gives way to SENTLAB_PROFILE.
        is_default = given["profile"] == REFERENCE and not was_injected("profile")
        super().__init__(lesson, None if is_default else given["profile"], given["data"], given["offline"])
        self.sections = self.experiments(given["experiments"], list(outline.main), list(outline.others))
        self.size = self.settings(**{name: (given[name], *x.values) for name, x in outline.sizes.items()})
        rows = {name: (str(self.parameters[name]), size.meaning) for name, size in outline.sizes.items()}
        table = pd.DataFrame(rows, ["value", "meaning"]).T
        show.folded(table, "The sizes of this run. Set any of them among the parameters, by its name.")
        if isinstance(earlier := variables.get("run"), LessonRun) and earlier._is_like(self):
            self._take_over(earlier)

    def _is_like(self, other: "LessonRun") -> bool:
        return (self.notebook, repr(self._given)) == (other.notebook, repr(other._given))

    def _take_over(self, earlier: "LessonRun") -> None:
        """The set-up was run again with nothing changed, so no result is lost."""
        vars(self).update(vars(earlier))
        self._experiments.note = self.note

    def wants(self, section: str) -> bool:
        """Whether the parameter `experiments` chooses it, even if it was then left out."""
        return section in self.parameters["experiments"]

    def leave_out(self, *sections: str) -> None:
        self.sections = self.sections - set(sections)

    def say_what_was_found(self, sentence: str) -> None:
        """In a plain replay, the lesson's answer, with the recorded metrics in place of their names."""
        if self.replay and self.is_reference:
            metrics = reference.record_of(self._experiments.notebook)["metrics"]
            show.say(f"**What we found.** {sentence.format_map(metrics)}")

    def trials(
        self,
        name: str,
        function: Callable[..., object],
        arms: Mapping[str, Mapping[str, Any]],
        seeds: int | range | None = None,
        *,
        over: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Results:
        """Empty if no chosen section needs this experiment.

        `over` has tasks by their titles. Each arm then runs with each as its `task`, as "BM25 on Quora".
        """
        self.require_current()
        if name in self._outline.left_out(self.sections):
            return Results({})
        if over:
            arms = {f"{arm} on {title}": {"task": over[title], **arms[arm]} for title in over for arm in arms}
        found = super().trials(name, function, arms, seeds, **options)
        found.guards = [self.require_current]
        return found

    def show(self, view: Callable[..., None], *found: Results, **optional: Results) -> None:
        """Call a view, which draws or says something, unless one of the `found` experiments was left out."""
        self.require_current()
        if all(found):
            view(self, *found, **optional)

    def claim(self, claim: str, *found: Results) -> None:
        """The claim's figure, its verdict and the comment on it, from the arms of these experiments."""
        self.require_current()
        if all(found):
            self._judges[claim](self, reduce(operator.or_, found))
            if claim in self.claims:  # a judge gives no verdict if one of its arms was left out
                self.discuss(claim)

    def finish(self) -> None:
        self.require_current()
        super().finish()
