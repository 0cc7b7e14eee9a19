"""Solutions to the exercises of notebook 03."""

import numpy as np


def new_pairs(proposed, gold):
    def unordered(pairs):
        return {(min(i, j), max(i, j)) for i, j in pairs if i != j}

    return sorted(unordered(proposed) - unordered(gold))


def keep_probability(gold_density, silver_density):
    too_common = silver_density > gold_density
    return np.divide(gold_density, silver_density, out=np.ones_like(gold_density), where=too_common)


def honest_f1(dev_scores, dev_labels, test_scores, test_labels):
    def f1(said, labels):
        return 2 * (said * labels).sum() / (said.sum() + labels.sum())

    threshold = max(dev_scores, key=lambda cut: f1(dev_scores >= cut, dev_labels))
    return f1(test_scores >= threshold, test_labels)
