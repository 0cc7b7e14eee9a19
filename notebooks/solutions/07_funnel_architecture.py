"""Solutions to the exercises of notebook 07."""

import numpy as np


def halve(states):
    return np.concatenate([states[:1], (states[1:-1:2] + states[2::2]) / 2])


def layer_equivalents(blocks):
    return sum(layers / 2**index for index, layers in enumerate(blocks))


def distances(words):
    keys = np.arange(1, words + 1)
    return keys[::2, None] - keys
