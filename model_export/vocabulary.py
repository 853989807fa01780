"""A checkpoint's tokenizer and its special tokens."""

from pathlib import Path

from tokenizers import Tokenizer

from model_export.bundle import TOKENIZER_FILE
from model_export.checkpoint import read_json
from model_export.errors import UserError

_USUAL_SPELLINGS = {
    "cls": ("[CLS]", "<s>"),
    "sep": ("[SEP]", "</s>"),
    "mask": ("[MASK]", "<mask>"),
    "pad": ("[PAD]", "<pad>"),
}


def read_tokenizer(folder: Path, vocab_size: int) -> tuple[Tokenizer, dict[str, int]]:
    """The tokenizer, set never to pad or truncate, and the ids of its cls, sep, mask and pad tokens."""
    try:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    except Exception as error:  # tokenizers raises nothing more specific
        raise UserError(
            f"Cannot read {folder / TOKENIZER_FILE}: {error}. Save the model's tokenizer beside its weights."
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if tokenizer.get_vocab_size() > vocab_size:
        raise UserError(
            f"The tokenizer in {folder} has {tokenizer.get_vocab_size()} tokens, the model {vocab_size}. "
            "Save the tokenizer that the model was trained with."
        )
    settings_path = folder / "tokenizer_config.json"
    settings = read_json(settings_path) if settings_path.exists() else {}
    special = {}
    for role, usual in _USUAL_SPELLINGS.items():
        declared = settings.get(f"{role}_token")
        declared = declared.get("content") if isinstance(declared, dict) else declared
        ids = [tokenizer.token_to_id(spelling) for spelling in ([declared] if declared else usual)]
        if not (known := [found for found in ids if found is not None]):
            raise UserError(
                f"The tokenizer in {folder} has no {role} token. Set {role}_token in {settings_path.name}."
            )
        special[role] = known[0]
    return tokenizer, special
