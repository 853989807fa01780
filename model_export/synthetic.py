"""A ModernBERT checkpoint with random weights, for checks that must work where no model can be downloaded."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from model_export.bundle import TOKENIZER_FILE
from model_export.samples import SAMPLE_CODE

_SPECIAL_TOKENS = ["[CLS]", "[PAD]", "[SEP]", "[MASK]"]


def write_random_modernbert(
    folder: Path,
    *,
    layers: int = 22,
    hidden: int = 768,
    heads: int = 12,
    vocabulary: int = 50368,
    window: int = 128,
) -> Path:
    """The defaults are the sizes of ModernBERT-base."""
    random = np.random.default_rng(0)
    inner = hidden * 3 // 2

    def matrix(rows: int, columns: int, gain: float = 1) -> np.ndarray:
        return random.standard_normal((rows, columns), np.float32) * np.float32(gain * columns**-0.5)

    def gains() -> np.ndarray:
        return random.uniform(0.5, 1.5, hidden).astype(np.float32)

    tensors = {
        "model.embeddings.tok_embeddings.weight": matrix(vocabulary, hidden, gain=2),
        "model.embeddings.norm.weight": gains(),
        "model.final_norm.weight": gains(),
        "head.dense.weight": matrix(hidden, hidden),
        "head.norm.weight": gains(),
        "decoder.bias": random.standard_normal(vocabulary, np.float32),
    }
    for index in range(layers):
        layer = {
            "attn.Wqkv": matrix(3 * hidden, hidden),
            "attn.Wo": matrix(hidden, hidden),
            "mlp_norm": gains(),
            "mlp.Wi": matrix(2 * inner, hidden),
            "mlp.Wo": matrix(hidden, inner, gain=0.5),
        } | ({"attn_norm": gains()} if index else {})
        tensors |= {f"model.layers.{index}.{name}.weight": values for name, values in layer.items()}
    config = {
        "model_type": "modernbert",
        "vocab_size": vocabulary,
        "hidden_size": hidden,
        "intermediate_size": inner,
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "local_attention": window,
        "max_position_embeddings": 8192,
        "bos_token_id": 0,
        "cls_token_id": 0,
        "pad_token_id": 1,
        "eos_token_id": 2,
        "sep_token_id": 2,
    }
    folder.mkdir(parents=True, exist_ok=True)
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(config))
    sample_tokenizer(vocabulary).save(str(folder / TOKENIZER_FILE))
    return folder


def sample_tokenizer(largest_size: int) -> Tokenizer:
    """A byte-level BPE tokenizer, which can encode any text, learned from the sample code."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=largest_size,
        special_tokens=_SPECIAL_TOKENS,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([SAMPLE_CODE], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)]
    )
    return tokenizer
