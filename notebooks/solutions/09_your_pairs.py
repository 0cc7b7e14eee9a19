"""Solutions to the exercises of notebook 09."""

import numpy as np


def rescale(values, low, high):
    return (values - low) / (high - low)


def count_groups(pairs):
    groups = []
    for pair in pairs:
        touching = [group for group in groups if group & set(pair)]
        groups = [group for group in groups if group not in touching] + [set(pair).union(*touching)]
    return len(groups)


def gain_interval(new, old):
    return np.percentile(new - old, [2.5, 97.5])
