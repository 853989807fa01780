"""The parts of a transformer as fused ONNX Runtime operators, once for each precision.

A family describes its layers with these parts and never mentions a precision. Values are [batch, tokens,
channels]. The residual stream and its normalisation are always fp32. `expand` reads from the stream into
the working type and `contract` writes back to it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from model_export.bundle import Precision
from model_export.checkpoint import Linear, Norm
from model_export.errors import UserError
from model_export.graph import CONTRIB, Graph, Operand, WeightsFile, integers
from model_export.quantise import Floats, quantise_rows, rotate, rotation

# Narrows a value to the positions that the caller asked about; the identity in all but the last layer.
Select = Callable[[str], str]

_BLOCKED = -10_000.0
_ZERO_POINT = np.uint8(128)


@dataclass(frozen=True)
class Attention:
    heads: int
    reach: int | None = None  # how far a token sees to each side; None for the whole sequence
    rope_theta: float | None = None


@dataclass(frozen=True)
class Table:
    """A stored [vocabulary, hidden] matrix, which the embeddings and a tied decoder share."""

    values: TensorProto
    scales: TensorProto | None = None
    mean: Floats | None = None


class Kernels:
    """fp32, and the base of the other precisions."""

    dtype: ClassVar[type[np.floating[Any]]] = np.float32
    takes_padding: ClassVar[bool] = True

    def __init__(self, graph: Graph, first_input: str, max_tokens: int) -> None:
        self.graph = graph
        self._first_input = first_input
        self._max_tokens = max_tokens
        self._mask = graph.input("mask", np.bool_, ["batch", "tokens"]) if self.takes_padding else None
        self._biases: dict[int | None, str] = {}
        self._angles: dict[tuple[float, int], list[str]] = {}

    @classmethod
    def store_table(cls, weights: WeightsFile, chunks: Callable[[], Iterable[Floats]]) -> Table:
        return Table(weights.store_rows(chunk.astype(cls.dtype) for chunk in chunks()))

    def lookup(self, table: Table, ids: str) -> str:
        return self._to_stream(self.graph.op("Gather", self.graph.include(table.values), ids))

    def decode(self, x: str, table: Table, bias: Floats | None) -> str:
        """Logits [positions, vocabulary] from `x` [positions, hidden], up to a constant for each position."""
        logits = self.graph.op("Gemm", self.to_working(x), self.graph.include(table.values), transB=1)
        return self._add_bias(self._to_stream(logits), bias)

    def norm(self, x: str, norm: Norm) -> str:
        # SkipLayerNormalization is seven times slower on the CPU than this and an Add.
        bias = [] if norm.bias is None else [norm.bias]
        return self.graph.op("LayerNormalization", x, norm.weight, *bias, epsilon=norm.epsilon)

    def expand(self, x: str, linears: Sequence[Linear]) -> list[str]:
        x = self.to_working(x)
        return [self._multiply(x, linear) for linear in linears]

    def contract(self, x: str, linear: Linear) -> str:
        return self._multiply(x, linear)

    def dense(self, x: str, linear: Linear) -> str:
        """A small fp32 layer, for the head, where rounding would go straight into the logits."""
        return self._add_bias(self.graph.op("MatMul", x, linear.weight.T), linear.bias)

    def activate(self, x: str, name: str) -> str:
        if name == "relu":
            return self.graph.op("Relu", x)
        if name in ("gelu", "gelu_python"):
            return self.graph.op("Gelu", x, domain=CONTRIB)
        if name in ("gelu_new", "gelu_fast", "gelu_pytorch_tanh"):
            return self.graph.op("FastGelu", x, domain=CONTRIB)
        raise UserError(f"The activation {name!r} cannot be exported. Use a model with GELU or ReLU.")

    def self_attention(
        self, x: str, qkv: Sequence[Linear], out: Linear, form: Attention, select: Select
    ) -> str:
        query, key, value = self.expand(x, qkv)
        return self.contract(select(self.attend(query, key, value, form, len(qkv[0].weight))), out)

    def attend(self, query: str, key: str, value: str, form: Attention, width: int) -> str:
        if form.rope_theta is not None:
            angles = self._rotary_angles(form.rope_theta, width // form.heads)
            query, key = (
                self.graph.op("RotaryEmbedding", x, integers(0), *angles, domain=CONTRIB)
                for x in (query, key)
            )
        if form.reach not in self._biases:
            self._biases[form.reach] = self._attention_bias(form.reach)
        bias = self._biases[form.reach]
        inputs = [query, key, value, "", "", bias] if bias else [query, key, value]
        return self.graph.op("MultiHeadAttention", *inputs, domain=CONTRIB, num_heads=form.heads)

    def neighbours(self, x: str, size: int) -> str:
        """[batch, tokens, size, channels]: the working values around each token; zero past the ends."""
        op, side = self.graph.op, size // 2
        if self._mask is not None:
            x = op("Where", op("Unsqueeze", self._mask, integers(2)), x, self.dtype(0))
        padded = op("Pad", x, integers(0, side, 0, 0, side, 0))
        indices = op("Add", self.graph.reshape(self.token_indices, -1, 1), integers(*range(size)))
        return op("Gather", padded, indices, axis=1)

    def to_working(self, x: str) -> str:
        return x

    def working(self, array: Floats) -> NDArray[Any]:
        return array.astype(self.dtype, copy=False)

    @cached_property
    def token_indices(self) -> str:
        length = self.graph.op("Gather", self.graph.op("Shape", self._first_input), np.int64(1))
        return self.graph.op("Range", np.int64(0), length, np.int64(1))

    def _attention_bias(self, reach: int | None) -> str:
        if reach is None and self._mask is None:
            return ""
        op = self.graph.op
        keys = self.graph.reshape(self.token_indices, 1, 1, 1, -1)
        distance = op("Abs", op("Sub", keys, self.graph.reshape(self.token_indices, 1, 1, -1, 1)))
        visible = op("LessOrEqual", distance, np.int64(self._max_tokens if reach is None else reach))
        if self._mask is not None:
            visible = op("And", visible, op("Unsqueeze", self._mask, integers(1, 2)))
        return op("Where", visible, self.dtype(0), self.dtype(_BLOCKED))

    def _rotary_angles(self, theta: float, size: int) -> list[str]:
        if (theta, size) not in self._angles:
            angles = np.outer(np.arange(self._max_tokens), float(theta) ** -(np.arange(0, size, 2) / size))
            self._angles[theta, size] = [
                self.graph.constant(self.working(f(angles))) for f in (np.cos, np.sin)
            ]
        return self._angles[theta, size]

    def _multiply(self, x: str, linear: Linear) -> str:
        product = self.graph.op("MatMul", x, self.working(linear.weight.T))
        return self._add_bias(product, None if linear.bias is None else self.working(linear.bias))

    def _add_bias(self, x: str, bias: NDArray[Any] | None) -> str:
        return x if bias is None else self.graph.op("Add", x, bias)

    def _to_stream(self, x: str) -> str:
        return x


class HalfKernels(Kernels):
    """fp16, for GPUs."""

    dtype = np.float16
    # A few MLP outputs come close to fp16's largest number, so they are computed this much smaller.
    _HEADROOM = np.float32(16)

    def contract(self, x: str, linear: Linear) -> str:
        small = self._multiply(x, Linear(linear.weight / self._HEADROOM))
        return self._add_bias(self.graph.op("Mul", self._to_stream(small), self._HEADROOM), linear.bias)

    def to_working(self, x: str) -> str:
        return self.graph.cast(x, np.float16)

    def _to_stream(self, x: str) -> str:
        return self.graph.cast(x, np.float32)


class Int8Kernels(Kernels):
    """int8, for CPUs; `quantise` explains the method.

    Some scales span the whole input, so these graphs take one unpadded sequence at a time. A CPU gains
    nothing from batches: one window already keeps its multipliers full.
    """

    takes_padding = False

    @classmethod
    def store_table(cls, weights: WeightsFile, chunks: Callable[[], Iterable[Floats]]) -> Table:
        # The mean row would use up range, and a softmax ignores it.
        mean = np.mean([chunk.mean(axis=0) for chunk in chunks()], axis=0)
        block = rotation(len(mean))
        values, scales = zip(*(quantise_rows(rotate(chunk - mean, block)) for chunk in chunks()), strict=True)
        return Table(weights.store_rows(values), weights.store_rows(scales), mean)

    def lookup(self, table: Table, ids: str) -> str:
        assert table.scales is not None and table.mean is not None
        graph = self.graph
        rows = graph.cast(graph.op("Gather", graph.include(table.values), ids), np.float32)
        scales = graph.op("Unsqueeze", graph.op("Gather", graph.include(table.scales), ids), integers(2))
        return graph.op(
            "Add", self._rotate(graph.op("Mul", rows, scales), rotation(len(table.mean)).T), table.mean
        )

    def decode(self, x: str, table: Table, bias: Floats | None) -> str:
        assert table.scales is not None and table.mean is not None
        graph = self.graph
        # The runtime folds this transposition when it loads the graph.
        weight = graph.op("Transpose", graph.include(table.values))
        rotated = self._rotate(graph.op("Unsqueeze", x, integers(0)), rotation(len(table.mean)))
        logits = self._multiply_per_token(rotated, weight, graph.include(table.scales))
        return self._add_bias(graph.op("Squeeze", logits, integers(0)), bias)

    def expand(self, x: str, linears: Sequence[Linear]) -> list[str]:
        block = rotation(linears[0].weight.shape[1])
        rotated = [Linear(rotate(linear.weight, block), linear.bias) for linear in linears]
        return self._multiply_shared(self._rotate(x, block), rotated)

    def contract(self, x: str, linear: Linear) -> str:
        # Inside an MLP, one token can be thousands of times larger than the others: each needs its own scale.
        block = rotation(linear.weight.shape[1])
        values, scales = quantise_rows(rotate(linear.weight, block))
        return self._add_bias(self._multiply_per_token(self._rotate(x, block), values.T, scales), linear.bias)

    def self_attention(
        self, x: str, qkv: Sequence[Linear], out: Linear, form: Attention, select: Select
    ) -> str:
        # Attention mixes tokens and not channels, so this rotation can be folded into the value's weights.
        width = len(qkv[2].weight)
        block = rotation(width // form.heads)
        bias = None if qkv[2].bias is None else rotate(qkv[2].bias, block)
        query, key, value = self.expand(x, [qkv[0], qkv[1], Linear(rotate(qkv[2].weight.T, block).T, bias)])
        context = self.attend(query, key, value, form, width)
        return self._multiply_shared(context, [Linear(rotate(out.weight, block), out.bias)], select)[0]

    def _rotate(self, x: str, block: Floats) -> str:
        blocks = self.graph.reshape(x, 0, 0, -1, len(block))
        return self.graph.reshape(self.graph.op("MatMul", blocks, block), 0, 0, -1)

    def _multiply_shared(self, x: str, linears: Sequence[Linear], select: Select = str) -> list[str]:
        """One scale for all of `x`, taken before selecting so that no position affects another's result."""
        quantised, scale, zero_point = self.graph.op_many("DynamicQuantizeLinear", 3, x)
        products = []
        for linear in linears:
            values, scales = quantise_rows(linear.weight)
            bias: list[Operand] = [] if linear.bias is None else ["", linear.bias]
            inputs = [select(quantised), values.T, scale, scales, zero_point, *bias]
            products.append(self.graph.op("MatMulIntegerToFloat", *inputs, domain=CONTRIB))
        return products

    def _multiply_per_token(self, x: str, values: Operand, scales: Operand) -> str:
        op, step = self.graph.op, np.float32(1 / 127)
        largest = op("Max", op("ReduceMax", op("Abs", x), integers(-1)), np.float32(1e-20))
        quantised = op("QuantizeLinear", op("Div", x, largest), step, _ZERO_POINT)
        product = op("MatMulIntegerToFloat", quantised, values, step, scales, _ZERO_POINT, domain=CONTRIB)
        return op("Mul", product, largest)


KERNELS: dict[Precision, type[Kernels]] = {"int8": Int8Kernels, "fp16": HalfKernels, "fp32": Kernels}
