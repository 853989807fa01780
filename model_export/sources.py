"""Turning a hub name or a folder into a folder that the builder can read, without running any of its code."""

import pickle
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from model_export import backbone
from model_export.build import Source
from model_export.bundle import TOKENIZER_FILE
from model_export.checkpoint import read_json
from model_export.errors import UserError
from model_export.families import find_family
from model_export.progress import Progress

_SETTINGS = ["config.json", "tokenizer*.json", "special_tokens_map.json", "added_tokens.json"]
_VOCABULARIES = ["vocab.json", "vocab.txt", "merges.txt", "sentencepiece.bpe.model"]
_SAFE_WEIGHTS = ["model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json"]
_PICKLED_WEIGHTS = "pytorch_model*.bin"


@contextmanager
def readable_source(checkpoint: str, revision: str | None, progress: Progress) -> Iterator[Source]:
    """A folder with safetensors weights and a tokenizer.json, converted in a temporary one if need be."""
    source = _locate(checkpoint, revision, progress)
    find_family(read_json(source.folder / "config.json"))
    has_weights = any(source.folder.glob("model*.safetensors"))
    if has_weights and (source.folder / TOKENIZER_FILE).exists():
        yield source
        return
    progress("Converting the checkpoint", None)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for pattern in _SETTINGS + _SAFE_WEIGHTS:
            for file in source.folder.glob(pattern):
                shutil.copyfile(file, folder / file.name)
        if not has_weights:
            _convert_weights(source.folder, folder)
        if not (folder / TOKENIZER_FILE).exists():
            _convert_tokenizer(source.folder, folder)
        yield Source(folder, source.name, source.revision)


def _locate(checkpoint: str, revision: str | None, progress: Progress) -> Source:
    path, pinned = Path(checkpoint).expanduser(), backbone.MODERNBERT
    if path.is_dir():
        return Source(path, path.resolve().name)
    if path.exists():
        raise UserError(f"{path} is a file. Name the folder that holds config.json and the weights.")
    if checkpoint == pinned.repository and revision in (None, pinned.revision):
        return Source(backbone.fetch(pinned, progress), pinned.repository, pinned.revision)
    progress(f"Downloading {checkpoint}", None)
    # The configuration comes first, so that a model which cannot be exported is refused before its weights.
    folder = _download(checkpoint, revision, _SETTINGS + _VOCABULARIES)
    find_family(read_json(folder / "config.json"))
    for patterns in (_SAFE_WEIGHTS, [_PICKLED_WEIGHTS]):
        if not any(folder.glob("model*.safetensors")):
            folder = _download(checkpoint, revision, patterns)
    return Source(folder, checkpoint, folder.name)


def _download(repository: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(str(snapshot_download(repository, revision=revision, allow_patterns=patterns)))
    except Exception as error:  # The client raises its own errors and those of its HTTP library.
        raise UserError(
            f"{repository} is not a folder, and the model hub did not supply it: "
            f"{str(error).strip().partition(chr(10))[0]} Check the name and the connection."
        ) from error


def _convert_weights(source: Path, destination: Path) -> None:
    import torch
    from safetensors.torch import save_file

    tensors: dict[str, torch.Tensor] = {}
    for path in sorted(source.glob(_PICKLED_WEIGHTS)):
        try:
            stored = torch.load(path, map_location="cpu", weights_only=True)
            tensors |= {name: tensor.contiguous().clone() for name, tensor in stored.items()}
        except (pickle.UnpicklingError, RuntimeError, EOFError, AttributeError) as error:
            raise UserError(
                f"{path} is damaged or holds more than tensors, and loading it in full could run code. "
                "If you trust it, load it yourself and save it with `save_pretrained`."
            ) from error
    if not tensors:
        raise UserError(
            f"{source} has neither model.safetensors nor pytorch_model.bin. Use `save_pretrained`."
        )
    save_file(tensors, destination / "model.safetensors", {"format": "pt"})


def _convert_tokenizer(source: Path, destination: Path) -> None:
    from transformers import AutoTokenizer

    remedy = "Save the model's tokenizer beside its weights."
    # Given no vocabulary, transformers makes an empty tokenizer instead of failing.
    if not any((source / name).exists() for name in _VOCABULARIES):
        raise UserError(f"{source} has no tokenizer. {remedy}")
    try:
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False, local_files_only=True)
    except (OSError, ValueError, ImportError) as error:
        raise UserError(f"Cannot read the tokenizer in {source}: {error} {remedy}") from error
    tokenizer.save_pretrained(destination)
