"""An adapter's frozen encoder multiplying in 8 bits, forward and back, which is faster on a CPU.

The rounding acts as a little noise while the adapter learns. The checkpoint tags with the encoder's own weights.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

# Without VNNI, pairs of products are summed in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 127 if torch.cpu._is_vnni_supported() else 63
_MIDDLE = 128


def _rounded(rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """Each row in whole numbers, and the scale that restores it."""
    rows = rows.float()
    scale = rows.abs().amax(-1, keepdim=True).clamp(min=1e-20) / largest
    return (rows * scale.reciprocal()).round(), scale


def _packed(weight: Tensor) -> tuple[Tensor, Tensor]:
    rounded, scale = _rounded(weight, _LARGEST_WEIGHT)
    return torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None), scale[:, 0]


@torch.library.custom_op("causal_tagger::int8_product", mutates_args=())
def _whole_product(rows: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
    """oneDNN's product, since `torch._int_mm` is a plain loop on a CPU without VNNI."""
    zeros = torch.zeros(len(scale), dtype=torch.long)
    return torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, _MIDDLE, weight, scale, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


@_whole_product.register_fake
def _whole_product_shape(rows: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
    return scale.new_empty(rows.shape[0], scale.shape[0])


def _product(rows: Tensor, weight: Tensor, weight_scale: Tensor) -> Tensor:
    rounded, scale = _rounded(rows, _MIDDLE - 1)
    whole = _whole_product((rounded + _MIDDLE).to(torch.uint8).flatten(0, -2), weight, weight_scale)
    return whole.view(*rows.shape[:-1], -1) * scale


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, linear: Any) -> Tensor:
        context.linear = linear
        even = (states - linear.centre) * linear.evening
        return (_product(even, linear.ahead, linear.ahead_scale) + linear.offset).to(linear.weight.dtype)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        linear = context.linear
        return _product(gradient, linear.back, linear.back_scale).to(linear.weight.dtype), None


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
    tensors["ahead"], tensors["ahead_scale"] = _packed(weight / evening)
    tensors["back"], tensors["back_scale"] = _packed(weight.T.contiguous())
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
    torch._dynamo.config.cache_size_limit = 64  # the layers share their code, but not their hooks and modes
    for layer in layers:
        # Unless they are fused, the roundings cost more than the products save.
        layer.forward = torch.compile(layer.forward, dynamic=True)  # type: ignore[method-assign]
