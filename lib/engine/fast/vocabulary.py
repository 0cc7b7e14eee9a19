"""Train only the rows of the embedding table that the training texts use.

The table is 60% of a two-layer BERT, and a small data set touches a fraction of it. The other rows
never get a gradient, so Adam would leave them alone anyway. They only miss their weight decay.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import PreTrainedModel


class PartlyTrainedEmbedding(nn.Module):
    def __init__(self, table: Tensor, used: Tensor) -> None:
        super().__init__()
        self.table = table  # a plain attribute: neither optimised nor checkpointed
        self.rows = nn.Parameter(table[used])
        self.slot = torch.full((len(table),), -1, device=table.device)
        self.slot[used] = torch.arange(len(used), device=table.device)

    def forward(self, ids: Tensor) -> Tensor:
        slots = self.slot[ids]
        trained = F.embedding(slots.clamp(min=0), self.rows)
        return torch.where(slots[..., None] >= 0, trained, self.table[ids])  # dev texts use any row


@contextmanager
def only_rows(backbone: PreTrainedModel, ids: Sequence[int]) -> Iterator[None]:
    """Inside the block only these rows are parameters. Afterwards the table is whole again."""
    whole = backbone.get_input_embeddings()
    if type(whole) is not nn.Embedding or not whole.weight.requires_grad:
        yield
        return
    table = whole.weight.detach()
    used = torch.tensor(ids, device=table.device)
    part = PartlyTrainedEmbedding(table, used)
    backbone.set_input_embeddings(part)
    try:
        yield
    finally:
        table[used] = part.rows.detach()
        backbone.set_input_embeddings(whole)
