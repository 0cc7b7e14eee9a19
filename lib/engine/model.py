"""What bi- and cross-encoders share: texts in, one row of numbers per text out, with no padding."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from lib.engine.device import autocast, device_of, evaluating, precision
from lib.engine.fast.linear import prepacked
from lib.engine.fast.vocabulary import only_rows
from lib.engine.frozen import Frozen
from lib.engine.packing import BATCH_TOKENS, Packed, Tokens, pack, token_batches
from lib.engine.progress import progress
from lib.engine.text import Text, TextReader

BatchRows = Generator[tuple[list[int], np.ndarray], None, None]
CHUNK = 16_384  # texts tokenised at a time, which bounds the memory that token lists take
WORTH_PREPACKING = 2_048  # tokens; for fewer, laying out the weights costs more than it saves


class TextModel(nn.Module):
    """Subclasses say how a packed batch becomes (B, dimension) rows."""

    dimension: int
    frozen: Frozen | None = None

    def __init__(self, backbone: PreTrainedModel, reader: TextReader) -> None:
        super().__init__()
        self.backbone, self.reader = backbone, reader

    def rows(self, packed: Packed) -> Tensor:
        raise NotImplementedError

    def extra_repr(self) -> str:
        return repr(self.reader)

    def freeze(self, frozen: Frozen) -> None:
        """From now on, start from the states that `frozen` supplies, and train only what is above."""
        if self.frozen:
            self.frozen.lower.requires_grad_(True)
        frozen.lower.requires_grad_(False)
        self.frozen = frozen

    def _run(self, batch: Sequence[Tokens]) -> Tensor:
        packed = pack(batch, device_of(self))
        if self.frozen:
            packed.frozen = self.frozen.layers, self.frozen.states(batch)
        return self.rows(packed).float()

    def forward(self, texts: Sequence[Text]) -> Tensor:
        """One pass with gradients. A text that occurs twice is computed once."""
        distinct = list(dict.fromkeys(texts))
        tokens = dict(zip(distinct, self.reader(distinct)[0], strict=True))
        distinct.sort(key=lambda text: len(tokens[text].ids))
        row_of = {text: row for row, text in enumerate(distinct)}
        rows = self._run([tokens[text] for text in distinct])
        # index_select, unlike rows[...], sums repeated rows' gradients in a fixed order.
        return rows.index_select(0, torch.tensor([row_of[text] for text in texts], device=rows.device))

    def batch_rows(self, tokens: Sequence[Tokens], prepack: bool) -> BatchRows:
        """For each batch of similar length: which texts it holds, and their rows."""
        budget = BATCH_TOKENS[device_of(self).type]
        if self.frozen:
            self.frozen.prepare(tokens)
        with prepacked(self.frozen.upper if self.frozen else self, budget) if prepack else nullcontext():
            for batch in token_batches([len(text.ids) for text in tokens], budget):
                yield batch, self._run([tokens[i] for i in batch]).cpu().numpy()

    def infer(self, texts: Sequence[Text], mixed_precision: bool = False) -> np.ndarray:
        """Any number of texts, without gradients, in batches of similar length."""
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        distinct, device, cut = list(row_of), device_of(self), 0
        result = np.empty((len(distinct), self.dimension), np.float32)
        bf16 = mixed_precision and precision(device) == "bf16"
        with (
            evaluating(self),
            autocast(device, bf16),
            progress("encoding", len(distinct), unit="text") as bar,
        ):
            for start in range(0, len(distinct), CHUNK):
                tokens, cut_here = self.reader(distinct[start : start + CHUNK])
                cut += cut_here
                prepack = not bf16 and sum(len(text.ids) for text in tokens) >= WORTH_PREPACKING
                with closing(self.batch_rows(tokens, prepack)) as batches:
                    for batch, rows in batches:
                        result[start + np.array(batch)] = rows
                        bar.update(len(batch))
        self.reader.warn_if_cut(cut, len(distinct))
        return result if len(distinct) == len(texts) else result[[row_of[text] for text in texts]]

    @contextmanager
    def learning(self, texts: Sequence[Text]) -> Iterator[None]:
        """Get ready to train on these texts: only their words' embeddings need an optimiser."""
        distinct, cut = list(dict.fromkeys(texts)), 0
        used: set[int] = set()
        for start in range(0, len(distinct), CHUNK):
            tokens, cut_here = self.reader(distinct[start : start + CHUNK])
            used.update(*(t.ids for t in tokens))
            if self.frozen:
                self.frozen.prepare(tokens)
            cut += cut_here
        self.reader.warn_if_cut(cut, len(distinct))
        with only_rows(self.backbone, sorted(used)):
            yield
