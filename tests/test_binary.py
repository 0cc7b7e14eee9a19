import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from lib import InputError
from sentlab.evaluation.binary import average_precision, best_threshold, f1, partial_auc


@pytest.mark.parametrize("seed", range(10))
def test_against_scikit_learn_and_brute_force(seed):
    rng = np.random.default_rng(seed)
    gold = rng.integers(2, size=120)
    scores = (gold + rng.normal(size=120)).round(1)  # with ties
    best = max(f1_score(gold, scores >= cut) for cut in set(scores))
    assert f1(scores >= best_threshold(scores, gold), gold) == pytest.approx(100 * best)
    chance = 0.05**2 / 2  # undo scikit-learn's rescaling
    area = chance + (2 * roc_auc_score(gold, scores, max_fpr=0.05) - 1) * (0.05 - chance)
    assert partial_auc(scores, gold) == pytest.approx(100 * area / 0.05)


def test_by_hand():
    scores, gold = -np.arange(42), [1, 0, 1] + [0] * 39
    assert partial_auc(scores, gold) == pytest.approx(75)
    assert partial_auc(np.zeros(42), gold) == pytest.approx(2.5)
    assert average_precision(scores, gold) == pytest.approx(100 * (1 + 2 / 3) / 2)
    assert best_threshold([0.1, 0.4, 0.6], [0, 0, 1]) == pytest.approx(0.5)


def test_one_class_is_explained():
    with pytest.raises(InputError, match="some of each"):
        partial_auc([0.1, 0.2], [1, 1])
