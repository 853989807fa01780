"""ConvBERT: BERT with half of each layer's attention heads replaced by a dynamic convolution."""

import numpy as np

from model_export.checkpoint import Linear
from model_export.families.bert import Bert
from model_export.graph import integers
from model_export.kernels import Attention, Kernels, Select


class ConvBert(Bert):
    prefix = "convbert"
    head_dense = "generator_predictions.dense"
    head_norm = "generator_predictions.LayerNorm"
    head_activation = "gelu"
    decoder = "generator_lm_head"
    caveat = (
        "Only the self-attention half of ConvBERT's mixed attention is fused. "
        "Its dynamic convolution has no fused kernel and runs as separate operators."
    )

    def embed(self, kernels: Kernels, tokens: str) -> str:
        x, projection = super().embed(kernels, tokens), "convbert.embeddings_project"
        if f"{projection}.weight" not in self.checkpoint:
            return x
        return kernels.dense(x, self.checkpoint.linear(projection))

    def _attend(self, kernels: Kernels, index: int, name: str, x: str, select: Select) -> str:
        graph, checkpoint = kernels.graph, self.checkpoint
        heads = max(1, self.config["num_attention_heads"] // self.config.get("head_ratio", 2))
        linears = [*self._qkv(name), checkpoint.linear(f"{name}.self.conv_out_layer")]
        query, key, value, convolved = kernels.expand(x, linears)
        context = kernels.attend(query, key, value, Attention(heads), len(linears[0].weight))

        # Each token makes its own convolution kernel, for each head, from its query and its neighbourhood.
        separable = f"{name}.self.key_conv_attn_layer"
        depthwise = checkpoint.tensor(f"{separable}.depthwise.weight")[:, 0].T
        span = len(depthwise)
        pointwise = Linear(
            checkpoint.tensor(f"{separable}.pointwise.weight")[:, :, 0],
            checkpoint.tensor(f"{separable}.bias")[:, 0],
        )
        around = kernels.neighbours(kernels.to_working(x), span)
        [span_key] = kernels.expand(
            _weighted_sum(kernels, around, graph.constant(kernels.working(depthwise))), [pointwise]
        )
        [taps] = kernels.expand(
            graph.op("Mul", span_key, query), [checkpoint.linear(f"{name}.self.conv_kernel_layer")]
        )
        taps = graph.op("Softmax", graph.reshape(taps, 0, 0, heads, span, 1), axis=3)
        taps = graph.op("Transpose", taps, perm=[0, 1, 3, 2, 4])
        around = graph.reshape(kernels.neighbours(convolved, span), 0, 0, span, heads, -1)
        convolved = graph.reshape(_weighted_sum(kernels, around, taps), 0, 0, -1)

        mixed = graph.op("Concat", context, convolved, axis=2)
        return kernels.contract(select(mixed), checkpoint.linear(f"{name}.output.dense"))

    def _mlp_linear(self, name: str) -> Linear:
        """A grouped layer, stored as [groups, in, out], becomes one block-diagonal matrix."""
        linear = self.checkpoint.linear(name)
        if linear.weight.ndim == 2:
            return linear
        groups, inputs, outputs = linear.weight.shape
        blocks = np.einsum("gio,gh->gohi", linear.weight, np.eye(groups, dtype=np.float32))
        return Linear(blocks.reshape(groups * outputs, groups * inputs), linear.bias)


def _weighted_sum(kernels: Kernels, neighbours: str, weights: str) -> str:
    return kernels.graph.op(
        "ReduceSum", kernels.graph.op("Mul", neighbours, weights), integers(2), keepdims=0
    )
