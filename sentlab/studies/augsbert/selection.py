"""What seed optimisation gains, over every set of five among some finished runs."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import comb

from lib.errors import InputError
from sentlab.evaluation.intervals import Arm, SeedNoise

RIVALS = 5


def chances(early: np.ndarray) -> np.ndarray:
    """The share of the sets in which each run is chosen: those whose other runs all began worse."""
    rivals, worse = min(RIVALS, len(early)), early.argsort(kind="stable").argsort()
    return comb(worse, rivals - 1) / comb(len(early), rivals)


def _lead(early: np.ndarray, final: np.ndarray) -> np.ndarray:
    return final @ chances(early) - final.mean(axis=-1)


class Gain(Arm):
    """The chosen run's test score less the average run's. The dev set that chooses is taken as given."""

    def __init__(self, finished: Arm, early: ArrayLike) -> None:
        self.finished, self.early = finished, np.asarray(early, float)
        if len(self.early) < 2:
            raise InputError("To choose a seed takes at least two of them.")
        self.gold, self.groups, self.trained = finished.gold, finished.groups, True
        self.score = float(_lead(self.early, finished.scores))
        self.scores = np.array([self.score])

    @property
    def draws(self) -> np.ndarray:
        return _lead(self.early, self.finished.seed_draws)

    @property
    def noise(self) -> list[SeedNoise]:
        """The sets share their runs, so they are no sample. The jackknife leaves out one run at a time."""
        runs, final = len(self.early), self.finished.scores
        without = [_lead(np.delete(self.early, run), np.delete(final, run)) for run in range(runs)]
        return [SeedNoise((runs - 1) * float(np.var(without)), runs)]
