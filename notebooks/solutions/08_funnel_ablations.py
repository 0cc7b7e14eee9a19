"""Solutions to the exercises of notebook 08."""

import numpy as np


def stretch(last, first, stride):
    return np.concatenate([last[:1], np.repeat(last[1:], stride)]) + first


def replaced(original, places, guesses):
    filled = original.copy()
    filled[places] = guesses
    return (filled != original).astype(int)


def answer_span(starts, ends):
    spans = [(i, j) for i in range(len(starts)) for j in range(i, len(ends))]
    return max(spans, key=lambda span: starts[span[0]] + ends[span[1]])
