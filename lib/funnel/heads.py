"""Fine-tuning on whole texts (§4). These heads read one state of the last block, and need no decoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.device import autocast, device_of, evaluating
from lib.engine.packing import Tokens, token_batches
from lib.engine.text import Text, TextReader
from lib.engine.training import Objective
from lib.funnel.groups import in_groups
from lib.funnel.model import Funnel, Inputs, initialise

Example = tuple[Any, ...]


class TextClassifier(Objective):
    """An example is (text, label) or (text, text, label). With one class, the label is a score to match."""

    def __init__(self, model: Funnel, reader: TextReader, classes: int) -> None:
        super().__init__()
        self.model, self.reader, width = model, reader, model.layout.width
        layers = (
            nn.Linear(width, width),
            nn.Tanh(),
            nn.Dropout(model.layout.dropout),
            nn.Linear(width, classes),
        )
        self.head = nn.Sequential(*layers).apply(initialise).to(device_of(model))

    def extra_repr(self) -> str:
        return repr(self.reader)

    def texts(self, examples: Sequence[Example]) -> list[Text]:
        return [example[0] if len(example) == 2 else example[:2] for example in examples]

    def _logits(self, tokens: Sequence[Tokens]) -> Tensor:
        """(B, classes), from the last block's [CLS]."""
        inputs = Inputs.of_tokens(tokens, device_of(self))
        return self.head(in_groups(self.model, inputs, self.model.layout.width)).float()

    def forward(self, examples: Sequence[Example]) -> Tensor:
        logits = self._logits(self.reader(self.texts(examples))[0]).view(len(examples), -1)
        labels = torch.tensor([example[-1] for example in examples], device=logits.device)
        if logits.shape[1] == 1:
            return F.mse_loss(logits[:, 0], labels.float())
        return F.cross_entropy(logits, labels)

    def predict(self, examples: Sequence[Example]) -> np.ndarray:
        """A class, or a score, for each example."""
        tokens = self.reader(self.texts(examples))[0]
        batches = list(token_batches([len(text.ids) for text in tokens], 4_096))
        with evaluating(self), autocast(device_of(self)):
            logits = torch.cat([self._logits([tokens[i] for i in batch]) for batch in batches]).cpu().numpy()
        logits = logits[np.argsort(np.concatenate(batches))].reshape(len(examples), -1)
        return logits.argmax(axis=1) if logits.shape[1] > 1 else logits[:, 0]


class MultipleChoice(TextClassifier):
    """RACE. An example is (article, question, options, label), and a softmax compares the options."""

    def __init__(self, model: Funnel, reader: TextReader) -> None:
        super().__init__(model, reader, classes=1)

    def texts(self, examples: Sequence[Example]) -> list[Text]:
        return [
            (article, f"{question} {option}")
            for article, question, options, _ in examples
            for option in options
        ]
