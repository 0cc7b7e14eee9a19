"""Solutions to the exercises of notebook 08."""

import numpy as np


def constant_loss(share):
    return -(share * np.log(share) + (1 - share) * np.log(1 - share))


def mean_span(longest):
    words = np.arange(1, longest + 1)
    return np.average(words, weights=1 / (words + 1))


def answer_span(starts, ends):
    spans = [(i, j) for i in range(len(starts)) for j in range(i, len(ends))]
    return max(spans, key=lambda span: starts[span[0]] + ends[span[1]])
