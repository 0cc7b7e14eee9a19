"""What a layout costs: by the paper's rule of thumb (§2.3), and as torch counts it."""

import torch
from torch.utils.flop_counter import FlopCounterMode

from lib.funnel.layout import Layout
from lib.funnel.model import Funnel, Inputs


def linear_flops(layout: Layout, decoder: bool = False) -> float:
    """§2.3, in full-length layers: a layer of block m costs 1 / 2^(m-1), so B6-6-6 costs 10.5."""
    encoder = sum(layers * times / 2**index for index, (layers, times) in enumerate(layout.blocks))
    if decoder and len(layout.blocks) > 1:
        return encoder + layout.decoder_layers
    return encoder


def parameters(layout: Layout, decoder: bool = False) -> int:
    with torch.device("meta"):  # shapes without storage
        return sum(weight.numel() for weight in Funnel(layout, decoder).parameters())


def counted_flops(layout: Layout, length: int, batch: int = 32, decoder: bool = False) -> float:
    """Of the matrix products in a forward pass, for each text. A batch shares its position tables."""
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        model, inputs = Funnel(layout, decoder), Inputs.whole(torch.zeros((batch, length), dtype=torch.long))
        if decoder:
            model.decode(inputs)
        else:
            model(inputs)
    return counter.get_total_flops() / batch


def activation_bytes(model: Funnel, inputs: Inputs) -> int:
    """The memory that a forward pass holds for the backward pass, weights aside."""
    held: dict[int, torch.Tensor] = {}

    def note(tensor: torch.Tensor) -> None:
        held[tensor.untyped_storage().data_ptr()] = tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda _: torch.empty(0)):
        model(inputs)
    weights = {weight.untyped_storage().data_ptr() for weight in model.parameters()}
    return sum(
        tensor.untyped_storage().nbytes() for address, tensor in held.items() if address not in weights
    )
