"""BERT and its near relatives: learned positions, and normalisation after each block."""

from typing import ClassVar

from model_export.checkpoint import Checkpoint, Linear
from model_export.errors import UserError
from model_export.families.base import MAX_TOKENS, Family
from model_export.kernels import Attention, Kernels, Select


class Bert(Family):
    prefix: ClassVar[str] = "bert"
    head_dense: ClassVar[str] = "cls.predictions.transform.dense"
    head_norm: ClassVar[str] = "cls.predictions.transform.LayerNorm"
    head_activation: ClassVar[str | None] = None  # None: that of the layers
    decoder: ClassVar[str] = "cls.predictions.decoder"

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        if (
            self.config.get("is_decoder")
            or self.config.get("position_embedding_type", "absolute") != "absolute"
        ):
            raise UserError("Only encoders with absolute positions can be exported. Use such a checkpoint.")
        self.max_tokens = min(MAX_TOKENS, self.config["max_position_embeddings"] - self._first_position())
        self._activation: str = self.config.get("hidden_act", "gelu")
        self._find_tables(f"{self.prefix}.embeddings.word_embeddings.weight", f"{self.decoder}.weight")
        # The decoder's bias is tied to one on the head, and a checkpoint may keep either.
        own, shared = f"{self.decoder}.bias", f"{self.decoder.rpartition('.')[0]}.bias"
        self.decoder_bias = checkpoint.optional(own if own in checkpoint else shared)

    def embed(self, kernels: Kernels, tokens: str) -> str:
        name, op, first = f"{self.prefix}.embeddings", kernels.graph.op, self._first_position()
        places = self.checkpoint.tensor(
            f"{name}.position_embeddings.weight", slice(first, first + self.max_tokens)
        )
        places = places + self.checkpoint.tensor(f"{name}.token_type_embeddings.weight")[0]
        return self._norm(
            kernels, op("Add", tokens, op("Gather", places, kernels.token_indices)), f"{name}.LayerNorm"
        )

    def layer(self, kernels: Kernels, index: int, x: str, select: Select) -> str:
        name, op = f"{self.prefix}.encoder.layer.{index}", kernels.graph.op
        attended = self._attend(kernels, index, f"{name}.attention", x, select)
        x = self._norm(kernels, op("Add", select(x), attended), f"{name}.attention.output.LayerNorm")
        [inner] = kernels.expand(x, [self._mlp_linear(f"{name}.intermediate.dense")])
        change = kernels.contract(
            kernels.activate(inner, self._activation), self._mlp_linear(f"{name}.output.dense")
        )
        return self._norm(kernels, op("Add", x, change), f"{name}.output.LayerNorm")

    def head(self, kernels: Kernels, x: str) -> str:
        x = kernels.dense(x, self.checkpoint.linear(self.head_dense))
        return self._norm(
            kernels, kernels.activate(x, self.head_activation or self._activation), self.head_norm
        )

    def _attend(self, kernels: Kernels, index: int, name: str, x: str, select: Select) -> str:
        form = Attention(self.config["num_attention_heads"], self._reach(index))
        return kernels.self_attention(
            x, self._qkv(name), self.checkpoint.linear(f"{name}.output.dense"), form, select
        )

    def _qkv(self, name: str) -> list[Linear]:
        return [self.checkpoint.linear(f"{name}.self.{part}") for part in ("query", "key", "value")]

    def _mlp_linear(self, name: str) -> Linear:
        return self.checkpoint.linear(name)

    def _norm(self, kernels: Kernels, x: str, name: str) -> str:
        return kernels.norm(x, self.checkpoint.norm(name, self.config.get("layer_norm_eps", 1e-12)))

    def _first_position(self) -> int:
        return 0

    def _reach(self, index: int) -> int | None:
        return None


class Roberta(Bert):
    prefix = "roberta"
    head_dense = "lm_head.dense"
    head_norm = "lm_head.layer_norm"
    head_activation = "gelu"
    decoder = "lm_head.decoder"

    def _first_position(self) -> int:
        return int(self.config.get("pad_token_id", 1)) + 1


class Longformer(Roberta):
    prefix = "longformer"
    caveat = (
        "Longformer's sliding window runs as fused full attention with a mask, which is exact. "
        "No token is given global attention, as in its own masked prediction."
    )

    def _reach(self, index: int) -> int:
        windows = self.config.get("attention_window", 512)
        return int(windows[index] if isinstance(windows, list) else windows) // 2
