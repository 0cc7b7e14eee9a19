"""Solutions to the exercises of notebook 06."""

import numpy as np


def search_error(sources, targets):
    unit_targets = targets / np.linalg.norm(targets, axis=1, keepdims=True)
    found = (sources @ unit_targets.T).argmax(axis=1)  # a source's own length changes no ranking
    return 100 * np.mean(found != np.arange(len(sources)))


def agreed_pairs(scores):
    best_source = scores.argmax(axis=0)
    return [(i, j) for i, j in enumerate(scores.argmax(axis=1)) if best_source[j] == i]


def mining_f1(mined, gold, threshold):
    accepted = {(source, target) for source, target, score in mined if score >= threshold}
    return 2 * len(accepted & gold) / max(1, len(accepted) + len(gold))
