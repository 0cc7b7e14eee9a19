"""Stand-ins for the element-by-element operations that weigh most in a small model's step on a CPU."""

import math
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

LEVELS = 2**16  # so a rate is kept to within 0.00001
CUBIC, SLOPE = 0.044715, 2 * math.sqrt(2 / math.pi)  # of GELU's tanh form


def dropout_mask(size: int, p: float) -> Tensor:
    """0 or 1 / (1 - p). torch spends a 64-bit draw and a division on each; here four share one draw."""
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-size // 4))  # follows torch's seed
    kept = bits.view(np.uint16)[:size] >= round(p * LEVELS)
    return torch.from_numpy(kept.view(np.uint8) * np.float32(1 / (1 - p) if p < 1 else 0))


class Dropout(nn.Dropout):
    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and x.is_cpu and self.p):
            return super().forward(x)
        return x * dropout_mask(x.numel(), self.p).view(x.shape).to(x.dtype)


class _TanhGelu(torch.autograd.Function):
    """x (1 + tanh u) / 2 is x sigmoid(2u), and torch's sigmoid is several times as fast as its tanh."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        gate = torch.addcmul(x.new_tensor(SLOPE), x, x, value=SLOPE * CUBIC).mul_(x).sigmoid_()
        ctx.save_for_backward(x, gate)
        return x * gate

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        x, gate = ctx.saved_tensors
        slope = torch.addcmul(x.new_tensor(SLOPE), x, x, value=3 * SLOPE * CUBIC).mul_(x)
        return torch.ops.aten.sigmoid_backward(slope, gate, grad_input=slope).add_(gate).mul_(gradient)


class GELU(nn.GELU):
    def forward(self, x: Tensor) -> Tensor:
        suits = self.approximate == "tanh" and x.is_cpu and x.dtype == torch.float32
        return _TanhGelu.apply(x) if suits else super().forward(x)


class _LinearCrossEntropy(torch.autograd.Function):
    """One matrix holds the logits and then their gradient, where autograd would fill four."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
        logits, right = F.linear(states, weight, bias), (torch.arange(len(wanted)), wanted)
        behind_the_best = logits.amax(dim=1) - logits[right]
        errors = torch.softmax(logits, dim=1, out=logits)
        losses = behind_the_best - errors.amax(dim=1).log()  # the right piece's own share may round to 0
        errors[right] -= 1
        ctx.save_for_backward(states, weight, errors)
        return losses

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        (states, weight, errors), each = ctx.saved_tensors, gradient[:, None]
        return each * (errors @ weight), errors.T @ (each * states), gradient @ errors, None


def linear_cross_entropy(states: Tensor, weight: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
    """Each row's loss, where `F.linear(states, weight, bias)` are its logits."""
    if states.is_cpu and not torch.is_autocast_enabled("cpu"):
        return _LinearCrossEntropy.apply(states, weight, bias, wanted)
    return F.cross_entropy(F.linear(states, weight, bias), wanted, reduction="none")
