"""The decoder (§3.1): an LSTM with no attention. All that it knows of the source is the vector s.

Its first state is W s. Each step reads the previous token, s again, and the target language's embedding.
"""

from collections.abc import Mapping

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lib.engine.fast import lstm
from lib.engine.fast.pointwise import Dropout, linear_cross_entropy
from lib.laser.encoder import Embedding
from lib.laser.vocabulary import END, PAD, UNKNOWN

State = tuple[Tensor, Tensor]


class Output(nn.Module):
    """One target language's softmax layer. It scores only the pieces that this language uses."""

    pieces: Tensor
    slot: Tensor

    def __init__(self, width: int, used: np.ndarray, vocabulary: int, gain: float) -> None:
        super().__init__()
        pieces = torch.tensor(np.union1d(used, [END, UNKNOWN]))
        slot = torch.full((vocabulary,), pieces.tolist().index(UNKNOWN))
        slot[pieces] = torch.arange(len(pieces))
        self.register_buffer("pieces", pieces)  # the piece of each logit
        self.register_buffer("slot", slot)  # the logit of each piece
        self.logits, self.gain = nn.Linear(width, len(pieces)), gain

    def forward(self, states: Tensor) -> Tensor:
        return self.logits(self.gain * states)

    def losses(self, states: Tensor, pieces: Tensor) -> Tensor:
        layer = self.logits
        return linear_cross_entropy(self.gain * states, layer.weight, layer.bias, self.slot[pieces])


class Centre(nn.Module):
    """Takes the batch's mean from each vector. Not in the paper, and no part of the encoder.

    What all sentences share is then of no use to the decoder, so the encoder's features are not spent
    on it. After training a running mean stands in, which amounts to a change of the decoder's biases.
    """

    mean: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))

    def forward(self, vectors: Tensor) -> Tensor:
        if not self.training:
            return vectors - self.mean
        mean = vectors.float().mean(dim=0)
        self.mean.lerp_(mean.detach(), 0.02)
        return vectors - mean


class Decoder(nn.Module):
    """`targets` gives the pieces that each target language uses. The default sizes are the paper's."""

    def __init__(
        self,
        vocabulary: int,
        targets: Mapping[str, np.ndarray],
        vector: int = 1_024,
        embedding: int = 320,
        hidden: int = 2_048,
        gain: float = 1.0,
        centre: bool = False,
        dropout: float = 0.1,
        word_dropout: float = 0.0,
        shortcut: bool = False,
    ) -> None:
        super().__init__()
        self.targets, self.word_dropout = tuple(targets), word_dropout
        self.embed, self.languages = Embedding(vocabulary, embedding, gain), Embedding(len(targets), 32, 1.0)
        self.receive = nn.Sequential(Centre(vector) if centre else nn.Identity(), Dropout(dropout))
        self.start = nn.Linear(vector, hidden)
        # An LSTM's gates are linear in [token; vector; language; state], so each part has its own matrix.
        self.from_token = nn.Linear(embedding, 4 * hidden, bias=False)
        self.from_sentence = nn.Linear(vector + 32, 4 * hidden)
        self.from_state = nn.Linear(hidden, 4 * hidden, bias=False)
        width = min(512, hidden // 2)
        self.narrow = nn.Linear(hidden, width)
        self.outputs = nn.ModuleList(Output(width, used, vocabulary, gain**0.5) for used in targets.values())
        # Not in the paper: the softmax reads the vector too, so the encoder learns before the LSTM has.
        self.shortcut = nn.Linear(vector, width, bias=False) if shortcut else None

    def begin(self, vectors: Tensor, language: str) -> tuple[State, Tensor, Output]:
        """From s, (B, vector): the first state W s, and the part of the gates that no step changes."""
        index = self.targets.index(language)
        wanted = self.languages.weight[index].expand(len(vectors), -1)
        first, output = self.start(vectors), self.outputs[index]
        assert isinstance(output, Output)
        return (first, first), self.from_sentence(torch.cat([vectors, wanted], dim=1)), output

    def step(self, gates: Tensor, state: State) -> State:
        """One LSTM step. `gates` is (B, 4 × hidden), and the state and the cell are (B, hidden)."""
        write, keep, new, show = (gates + self.from_state(state[0])).chunk(4, dim=1)
        cell = keep.sigmoid() * state[1] + write.sigmoid() * new.tanh()
        return show.sigmoid() * cell.tanh(), cell

    _plain_step = step  # the fast path stands in for this one, and not for a reader's own

    def _states(self, previous: Tensor, real: Tensor, state: State, constant: Tensor) -> Tensor:
        """The state at each `real` place, (N, hidden)."""
        if lstm.suits(state[0]) and self.step == self._plain_step and state[0] is state[1]:
            pieces, rows = previous.unique(return_inverse=True)
            table = self.from_token(self.embed(pieces))
            return lstm.unroll(table, rows, constant, self.from_state.weight, state[0], real)
        states = []
        for gates in self.from_token(self.embed(previous)) + constant:
            state = self.step(gates, state)
            states.append(state[0])
        return torch.stack(states)[real]

    def forward(self, vectors: Tensor, target: Tensor, language: str) -> Tensor:
        """Cross-entropy of each token of `target` (T, B), given those before it. Padding gets 0."""
        vectors = self.receive(vectors)
        state, constant, output = self.begin(vectors, language)
        previous = F.pad(target[:-1], (0, 0, 1, 0), value=END)  # (T, B): the target, one step late
        if self.training and self.word_dropout:  # with less to go on, the decoder must ask the vector
            dropped = torch.rand(previous.shape, device=target.device) < self.word_dropout
            previous = previous.masked_fill(dropped, PAD)
        real = target != PAD
        states = self.narrow(self._states(previous, real, state, constant))
        if self.shortcut:
            states = states + self.shortcut(vectors).index_select(0, real.nonzero()[:, 1])
        losses = output.losses(states, target[real])  # (N,)
        return losses.new_zeros(target.shape).masked_scatter(real, losses)

    @torch.no_grad()
    def greedy(self, vectors: Tensor, language: str, longest: int = 40) -> list[list[int]]:
        """The likeliest piece at each step, up to `</s>`."""
        vectors = self.receive(vectors)
        state, constant, output = self.begin(vectors, language)
        direct = self.shortcut(vectors) if self.shortcut else 0
        steps = [torch.full((len(vectors),), END, device=vectors.device)]
        for _ in range(longest):
            state = self.step(self.from_token(self.embed(steps[-1])) + constant, state)
            steps.append(output.pieces[output(self.narrow(state[0]) + direct).argmax(dim=1)])
        sentences = torch.stack(steps[1:], dim=1).tolist()
        return [ids[: ids.index(END)] if END in ids else ids for ids in sentences]
