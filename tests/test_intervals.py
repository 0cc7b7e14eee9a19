"""Do the 95% intervals cover the truth 95% of the time?"""

from functools import cached_property

import numpy as np
import pytest
from scipy import stats

from sentlab.evaluation import intervals
from sentlab.evaluation.binary import average_precision, best_threshold, f1, partial_auc
from sentlab.evaluation.intervals import Arm, Estimate, Paired, ThresholdArm, ratio
from sentlab.trials.verdicts import Condition, verdict_of

ITEMS = 200


class Outcomes(Arm):
    """Scored by the mean, so that all resamples are one matrix product and thousands of worlds are cheap."""

    counts = [np.bincount(items, minlength=ITEMS) for items in intervals._resamples(np.arange(ITEMS), 0)]
    weights = 100 * np.array(counts, float) / ITEMS

    @cached_property
    def seed_draws(self):
        return self.weights @ self.runs.T


def test_the_simulations_shortcut_draws_what_an_arm_does():
    runs = np.random.default_rng(0).normal(size=(3, ITEMS))
    assert Outcomes(runs).seed_draws == pytest.approx(Arm(runs).seed_draws)


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize("spreads", [(1, 1), (2, 0.3), (1, None), (0.3, 0.3)], ids=str)
@pytest.mark.parametrize("item_error", [0.2, 0.7])
def test_coverage_with_no_true_effect(seeds, spreads, item_error):
    """In points: each arm has its own luck with every item, with every seed, and with both at once."""
    rng, worlds, covered = np.random.default_rng(seeds), 1_000, 0

    def arm(shared, spread):
        runs = 1 if spread is None else seeds
        own = rng.normal(0, item_error * (ITEMS / 2) ** 0.5, ITEMS)
        both = rng.normal(0, item_error * (ITEMS / 4) ** 0.5, (runs, ITEMS))
        luck = rng.normal(0, spread or 0, (runs, 1))
        return Outcomes((shared + own + both + luck) / 100, trained=spread is not None)

    for _ in range(worlds):
        shared = rng.normal(70, 30, ITEMS)
        effect = arm(shared, spreads[0]) - arm(shared, spreads[1])
        covered += effect.low <= 0 <= effect.high
    assert 93 <= 100 * covered / worlds <= 98


def test_one_number_from_each_seed_gets_students_interval():
    found, values = intervals.over_seeds([1.0, 4, 2]), [1, 4, 2]
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (found.seeds, intervals.over_seeds([1.0]).seeds) == (3, 1)


def test_the_seed_errors_of_separate_tasks_are_independent():
    """As one model's scores on two sets, these would cancel out in every seed."""
    up, down = (Arm(np.outer(scores, np.ones(50)) / 100) for scores in ([69, 70, 71], [61, 60, 59]))
    found = intervals.TaskMean([up, down]).estimate()
    assert (found.value, found.high - found.value) == pytest.approx((65, stats.t.ppf(0.975, 4) / 6**0.5))


def test_without_item_noise_the_interval_is_welchs():
    a, b = [71.0, 74, 72], [68.0, 68.5, 67.9, 68.2, 69]
    effect = Arm(np.outer(a, np.ones(50)) / 100) - Arm(np.outer(b, np.ones(50)) / 100)
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert (effect.low, effect.high, effect.seeds) == pytest.approx((*expected, 3))


@pytest.mark.parametrize(("seeds", "verdict"), [(1, "inconclusive"), (2, "inconclusive"), (3, "reproduced")])
def test_a_trained_arm_needs_three_seeds_of_its_own(seeds, verdict):
    def hits(*counts):
        return np.arange(1_000) < np.array(counts)[:, None]

    baseline = Arm(hits(400, 410, 420))
    clear = Condition("", intervals.compare(Arm(hits(900, 901, 902)[:seeds]), baseline))
    assert clear.verdict == verdict and clear.effect.value == pytest.approx(49, abs=0.2)
    assert verdict_of([Condition("", Estimate(5, 4, 6))], provided=clear) == verdict
    assert Condition("", Arm(hits(900), trained=False) - baseline).verdict == "reproduced"


def test_a_threshold_from_a_small_dev_set_is_part_of_the_interval(monkeypatch):
    monkeypatch.setattr(intervals, "DRAWS", 200)
    rng, covered = np.random.default_rng(0), {"fixed": 0, "chosen again": 0}

    def scored(gold):
        return 1.5 * gold + rng.normal(size=len(gold))

    for _ in range(60):  # two equally good models, each with its own threshold
        dev, test = (rng.random(size) < 0.35 for size in (60, 1_500))
        arms = [ThresholdArm(scored(test), test, scored(dev), dev, trained=False) for _ in range(2)]
        fixed = [Arm(arm.runs, test, metric=f1, trained=False) for arm in arms]
        for name, effect in (("fixed", fixed[0] - fixed[1]), ("chosen again", arms[0] - arms[1])):
            covered[name] += effect.low <= 0 <= effect.high
    assert covered["fixed"] < 48 and covered["chosen again"] >= 56


def test_the_thresholds_are_scikit_learns():
    rng = np.random.default_rng(0)
    gold = rng.random(80) < 0.4
    runs = (gold + rng.normal(size=(20, 80))).round(1)  # with ties
    ours = intervals._thresholds(runs, gold.astype(float))[:, 0]
    assert [f1(run >= cut, gold) for run, cut in zip(runs, ours, strict=True)] == pytest.approx(
        [f1(run >= best_threshold(run, gold), gold) for run in runs]
    )


def test_a_few_rounds_of_timing_get_students_t():
    slow, fast = [2.0, 2.4, 2.1, 1.9], [1.0, 1.1, 1.05, 1.0]
    expected = np.exp(stats.ttest_rel(np.log(slow), np.log(fast)).confidence_interval())
    assert (ratio(slow, fast).low, ratio(slow, fast).high) == pytest.approx(expected)


def test_what_a_verdict_could_detect_and_whether_it_excludes_the_papers():
    effect = Estimate(1, 1 - 1.96, 1 + 1.96)  # a standard error of 1
    assert Condition("", effect).detectable == pytest.approx(stats.norm.ppf([0.975, 0.8]).sum(), abs=0.01)
    assert [Condition("", effect, paper=paper).excludes_paper for paper in (None, 2, 3)] == [
        None,
        False,
        True,
    ]


def test_a_contrast_has_the_seeds_of_its_poorest_arm():
    one, three = Arm([[1, 0, 1, 1]]), Arm([[1, 1, 1, 1], [0, 0, 0, 0], [1, 1, 0, 0]])
    assert intervals.contrast([one, three], [three, three]).seeds == 1


@pytest.mark.parametrize("metric", [average_precision, partial_auc])
def test_resampled_rankings_score_as_with_scikit_learn_also_with_ties_and_groups(metric):
    rng = np.random.default_rng(0)
    gold, groups = rng.integers(2, size=200), rng.integers(90, size=200)
    runs = [rng.integers(30, size=200) + 9 * gold, rng.normal(gold)]
    arm = Arm(runs, gold, groups=groups).by(metric)
    for draws, items in zip(arm.seed_draws[:20], intervals._resamples(groups, 0), strict=False):
        assert draws == pytest.approx([metric(run[items], gold[items]) for run in runs])


def test_resampled_rank_correlations_are_scipys_also_with_ties():
    rng = np.random.default_rng(0)
    gold, runs = rng.integers(6, size=40), rng.integers(9, size=(2, 40))
    resamples = intervals._resamples(np.arange(40), 0)
    for draws, items in zip(Arm(runs, gold).seed_draws[:20], resamples, strict=False):
        assert draws == pytest.approx([100 * stats.spearmanr(run[items], gold[items])[0] for run in runs])


def test_seed_by_seed_what_the_seeds_share_cancels():
    rng = np.random.default_rng(0)
    shared, lead = rng.normal(0.5, 0.1, (5, 1)), rng.normal(0.02, 0.005, (5, 1))
    arm, baseline = (Arm(np.repeat(level, 50, axis=1)) for level in (shared + lead, shared))
    paired, oracle = Paired(arm, baseline).estimate(), stats.ttest_rel(arm.scores, baseline.scores)
    assert (paired.low, paired.high) == pytest.approx(tuple(oracle.confidence_interval()))
    assert (arm - baseline).low < 0 < paired.low
