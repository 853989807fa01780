"""Trevett's (2022) encoders, as a transformers family, to be configured and trained like the rest."""

from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoModelForMaskedLM, PretrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, MaskedLMOutput

_LSTM_WIDTH, _FILTERS, _FILTER_WIDTHS, _DROPOUT = 256, 100, (3, 5, 7), 0.1


class SmallConfig(PretrainedConfig):  # type: ignore[no-untyped-call]
    model_type = "small-encoder"


class _Bag(nn.Module):
    """A token's own embedding, beside the mean of them all."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.out = nn.Linear(2 * config.hidden_size, config.hidden_size)

    def forward(self, x: torch.Tensor, mask: torch.Tensor) -> Any:
        return self.out(torch.cat([x, mean_pooled(x, mask)[:, None].expand_as(x)], -1))


class _Lstm(nn.Module):
    """Causal, or with half of its width reading backwards."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        directions = 1 if config.kind == "causal lstm" else 2
        self.first, self.second = (
            nn.ModuleList(
                nn.LSTM(size, _LSTM_WIDTH // directions, batch_first=True) for _ in range(directions)
            )
            for size in (config.hidden_size, _LSTM_WIDTH)
        )
        self.dropout, self.out = nn.Dropout(_DROPOUT), nn.Linear(_LSTM_WIDTH, config.hidden_size)

    def forward(self, x: torch.Tensor, mask: torch.Tensor) -> Any:
        # Each row is reversed with its padding left at the end: packed sequences are slow on a CPU.
        places, rows = (
            torch.arange(x.shape[1], device=x.device),
            torch.arange(len(x), device=x.device)[:, None],
        )
        backwards = rows, (mask.sum(1, keepdim=True) - 1 - places) % x.shape[1]
        for forward, *others in (self.first, self.second):
            parts = [forward(x)[0], *(backward(x[backwards])[0][backwards] for backward in others)]
            x = self.dropout(torch.cat(parts, -1))
        return self.out(x)


class _Cnn(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        size = config.hidden_size
        self.filters = nn.ModuleList(
            nn.Conv1d(size, _FILTERS, each, padding="same") for each in _FILTER_WIDTHS
        )
        self.dropout, self.out = nn.Dropout(_DROPOUT), nn.Linear(_FILTERS * len(_FILTER_WIDTHS), size)

    def forward(self, x: torch.Tensor, mask: torch.Tensor) -> Any:
        x = (x * mask[..., None]).mT
        return self.out(self.dropout(torch.cat([each(x) for each in self.filters], 1).relu().mT))


class _Transformer(nn.Module):
    """It normalises before each block, where BERT does so after."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        size = config.hidden_size
        heads = config.num_attention_heads
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(size, heads, 4 * size, _DROPOUT, batch_first=True, norm_first=True)
            for _ in range(3)
        )
        for module in self.modules():
            if isinstance(module, nn.MultiheadAttention):
                module.dropout = 0

    def forward(self, x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        for block in self.blocks:
            x = block(x, src_key_padding_mask=mask == 0)
        return x


_BODIES = {"bag": _Bag, "causal lstm": _Lstm, "lstm": _Lstm, "cnn": _Cnn, "transformer": _Transformer}


class _Encoder(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        self.embeddings, self.dropout = (
            nn.Embedding(config.vocab_size, config.hidden_size),
            nn.Dropout(_DROPOUT),
        )
        self.position_embeddings = None
        if config.kind == "transformer":
            self.position_embeddings = nn.Embedding(config.max_position_embeddings, config.hidden_size)
        self.layers = nn.ModuleList([_BODIES[config.kind](config)])

    def forward(self, ids: torch.Tensor, attention_mask: torch.Tensor) -> BaseModelOutput:
        x = self.embeddings(ids)
        if self.position_embeddings:
            x = x + self.position_embeddings.weight[: ids.shape[1]]
        x = nn.functional.layer_norm(x, x.shape[-1:])
        return BaseModelOutput(self.layers[0](self.dropout(x), attention_mask))


class SmallForMaskedLM(PreTrainedModel):  # type: ignore[no-untyped-call]
    config_class = SmallConfig
    base_model_prefix = "encoder"
    _tied_weights_keys = {"decoder.weight": "encoder.embeddings.weight"}  # noqa: RUF012

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.encoder, self.norm = _Encoder(config), nn.LayerNorm(config.hidden_size)
        self.decoder = nn.Linear(config.hidden_size, config.vocab_size)
        self.post_init()  # type: ignore[no-untyped-call]

    def _init_weights(self, module: nn.Module) -> None:
        """Everything else keeps torch's own initialisation."""
        if isinstance(module, nn.Embedding):
            super()._init_weights(module)  # type: ignore[no-untyped-call]

    def get_output_embeddings(self) -> nn.Module:
        return self.decoder

    def forward(self, ids: torch.Tensor, attention_mask: torch.Tensor) -> MaskedLMOutput:
        return MaskedLMOutput(logits=self.decoder(self.norm(self.encoder(ids, attention_mask)[0])))


def mean_pooled(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


AutoConfig.register(SmallConfig.model_type, SmallConfig)
AutoModelForMaskedLM.register(SmallConfig, SmallForMaskedLM)
