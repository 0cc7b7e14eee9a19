"""Finding an answer's span in a passage, as in SQuAD (§4). This needs the decoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.device import autocast, device_of, evaluating
from lib.engine.packing import Tokens
from lib.engine.text import TextReader
from lib.engine.training import Objective
from lib.funnel.model import Funnel, Inputs

LONGEST_ANSWER = 30  # tokens


class Window(NamedTuple):
    """[CLS] question [SEP] part of the passage [SEP]."""

    ids: np.ndarray
    first: int  # where the passage's tokens begin
    offsets: np.ndarray  # (passage tokens, 2): the characters of each
    answer: tuple[int, int]  # its first and last token, or [CLS] twice if it is not all in this window


def windows(
    reader: TextReader, question: str, passage: str, answer: tuple[int, int] = (0, 0)
) -> list[Window]:
    """A long passage is read in parts that overlap by half. `answer` is a range of characters."""
    tokenizer = reader.tokenizer
    asked = tokenizer.encode(question, add_special_tokens=False, verbose=False)[: reader.max_length // 3]
    head = [tokenizer.cls_token_id, *asked, tokenizer.sep_token_id]
    read = tokenizer(passage, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    offsets, room = np.array(read["offset_mapping"], int).reshape(-1, 2), reader.max_length - len(head) - 1
    inside = np.flatnonzero((offsets[:, 1] > answer[0]) & (offsets[:, 0] < answer[1]))
    made = []
    for start in range(0, max(1, len(offsets) - room + room // 2), room // 2):
        here = len(inside) > 0 and start <= inside[0] and inside[-1] < start + room
        target = (int(inside[0]) - start + len(head), int(inside[-1]) - start + len(head)) if here else (0, 0)
        ids = np.array([*head, *read["input_ids"][start : start + room], tokenizer.sep_token_id])
        made.append(Window(ids, len(head), offsets[start : start + room], target))
    return made


def best_span(starts: np.ndarray, ends: np.ndarray) -> tuple[float, int, int]:
    """The highest start + end logit of a span that runs forwards and is not too long."""
    length = np.arange(len(ends)) - np.arange(len(starts))[:, None]
    scores = np.where((length >= 0) & (length < LONGEST_ANSWER), starts[:, None] + ends, -np.inf)
    return float(scores.max()), *divmod(int(scores.argmax()), len(ends))


class SpanFinder(Objective):
    """An example is a `Window`. Each token gets a logit for starting the answer, and one for ending it."""

    def __init__(self, model: Funnel, reader: TextReader) -> None:
        super().__init__()
        self.model, self.reader = model, reader
        self.head = nn.Linear(model.layout.width, 2).to(device_of(model))

    def extra_repr(self) -> str:
        return repr(self.reader)

    def _logits(self, batch: Sequence[Window]) -> Tensor:
        tokens = [Tokens(w.ids.tolist(), [0] * w.first + [1] * (len(w.ids) - w.first)) for w in batch]
        inputs = Inputs.of_tokens(tokens, device_of(self))
        padding = torch.arange(inputs.ids.shape[1], device=inputs.ids.device) >= inputs.lengths[:, None]
        return self.head(self.model.decode(inputs)).float().masked_fill(padding[..., None], -torch.inf)

    def forward(self, batch: Sequence[Window]) -> Tensor:
        logits = self._logits(batch)  # (B, T, 2)
        answers = torch.tensor([window.answer for window in batch], device=logits.device)  # (B, 2)
        return F.cross_entropy(logits, answers)

    def predict(self, questions: Sequence[str], passages: Sequence[str]) -> list[str]:
        parts = [
            (i, w)
            for i, pair in enumerate(zip(questions, passages, strict=True))
            for w in windows(self.reader, *pair)
        ]
        best = [(-np.inf, "")] * len(questions)
        with evaluating(self), autocast(device_of(self)):
            for start in range(0, len(parts), 16):
                batch = parts[start : start + 16]
                found = self._logits([window for _, window in batch]).cpu().numpy()
                for (i, window), logits in zip(batch, found, strict=True):
                    if len(window.offsets):
                        score, first, last = best_span(*logits[window.first : len(window.ids) - 1].T)
                        text = passages[i][window.offsets[first, 0] : window.offsets[last, 1]]
                        best[i] = max(best[i], (score, text))
        return [text for _, text in best]
