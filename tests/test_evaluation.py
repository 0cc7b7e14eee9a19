from dataclasses import astuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lib import InputError
from sentlab.evaluation.intervals import (
    Arm,
    Estimate,
    Suite,
    compare,
    contrast,
    ratio,
    spread_ratio,
)
from sentlab.evaluation.probes import majority_hits, probe_features, probe_hits
from sentlab.evaluation.similarity import spearman, tfidf_cosines, tfidf_triplet_hits, triplet_hits
from sentlab.trials.verdicts import Condition, deciding

POINTS = {"o": [1, 0], "near": [1, 1], "far": [5, 0]}
LOOKUP = SimpleNamespace(encode=lambda texts, **_: np.array([POINTS[text] for text in texts]))


def test_a_year_is_one_correlation():
    assert spearman([0.7, 0.8, 0.9, 0.1, 0.2, 0.3], [1, 2, 3, 4, 5, 6]) == pytest.approx(-54.3, abs=0.05)


def test_spearman_handles_ties_and_is_never_nan():
    x, y = np.random.default_rng(0).integers(5, size=(2, 50))
    assert spearman(x, y) == pytest.approx(100 * stats.spearmanr(x, y).statistic)
    assert spearman([1, 1, 1], [1, 2, 3]) == 0
    with pytest.raises(InputError, match="labels are equal"):
        spearman([1, 2, 3], [1, 1, 1])


def test_tfidf_sees_only_shared_words():
    pairs = pd.DataFrame({"text_a": ["red kite", "red kite"], "text_b": ["Kite, red!", "tax form"]})
    assert tfidf_cosines(pairs) == pytest.approx([1, 0])


def test_triplets_are_judged_by_distance_not_by_cosine():
    triplets = pd.DataFrame(
        [("o", "near", "far"), ("o", "far", "near")], columns=["anchor", "positive", "negative"]
    )
    assert triplet_hits(LOOKUP, triplets).tolist() == [True, False]


def test_the_paired_interval_is_scipys():
    rng = np.random.default_rng(0)
    gold, shared = rng.normal(size=(2, 200))
    a, b = gold + shared, gold + shared + rng.normal(size=200)
    expected = stats.bootstrap(
        (a, b, gold),
        lambda a, b, g: spearman(a, g) - spearman(b, g),
        paired=True,
        n_resamples=2000,
        method="percentile",
        rng=1,
    ).confidence_interval
    effect = compare(Arm(a, gold), Arm(b, gold))
    assert (effect.low, effect.high) == pytest.approx(expected, abs=0.8)


def test_groups_and_suites_have_the_textbook_widths():
    hits = np.arange(400) % 2
    for arm, items in (
        (Arm(hits), 400),
        (Arm(hits.repeat(4), groups=np.arange(400).repeat(4)), 400),
        (Suite([Arm(hits)] * 4), 1600),
    ):
        estimate = arm.estimate()
        assert (estimate.high - estimate.low) / 2 == pytest.approx(1.96 * 50 / items**0.5, rel=0.12)


def test_arms_on_different_items_are_refused():
    with pytest.raises(InputError, match="same items"):
        compare(Arm([1, 2, 3], [1, 2, 3]), Arm([1, 2, 3], [3, 2, 1]))


def test_time_ratios_cancel_the_machines_drift():
    assert astuple(ratio([2, 4, 20], [1, 2, 10]))[:3] == pytest.approx((2, 2, 2))


def test_verdicts_follow_the_interval_and_the_weakest_condition():
    good, unclear, bad = (Condition("", Estimate(low + 1, low, low + 2)) for low in (0.1, -0.5, -3))
    assert [c.verdict for c in (good, unclear, bad)] == ["reproduced", "inconclusive", "contradicted"]
    assert Condition("", unclear.effect, above=-1).verdict == "reproduced"
    assert deciding([good, unclear]) is unclear and deciding([unclear, bad, good]) is bad


def test_probes_find_signal_and_do_not_see_their_test_items():
    labels = np.arange(200) // 100  # sorted by label, as SentEval's files are
    noise = np.random.default_rng(0).normal(size=(200, 300))
    assert probe_hits(noise + labels[:, None], labels, folds=4).mean() > 0.95
    assert probe_hits(noise, labels, folds=4).mean() < 0.65
    assert len(probe_hits(noise, labels, train_rows=150)) == 50


def test_pair_probes_use_sentevals_features():
    assert probe_features(LOOKUP, pd.DataFrame([("near", "far", 1)])).tolist() == [[4, 1, 5, 0]]


def test_a_contrast_of_two_arms_is_their_comparison():
    runs = np.random.default_rng(0).integers(2, size=(4, 200))
    a, b = Arm(runs[:1]), Arm(runs[1:])
    doubled, plain = contrast([a, a], [b, b], per=2), compare(a, b)
    assert astuple(doubled)[:5] == pytest.approx(astuple(plain)[:5])


def test_the_ratio_of_spreads_follows_the_f_table():
    def arm(step):
        return Arm([np.arange(100) < 50 + step * i for i in range(5)])

    estimate = spread_ratio(arm(4), arm(2))  # the 97.5% point of F(4, 4) is 9.60
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
        (2, 2 / 9.6**0.5, 2 * 9.6**0.5), rel=1e-3
    )


def test_the_cheap_rivals_of_triplets_and_probes():
    triplets = pd.DataFrame(
        [("red kite", "red door", "tax form"), ("old oak", "wet road", "oak tree"), ("tea", "sea", "pea")],
        columns=["anchor", "positive", "negative"],
    )
    assert tfidf_triplet_hits(triplets).tolist() == [1, 0, 0.5]
    labels = np.array([1, 1, 0, 0, 0, 1, 0])
    assert majority_hits(labels, train_rows=3).tolist() == [False, False, True, False]
    assert majority_hits(labels).sum() == 4


@pytest.mark.parametrize(
    "texts",
    [
        ("请问李明在吗", "我想找李明谈谈", "他们去找王芳了"),
        ("แมวกินปลา", "ฉันมีแมว", "รถวิ่งเร็ว"),
        ("किताब", "नई किताब", "कुतुब"),  # the first and the last differ only in their vowel marks
    ],
)
def test_tfidf_finds_the_words_of_any_script(texts):
    text, alike, unlike = texts
    near, far = tfidf_cosines(pd.DataFrame({"text_a": text, "text_b": [alike, unlike]}))
    assert near > 0.1 > far


def test_tfidf_with_no_words_scores_nothing():
    assert tfidf_cosines(pd.DataFrame({"text_a": ["👍", "?"], "text_b": ["👎", "!"]})).tolist() == [0, 0]
