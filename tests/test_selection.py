"""The gain from choosing among five seeds."""

from itertools import combinations

import numpy as np
import pytest

from lib import InputError
from sentlab.evaluation import intervals
from sentlab.evaluation.intervals import Arm
from sentlab.studies.augsbert.selection import Gain


def runs(scores):
    return Arm(np.outer(scores, np.ones(2)) / 100)


@pytest.mark.parametrize("count", [2, 5, 9])
def test_it_is_the_mean_over_every_set(count):
    early, final = np.random.default_rng(count).normal(size=(2, count))
    chosen = [max(some, key=early.__getitem__) for some in combinations(range(count), min(5, count))]
    found = Gain(runs(final), early).estimate()
    assert (found.value, found.seeds) == pytest.approx((final[chosen].mean() - final.mean(), count))


@pytest.mark.parametrize("correlation", [0, 0.7])
def test_its_interval_covers_the_true_gain(correlation, monkeypatch):
    monkeypatch.setattr(intervals, "DRAWS", 2)  # the items have no noise here
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        early, luck = rng.normal(size=(2, 12))
        found = Gain(runs(correlation * early + (1 - correlation**2) ** 0.5 * luck), early).estimate()
        covered += found.low <= 1.163 * correlation <= found.high  # the mean best of five normal draws
    assert 0.9 <= covered / 200 < 1


def test_one_run_is_no_choice():
    with pytest.raises(InputError, match="at least two"):
        Gain(runs([1]), [1])
