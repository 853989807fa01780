"""A model's starting point: a tokenizer trained on the corpus, and random weights."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForMaskedLM

from model_export.bundle import TOKENIZER_FILE
from model_export.checkpoint import read_json
from model_export.errors import UserError
from model_export.families.base import MAX_TOKENS
from model_export.vocabulary import read_tokenizer
from model_training.architecture import Architecture, TokenizerKind
from model_training.local_start import attend_to_neighbours
from model_training.sources import sample_programs
from rastaserver.languages.forms import FORMS
from rastaserver.languages.trees.writing import PATH_END, SEPARATOR
from rastaserver.model.vocabulary import Vocabulary

_SPECIAL = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>"}
# A node's role, its type and its closing may each become one token. The rest splits as GPT-2's does.
_UNITS = (
    rf"\[[\w ]+; [\w ]+\]|\([a-z]+\)\{{|\}}({PATH_END})?{SEPARATOR}"
    r"| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+"
)
_CHARACTERS = 5_000_000


def start_model(architecture: Architecture, corpus: Path, folder: Path, seed: int) -> None:
    """Writes a transformers folder, unless it is there already."""
    if (folder / "model.safetensors").exists():
        return
    ids = {f"{role}_token_id": index for index, role in enumerate(_SPECIAL)}
    settings: dict[str, Any] = {
        **ids,
        "cls_token_id": ids["bos_token_id"],
        "sep_token_id": ids["eos_token_id"],
    }
    torch.manual_seed(seed)
    try:
        config = AutoConfig.for_model(**settings | architecture.model)
        model = AutoModelForMaskedLM.from_config(config)  # type: ignore[no-untyped-call]
    except Exception as error:  # Each family checks its configuration in its own way.
        raise UserError(f"The architecture's `model` is not a masked model: {str(error)[:200]}") from error
    head_size = config.hidden_size // getattr(config, "num_attention_heads", 1)
    attend_to_neighbours(model, model.get_output_embeddings().weight, head_size)
    folder.mkdir(parents=True, exist_ok=True)
    reading = architecture.languages, architecture.form, architecture.tokenizer, config.vocab_size
    tokenizer, counts = _read_corpus(corpus, *reading)
    tokenizer.save(str(folder / TOKENIZER_FILE))
    # Otherwise it first learns to give every position the same state, which spells the frequencies.
    if (bias := model.get_output_embeddings().bias) is not None:
        bias.data.copy_((counts / counts.sum()).log())
    model.save_pretrained(folder)


def train_tokenizer(texts: Iterable[str], kind: TokenizerKind, size: int) -> Tokenizer:
    """Each kind works on bytes, so that any text can be encoded."""
    alphabet, special = pre_tokenizers.ByteLevel.alphabet(), list(_SPECIAL.values())
    trainer: trainers.Trainer
    options: dict[str, Any] = {
        "vocab_size": size,
        "special_tokens": special,
        "initial_alphabet": alphabet,
        "show_progress": False,
    }
    if kind == "bpe":
        tokenizer, trainer = Tokenizer(models.BPE()), trainers.BpeTrainer(**options)
    elif kind == "wordpiece":
        pieces = models.WordPiece(unk_token=_SPECIAL["unk"], max_input_chars_per_word=1_000)
        tokenizer, trainer = (
            Tokenizer(pieces),
            trainers.WordPieceTrainer(continuing_subword_prefix="", **options),
        )
    else:
        trainer = trainers.UnigramTrainer(unk_token=_SPECIAL["unk"], max_piece_length=60, **options)
        tokenizer = Tokenizer(models.Unigram())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(_UNITS), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def vocabulary_in(folder: Path) -> Vocabulary:
    config = read_json(folder / "config.json")
    _, ids = read_tokenizer(folder, config["vocab_size"])
    longest = min(config["max_position_embeddings"] - 2, MAX_TOKENS)
    return Vocabulary(folder / TOKENIZER_FILE, ids["cls"], ids["sep"], ids["mask"], longest)


@lru_cache(maxsize=1)
def _read_corpus(
    corpus: Path, languages: tuple[str, ...], form: str, kind: TokenizerKind, size: int
) -> tuple[Tokenizer, torch.Tensor]:
    """A tokenizer, and how often each of its tokens occurs."""
    texts: Counter[str] = Counter()
    for program in sample_programs(corpus, languages, "train", _CHARACTERS):
        texts.update(piece.text for piece in FORMS[form].render(program, [range(len(program.tokens))]))
    tokenizer, counts = train_tokenizer(texts.elements(), kind, size), [1.0] * size
    if tokenizer.get_vocab_size() > size:
        raise UserError(f"vocab_size must be at least {tokenizer.get_vocab_size()}, to hold every byte.")
    for text, count in texts.items():
        for token in tokenizer.encode(text).ids:
            counts[token] += count
    return tokenizer, torch.tensor(counts)
