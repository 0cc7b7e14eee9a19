"""From one state per token to one vector per sentence (§3).

`states` is (N, n): the tokens of B sentences end to end. `lengths` is (B,). There is no
padding, so there is nothing to mask. Each pooling returns (B, n).
"""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor

from lib.errors import InputError

Pooling = str | Callable[[Tensor, Tensor], Tensor]  # a name, or a function like those below


def mean_pool(states: Tensor, lengths: Tensor) -> Tensor:
    """MEAN, the paper's default: the average of a sentence's states, with [CLS] and [SEP]."""
    sentence_of_token = torch.repeat_interleave(lengths)
    sums = states.new_zeros(len(lengths), states.shape[1]).index_add(0, sentence_of_token, states)
    return sums / lengths[:, None]


def max_pool(states: Tensor, lengths: Tensor) -> Tensor:
    """MAX: the largest value of each of the n features over a sentence's tokens."""
    return torch.stack([sentence.amax(0) for sentence in states.split(lengths.tolist())])


def cls_pool(states: Tensor, lengths: Tensor) -> Tensor:
    """CLS: the state of a sentence's first token."""
    first_tokens = lengths.cumsum(0) - lengths
    return states[first_tokens]


POOLINGS = {"cls": cls_pool, "max": max_pool, "mean": mean_pool}
BUILT_IN = tuple(POOLINGS.items())  # a reader may add to POOLINGS, but a saved folder knows only these


def by_name(pooling: Pooling) -> Pooling:
    """The name of a built-in function. Any other stays as it is."""
    return next((name for name, function in BUILT_IN if function is pooling), pooling)


def pooler(pooling: Pooling) -> Callable[[Tensor, Tensor], Tensor]:
    if callable(pooling):
        return pooling
    if pooling not in POOLINGS:
        raise InputError(f"Unknown pooling {pooling!r}. Choose from {', '.join(POOLINGS)}.")
    return POOLINGS[pooling]


@torch.no_grad()
def pooled_width(pooling: Pooling, width: int, device: torch.device) -> int:
    """How many numbers a pooling gives, found by trying it on two sentences."""
    vectors = pooler(pooling)(torch.ones(7, width, device=device), torch.tensor([3, 4], device=device))
    if not isinstance(vectors, Tensor) or vectors.shape[:-1] != (2,):
        raise InputError("A pooling must turn (states, lengths) into a tensor with a row for each sentence.")
    return vectors.shape[1]


def check_saveable(poolings: Iterable[Pooling]) -> None:
    if any((pooling, pooler(pooling)) not in BUILT_IN for pooling in poolings):
        raise InputError("Only an encoder with the built-in mean, max or cls pooling can be saved.")
