"""ModernBERT: normalisation before each block, rotary positions, local and global layers, a gated MLP."""

from model_export.checkpoint import Checkpoint, Linear
from model_export.errors import UserError
from model_export.families.base import Family
from model_export.kernels import Attention, Kernels, Select
from model_export.quantise import gate_balance


class ModernBert(Family):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self._find_tables("model.embeddings.tok_embeddings.weight", "decoder.weight")
        self.decoder_bias = checkpoint.optional("decoder.bias")

    def embed(self, kernels: Kernels, tokens: str) -> str:
        return self._norm(kernels, tokens, "model.embeddings.norm")

    def layer(self, kernels: Kernels, index: int, x: str, select: Select) -> str:
        name, linear, op = f"model.layers.{index}", self.checkpoint.linear, kernels.graph.op
        normed = self._norm(kernels, x, f"{name}.attn_norm") if index else x
        qkv, out = linear(f"{name}.attn.Wqkv").split(3), linear(f"{name}.attn.Wo")
        x = op("Add", select(x), kernels.self_attention(normed, qkv, out, self._attention(index), select))

        (inner, gate), out = linear(f"{name}.mlp.Wi").split(2), linear(f"{name}.mlp.Wo")
        balance = gate_balance(inner.weight, gate.weight, out.weight)
        normed = self._norm(kernels, x, f"{name}.mlp_norm")
        inner_values, gate_values = kernels.expand(normed, [inner, gate.scaled(balance**-1)])
        gated = op(
            "Mul", kernels.activate(inner_values, self.config.get("hidden_activation", "gelu")), gate_values
        )
        return op("Add", x, kernels.contract(gated, Linear(out.weight * balance, out.bias)))

    def head(self, kernels: Kernels, x: str) -> str:
        x = kernels.dense(self._norm(kernels, x, "model.final_norm"), self.checkpoint.linear("head.dense"))
        return self._norm(
            kernels, kernels.activate(x, self.config.get("classifier_activation", "gelu")), "head.norm"
        )

    def _norm(self, kernels: Kernels, x: str, name: str) -> str:
        return kernels.norm(x, self.checkpoint.norm(name, self.config.get("norm_eps", 1e-5)))

    def _attention(self, index: int) -> Attention:
        """Read either form of the configuration: transformers 5 lists what version 4 derived."""
        config = self.config
        if kinds := config.get("layer_types"):
            local = kinds[index] == "sliding_attention"
        else:
            local = index % config.get("global_attn_every_n_layers", 3) != 0
        if rope := config.get("rope_parameters"):
            rope = rope["sliding_attention" if local else "full_attention"]
            if rope.get("rope_type", "default") != "default":
                raise UserError(
                    "Scaled rotary positions cannot be exported. Use the model before its scaling."
                )
            theta = rope["rope_theta"]
        else:
            theta = config.get("global_rope_theta", 160_000.0)
            theta = (config.get("local_rope_theta", 10_000.0) or theta) if local else theta
        reach = config.get("local_attention", 128) // 2 if local else None
        return Attention(config["num_attention_heads"], reach, theta)
