"""LASER as one would first write it: torch's own LSTMs on padded batches. It takes a model's weights."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from lib.engine.training import Objective
from lib.laser.batches import Batch
from lib.laser.vocabulary import END, PAD


class PlainLaser(Objective):
    def __init__(self, ours: Any) -> None:
        super().__init__()
        network, self.parts = copy.deepcopy(ours.encoder.backbone), copy.deepcopy(ours.decoder)
        _, embedding, hidden, layers, _ = network.shape
        self.embed, self.encoder = network.embed, nn.LSTM(embedding, hidden, layers, bidirectional=True)
        self.encoder.load_state_dict(
            {
                name.replace("l0", f"l{depth}{suffix}"): weight
                for stack, suffix in ((network.forwards, ""), (network.backwards, "_reverse"))
                for depth, layer in enumerate(stack)
                for name, weight in layer.state_dict().items()
            }
        )
        token, sentence, state = self.parts.from_token, self.parts.from_sentence, self.parts.from_state
        del self.parts.from_token, self.parts.from_sentence, self.parts.from_state
        self.decoder = nn.LSTM(token.in_features + sentence.in_features, state.in_features)
        weights = (
            torch.cat([token.weight, sentence.weight], 1),
            state.weight,
            sentence.bias,
            0 * sentence.bias,
        )
        self.decoder.load_state_dict(dict(zip(self.decoder.state_dict(), weights, strict=True)))

    def forward(self, batches: Sequence[Batch]) -> Tensor:
        (batch,), parts = batches, self.parts
        source, target, index = (
            torch.tensor(batch.source),
            torch.tensor(batch.target),
            parts.targets.index(batch.language),
        )
        packed = pack_padded_sequence(self.embed(source), (source != PAD).sum(0), enforce_sorted=False)
        states = pad_packed_sequence(self.encoder(packed)[0], padding_value=-torch.inf)[0]
        vectors = parts.receive(states.max(dim=0).values)
        always = torch.cat([vectors, parts.languages.weight[index].expand(len(vectors), -1)], 1)
        previous = parts.embed(F.pad(target[:-1], (0, 0, 1, 0), value=END))
        inputs, first = (
            torch.cat([previous, always.expand(len(target), -1, -1)], 2),
            parts.start(vectors)[None],
        )
        logits = parts.outputs[index](parts.narrow(self.decoder(inputs, (first, first))[0]))
        wanted = parts.outputs[index].slot[target].masked_fill(target == PAD, -100)
        return F.cross_entropy(logits.flatten(0, 1), wanted.flatten())
