"""An adapter's frozen encoder multiplying in 8 bits, forward and back, which is faster on a CPU.

The rounding acts as a little noise while the adapter learns. The checkpoint tags with the encoder's own weights.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row in 8 bits, and the scale that restores it."""
    rows = rows.float()
    scale = rows.abs().amax(-1, keepdim=True).clamp(min=1e-20) / 127
    return (rows * scale.reciprocal()).round().to(torch.int8), scale


def _product(rows: Tensor, weight: Tensor, weight_scale: Tensor) -> Tensor:
    rounded, scale = _rounded(rows)
    whole = torch._int_mm(rounded.flatten(0, -2), weight.T)  # torch has no public name for it
    return whole.view(*rows.shape[:-1], -1) * scale * weight_scale.T


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, linear: Any) -> Tensor:
        context.linear = linear
        even = (states - linear.centre) * linear.evening
        return (_product(even, linear.ahead, linear.ahead_scale) + linear.offset).to(torch.bfloat16)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return _product(gradient, context.linear.back, context.linear.back_scale).to(torch.bfloat16), None


class _Int8Linear(nn.Linear):
    def forward(self, states: Tensor) -> Tensor:
        return _FrozenProduct.apply(states, self)


@torch.inference_mode(False)
@torch.autocast("cpu", enabled=False)
def _prepare(linear: Any, inputs: tuple[Tensor, ...], _: Tensor) -> None:
    """A few channels dwarf the rest, so each is centred, and shares its range with the weights (Xiao et al. 2023)."""
    states, weight = inputs[0].flatten(0, -2).float(), linear.weight.float()
    centre = states.mean(0)
    spread = states.std(0).clamp(min=states.std(0).median())
    evening = (weight.std(0) / spread).sqrt()
    tensors = {"centre": centre, "evening": evening, "offset": (weight * centre).sum(1)}
    if linear.bias is not None:
        tensors["offset"] += linear.bias
    tensors["ahead"], tensors["ahead_scale"] = _rounded(weight / evening)
    tensors["back"], tensors["back_scale"] = _rounded(weight.T.contiguous())
    for name, tensor in tensors.items():
        linear.register_buffer(name, tensor, persistent=False)
    linear.__class__ = _Int8Linear


def multiply_in_int8(layers: list[nn.Module], run_sample: Callable[[], object]) -> None:
    """`run_sample` sends typical text through the layers, which shows the range of each channel."""
    linears = (module for layer in layers for module in layer.modules() if isinstance(module, nn.Linear))
    hooks = [linear.register_forward_hook(_prepare) for linear in linears if not linear.weight.requires_grad]
    run_sample()
    for hook in hooks:
        hook.remove()
    for layer in layers:
        # Unless they are fused, the roundings cost more than the products save.
        layer.forward = torch.compile(layer.forward, dynamic=True, recompile_limit=64)  # type: ignore[method-assign]
