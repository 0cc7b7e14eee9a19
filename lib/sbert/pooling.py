"""From one state per token to one vector per sentence.

`states` is (N, width): the tokens of B sentences end to end. `lengths` is (B,). There is no
padding, so there is nothing to mask.
"""

import torch
from torch import Tensor


def mean_pool(states: Tensor, lengths: Tensor) -> Tensor:
    sentence_of_token = torch.repeat_interleave(lengths)
    sums = states.new_zeros(len(lengths), states.shape[1]).index_add(0, sentence_of_token, states)
    return sums / lengths[:, None]


def max_pool(states: Tensor, lengths: Tensor) -> Tensor:
    return torch.stack([sentence.amax(0) for sentence in states.split(lengths.tolist())])


def cls_pool(states: Tensor, lengths: Tensor) -> Tensor:
    first_tokens = lengths.cumsum(0) - lengths
    return states[first_tokens]


POOLINGS = {"cls": cls_pool, "max": max_pool, "mean": mean_pool}
