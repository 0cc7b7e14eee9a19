"""Frozen lower layers. What they make of a text never changes, so it need be computed only once.

They always run without dropout, and in one precision, so one set of states serves training and scoring alike.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn

from lib.engine.device import autocast, device_of, evaluating, precision
from lib.engine.fast.linear import prepacked
from lib.engine.packing import BATCH_TOKENS, PACKABLE, Tokens, embed, is_packing, layers_of, pack, through
from lib.errors import InputError


class Frozen:
    """A backbone's embeddings and first `layers`. A subclass may keep their states anywhere."""

    def __init__(self, backbone: Any, layers: int, mixed_precision: bool = False) -> None:
        if not hasattr(backbone, "base_model") or not is_packing(backbone):
            kind = type(backbone).__name__
            raise InputError(f"Layers can be frozen in {', '.join(PACKABLE)}, not in a {kind}.")
        self.body, self.layers, self.mixed_precision = backbone.base_model, layers, mixed_precision
        if layers not in range(1, len(layers_of(self.body)) + 1):
            raise InputError(f"From 1 to {len(layers_of(self.body))} layers can be frozen, not {layers}.")

    @property
    def lower(self) -> nn.ModuleList:
        return nn.ModuleList([self.body.embeddings, *layers_of(self.body)[: self.layers]])

    @property
    def upper(self) -> nn.ModuleList:
        return layers_of(self.body)[self.layers :]

    @property
    def bf16(self) -> bool:
        return self.mixed_precision and precision(device_of(self.body)) == "bf16"

    @contextmanager
    def computing(self) -> Iterator[Callable[[Sequence[Tokens]], Tensor]]:
        """Gives the function from a batch to its states, (N, width)."""
        device, lower = device_of(self.body), self.lower

        def compute(batch: Sequence[Tokens]) -> Tensor:
            tokens = sum(len(text.ids) for text in batch)
            # oneDNN keeps a kernel for each size of batch, so round sizes keep memory from growing.
            packed = pack([*batch, *[Tokens([0], [0])] * (-tokens % 32)], device)
            return through(lower[1:], embed(self.body, packed), packed)[:tokens].float()

        # Even for one text: its states must not depend on the others with which it was first met.
        with (
            evaluating(self.body),
            autocast(device, self.bf16),
            prepacked(lower, BATCH_TOKENS[device.type], steady=True, bf16=self.bf16),
        ):
            yield compute

    def prepare(self, tokens: Sequence[Tokens]) -> None:
        """These texts will be asked for, so this is the moment to compute them in bulk."""

    def states(self, batch: Sequence[Tokens]) -> Tensor:
        with self.computing() as compute:
            return compute(batch)


class Learned(nn.Module):
    """A model as a checkpoint sees it: without the weights of its frozen layers."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model
        parts = [part for m in model.modules() if isinstance(part := vars(m).get("frozen"), Frozen)]
        fixed = {id(weight) for part in parts for weight in part.lower.parameters()}
        self.left_out = {name for name, x in model.state_dict(keep_vars=True).items() if id(x) in fixed}

    def state_dict(self, *_: Any, **__: Any) -> Any:
        return {name: x for name, x in self.model.state_dict().items() if name not in self.left_out}

    def load_state_dict(self, state_dict: Any, *_: Any, **__: Any) -> Any:
        whole = state_dict.keys() == self.state_dict().keys()  # if not, torch says what is wrong
        return self.model.load_state_dict(state_dict, strict=not whole)
