"""A bi-encoder whose layers run in int8. It encodes, and does not train. Not in the paper."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lib.engine.encoder import SentenceEncoder
from lib.engine.fast import int8
from lib.engine.model import BatchRows
from lib.engine.packing import Packed, Tokens, flat_inputs
from lib.errors import InputError
from lib.sbert.bi_encoder import BiEncoder

BATCH_TOKENS = 256  # so few that a layer's states stay in the core's own cache


class Int8Encoder(BiEncoder):
    """`save` writes the fp32 weights from which it was made."""

    def __init__(self, original: SentenceEncoder) -> None:
        if not isinstance(original, BiEncoder):
            raise InputError("int8 is for BERT-like encoders, not for LASER or a Funnel.")
        int8.check(original.backbone.config)
        super().__init__(original.backbone, original.reader, original.pooling, list(original.head))
        self.adopt(original.usage)
        self.cpu().eval().requires_grad_(False)

    @cached_property
    def _session(self) -> Any:
        return int8.session(self.backbone)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_session"}

    def states(self, packed: Packed) -> Tensor:
        embedded = self.backbone.embeddings(**flat_inputs(self.backbone, packed))[0]
        runs = embedded.split([length * count for length, count in packed.runs])
        done = [
            self._session.run(None, {"x": run.unflatten(0, (count, length)).numpy()})[0]
            for run, (length, count) in zip(runs, packed.runs, strict=True)
        ]
        return torch.cat([torch.from_numpy(run).flatten(0, 1) for run in done])

    def batch_rows(self, tokens: Sequence[Tokens], prepack: bool) -> BatchRows:
        """Texts of exactly one length go together, and every core takes batches of its own."""
        lengths, batches = [len(text.ids) for text in tokens], []
        for length, group in groupby(np.argsort(lengths, kind="stable")[::-1], lengths.__getitem__):
            same, count = list(group), max(1, BATCH_TOKENS // length)
            batches += [same[start : start + count] for start in range(0, len(same), count)]
        threads = torch.get_num_threads()
        _ = self._session  # built once, before the threads ask for it
        pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
        try:
            yield from pool.map(lambda batch: (batch, self._run([tokens[i] for i in batch]).numpy()), batches)
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)
