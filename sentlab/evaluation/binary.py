"""Metrics for yes/no labels, all × 100."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

from lib.errors import InputError


def _both_classes(gold: ArrayLike) -> np.ndarray:
    labels = np.asarray(gold)
    if set(np.unique(labels)) != {0, 1}:
        raise InputError("This metric needs labels of 0 and 1, and some of each.")
    return labels


def f1(decisions: ArrayLike, gold: ArrayLike) -> float:
    said, true = np.asarray(decisions, bool), np.asarray(gold, bool)
    return float(200 * (said & true).sum() / max(1, said.sum() + true.sum()))


def best_threshold(scores: ArrayLike, gold: ArrayLike) -> float:
    """`scores >= threshold` has the best F1. It lies midway between two scores. Choose it on dev."""
    precision, recall, cuts = precision_recall_curve(_both_classes(gold), scores)
    best = np.argmax((precision * recall / (precision + recall).clip(min=1e-12))[:-1])
    return (float(cuts[best]) + float(cuts[max(0, best - 1)])) / 2


def average_precision(scores: ArrayLike, gold: ArrayLike) -> float:
    return 100 * float(average_precision_score(_both_classes(gold), scores))


def partial_auc(scores: ArrayLike, gold: ArrayLike, limit: float = 0.05) -> float:
    """AUC(0.05) of Shah et al. (2018): the area under the ROC curve up to that false-positive rate,
    divided by it. Guessing scores 2.5. (scikit-learn's `max_fpr` rescales the area in another way.)
    """
    false_rate, true_rate, _ = roc_curve(_both_classes(gold), scores)
    return area_below(false_rate, true_rate, limit)


def area_below(false_rate: np.ndarray, true_rate: np.ndarray, limit: float = 0.05) -> float:
    """The mean height of a ROC curve up to the limit."""
    inside = false_rate <= limit
    x = np.append(false_rate[inside], limit)
    y = np.append(true_rate[inside], np.interp(limit, false_rate, true_rate))
    return 100 * float(np.trapezoid(y, x)) / limit
