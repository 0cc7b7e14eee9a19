"""Solutions to the exercises of notebook 01."""

import torch
import torch.nn.functional as F


def masked_mean(states, mask):
    real = mask[..., None]  # (B, T, 1), so that it broadcasts over the width
    return (states * real).sum(dim=1) / real.sum(dim=1)


def masked_max(states, mask):
    # Zeros would not do: they beat a feature that is negative in every real token.
    return states.masked_fill(mask[..., None] == 0, -torch.inf).amax(dim=1)


def closest_pair(vectors):
    unit = F.normalize(vectors)
    cosines = (unit @ unit.T).fill_diagonal_(-torch.inf)
    return divmod(int(cosines.argmax()), len(vectors))
