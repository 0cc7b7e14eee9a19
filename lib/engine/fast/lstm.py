"""The steps of LASER's decoder, for fp32 training on a CPU.

They skip padding, and take the gradient of the recurrent weights in one product for all the steps.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence


def suits(state: Tensor) -> bool:
    return state.requires_grad and state.is_cpu and state.dtype == torch.float32


class _Steps(torch.autograd.Function):
    """Step t has the `sizes[t]` longest sentences. `first` is both first states. `gates` is overwritten."""

    @staticmethod
    def forward(ctx: Any, gates: Tensor, weight: Tensor, first: Tensor, sizes: list[int]) -> Tensor:
        states, squashed = (gates.new_empty(len(gates), first.shape[1]) for _ in range(2))
        one, two, state, cell, before = torch.tensor(1.0), torch.tensor(2.0), first, first, []
        for gate, output, squash in zip(*(x.split(sizes) for x in (gates, states, squashed)), strict=True):
            state, cell = state[: len(gate)], cell[: len(gate)]
            before.append((state, cell))
            write, keep, new, show = gate.addmm_(state, weight.T).chunk(4, dim=1)
            new.mul_(two)  # tanh(x) is 2 sigmoid(2x) - 1, which torch computes faster
            gate.sigmoid_()
            cell = (keep * cell).addcmul_(write, new.mul_(two).sub_(one))
            state = torch.mul(
                show, torch.mul(cell, two, out=squash).sigmoid_().mul_(two).sub_(one), out=output
            )
        ctx.save_for_backward(gates, weight, squashed, *map(torch.cat, zip(*before, strict=True)))
        ctx.sizes = sizes
        return states

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        gates, weight, squashed, last_states, last_cells = ctx.saved_tensors
        of_sigmoid, of_tanh = torch.ops.aten.sigmoid_backward, torch.ops.aten.tanh_backward
        d_gates = torch.empty_like(gates)
        d_states, d_cells = gates.new_zeros(2, ctx.sizes[0], weight.shape[1])
        steps = (x.split(ctx.sizes)[::-1] for x in (gates, d_gates, gradient, squashed, last_cells))
        for gate, d_gate, d_output, squash, last_cell in zip(*steps, strict=True):
            write, keep, new, show = gate.chunk(4, dim=1)
            d_write, d_keep, d_new, d_show = d_gate.chunk(4, dim=1)
            d_state = d_states[: len(gate)].add_(d_output)
            d_cell = d_cells[: len(gate)].add_(of_tanh(d_state * show, squash))
            of_sigmoid(d_cell * new, write, grad_input=d_write)
            of_sigmoid(d_cell * last_cell, keep, grad_input=d_keep)
            of_tanh(d_cell * write, new, grad_input=d_new)
            of_sigmoid(d_state * squash, show, grad_input=d_show)
            d_cell.mul_(keep)
            torch.mm(d_gate, weight, out=d_state)
        return d_gates, d_gates.T @ last_states, d_states + d_cells, None


def unroll(
    table: Tensor, rows: Tensor, constant: Tensor, weight: Tensor, first: Tensor, real: Tensor
) -> Tensor:
    """The states (N, hidden) at the `real` places of (T, B), where the gates get `table[rows] + constant`."""
    grid = torch.arange(rows.numel()).view_as(rows)
    lengths = (grid * real).amax(dim=0) // len(first) + 1
    places, sizes, _, _ = pack_padded_sequence(grid, lengths, enforce_sorted=False)
    gates = table.index_select(0, rows.flatten()[places]).add_(constant.index_select(0, places % len(first)))
    states = _Steps.apply(gates, weight, first.index_select(0, places[: len(first)]), sizes.tolist())
    return states.index_select(0, grid.flatten().index_copy(0, places, torch.arange(len(places)))[grid[real]])
