"""Frozen linear layers in int8, forwards and backwards: the fast way to train on a processor."""

from typing import Any

import torch

_HAS_VNNI = bool(torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_vnni_supported())
# Seven bits without VNNI, where two products of eight-bit numbers can overflow the 16 bits that they share.
_LARGEST_WEIGHT = 127 if _HAS_VNNI else 63


class Int8Linear(torch.nn.Linear):
    """It keeps the float weights, which peft looks at, but multiplies with packed copies."""

    def __init__(self, source: torch.nn.Linear) -> None:
        super().__init__(source.in_features, source.out_features, source.bias is not None, device="meta")
        self.weight, self.bias = source.weight, source.bias
        self._packed = (*_pack(source.weight.detach()), *_pack(source.weight.detach().T))

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if torch.is_autocast_enabled("cpu"):
            input = input.to(torch.get_autocast_dtype("cpu"))
        output: torch.Tensor = _Multiply.apply(input, *self._packed)
        return output if self.bias is None else output + self.bias


def use_int8(model: torch.nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, torch.nn.Linear):
                setattr(parent, name, Int8Linear(child))


def _pack(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    scales = weight.abs().amax(1).clamp_min(1e-12) / _LARGEST_WEIGHT
    integers = (weight / scales[:, None]).round().to(torch.int8).contiguous()
    return integers.T.contiguous() if _HAS_VNNI else torch.ops.onednn.qlinear_prepack(integers, None), scales


def _multiply(rows: torch.Tensor, weight: torch.Tensor, weight_scales: torch.Tensor) -> torch.Tensor:
    flat = rows.reshape(-1, rows.shape[-1]).float()
    scales = flat.abs().amax(1, keepdim=True).clamp_min(1e-20) / 127
    if _HAS_VNNI:  # Only there is this operator fast, and only this one can be compiled.
        product = torch._int_mm((flat / scales).round().to(torch.int8), weight) * weight_scales
    else:
        integers, zeros = (flat / scales).add_(128.5).to(torch.uint8), torch.zeros_like(weight_scales).long()
        product = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, 128, weight, weight_scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
    return (product * scales).to(rows.dtype).reshape(*rows.shape[:-1], -1)


class _Multiply(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        rows: torch.Tensor,
        weight: torch.Tensor,
        scales: torch.Tensor,
        transposed: torch.Tensor,
        transposed_scales: torch.Tensor,
    ) -> torch.Tensor:
        context.save_for_backward(transposed, transposed_scales)
        return _multiply(rows, weight, scales)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None, None, None]:
        return _multiply(gradient, *context.saved_tensors), None, None, None, None
