"""What the builder needs to know about a family of models."""

from abc import ABC, abstractmethod
from typing import ClassVar

from model_export.checkpoint import Checkpoint
from model_export.kernels import Kernels, Select
from model_export.quantise import Floats

# Attention's memory grows with the square of this, and no window of code needs more.
MAX_TOKENS = 1024


class Family(ABC):
    # What a user should know about parts that have no fused kernel.
    caveat: ClassVar[str | None] = None

    # The names of the two [vocabulary, hidden] tensors; the same name if they are tied.
    embedding_table: str
    decoder_table: str
    decoder_bias: Floats | None

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.config = checkpoint.config
        self.layers: int = self.config["num_hidden_layers"]
        self.hidden_size: int = self.config["hidden_size"]
        self.max_tokens: int = min(MAX_TOKENS, self.config["max_position_embeddings"])

    @abstractmethod
    def embed(self, kernels: Kernels, tokens: str) -> str:
        """The first layer's input, from the tokens' rows of the embedding table."""

    @abstractmethod
    def layer(self, kernels: Kernels, index: int, x: str, select: Select) -> str:
        """One layer, which applies `select` as soon as tokens have stopped exchanging information."""

    @abstractmethod
    def head(self, kernels: Kernels, x: str) -> str:
        """The decoder's input, from the last layer's output."""

    def _find_tables(self, embeddings: str, decoder: str) -> None:
        tied = self.config.get("tie_word_embeddings", True)
        self.embedding_table = decoder if tied and embeddings not in self.checkpoint else embeddings
        self.decoder_table = self.embedding_table if tied else decoder
