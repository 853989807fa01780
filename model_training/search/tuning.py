"""Low-rank adapters for the search encoder, trained with an in-batch contrastive loss."""

import itertools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import save_file
from tokenizers import Tokenizer
from transformers import AutoModel, get_linear_schedule_with_warmup

from model_export.bundle import TOKENIZER_FILE
from model_training.int8 import use_int8
from model_training.search.pairs import Pair, batches

_RANK, _SCALE = 16, 2
# The part of the trained update that is saved. All of it costs more on the terse queries that people type,
# which the published encoder handles well, than it gains on sentences from documentation.
_KEPT = 0.5
_TEMPERATURE = 0.05
_QUERY_TOKENS, _FUNCTION_TOKENS = 28, 80
_PADDED_TOGETHER = 8
_SAVE_EVERY = 10


def tune(
    backbone: Path,
    pairs: list[Pair],
    out: Path,
    *,
    steps: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
    int8: bool,
) -> None:
    torch.manual_seed(seed)
    encoder = _Encoder(backbone, int8)
    trained = [parameter for parameter in encoder.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, learning_rate, weight_decay=0)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 15, steps)  # type: ignore[no-untyped-call]
    losses = []
    for step, batch in enumerate(itertools.islice(batches(pairs, batch_size, random.Random(seed)), steps), 1):
        queries, functions = zip(*batch, strict=True)
        loss = contrastive_loss(encoder(queries, _QUERY_TOKENS), encoder(functions, _FUNCTION_TOKENS))
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % _SAVE_EVERY == 0 or step == steps:
            print(f"step {step} of {steps}: loss {sum(losses) / len(losses):.3f}", flush=True)
            losses.clear()
            encoder.save_adapters(out)


def contrastive_loss(queries: torch.Tensor, functions: torch.Tensor) -> torch.Tensor:
    """Each query must pick out its function among the batch's, and each function its query."""
    logits = queries @ functions.T / _TEMPERATURE
    answers = torch.arange(len(logits), device=logits.device)
    cross_entropy = torch.nn.functional.cross_entropy
    return (cross_entropy(logits, answers) + cross_entropy(logits.T, answers)) / 2


class _Encoder(torch.nn.Module):
    def __init__(self, backbone: Path, int8: bool) -> None:
        super().__init__()
        self.tokenizer = Tokenizer.from_file(str(backbone / TOKENIZER_FILE))
        self.tokenizer.no_padding()
        self.bert: Any = AutoModel.from_pretrained(backbone, dtype=torch.float32, add_pooling_layer=False)
        if int8:
            use_int8(self.bert)
        targets = ["query", "key", "value", "dense"]
        inject_adapter_in_model(
            LoraConfig(r=_RANK, lora_alpha=_RANK * _SCALE, target_modules=targets), self.bert
        )
        self.to("cuda" if torch.cuda.is_available() and not int8 else "cpu")

    def forward(self, texts: Sequence[str], most_tokens: int) -> torch.Tensor:
        """The mean of each text's states, at unit length. Texts of like length are padded together."""
        self.tokenizer.enable_truncation(most_tokens)
        rows = [torch.tensor(self.tokenizer.encode(text).ids, device=self.bert.device) for text in texts]
        order = torch.tensor([len(row) for row in rows]).argsort()
        sums = []
        for group in order.split(_PADDED_TOGETHER):  # type: ignore[no-untyped-call]
            ids = torch.nn.utils.rnn.pad_sequence([rows[index] for index in group], batch_first=True)
            mask = torch.nn.utils.rnn.pad_sequence([torch.ones_like(rows[index]) for index in group], True)
            sums.append((self.bert(ids, mask).last_hidden_state * mask[..., None]).sum(1))
        return torch.nn.functional.normalize(torch.cat(sums)[order.argsort()])

    def save_adapters(self, path: Path) -> None:
        """In the form that the bundle's builder merges."""
        tensors: dict[str, Any] = {}
        for name, module in self.named_modules():
            if isinstance(module, LoraLayer):
                tensors[f"{name}.lora_a"] = module.lora_A["default"].weight
                tensors[f"{name}.lora_b"] = module.lora_B["default"].get_parameter("weight") * _SCALE * _KEPT
        partial = path.with_suffix(".partial")
        save_file({name: tensor.detach().half() for name, tensor in tensors.items()}, partial)
        partial.replace(path)
