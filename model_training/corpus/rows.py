"""The corpus on disk: one gzipped JSON Lines file for each language and split."""

import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

import msgspec

from model_export.errors import UserError

Language = Literal["python", "java", "r", "javascript", "c", "go", "ruby", "php"]
Split = Literal["train", "test"]
Kind = Literal["teaching", "example", "test", "library"]

LANGUAGES: tuple[Language, ...] = get_args(Language)
SPLITS: tuple[Split, ...] = get_args(Split)
KINDS: tuple[Kind, ...] = get_args(Kind)


class Row(msgspec.Struct, frozen=True):
    """A whole source file, or the code of one help page or vignette, with LF line endings."""

    language: Language
    package: str
    path: str
    kind: Kind
    code: str


def read_rows(folder: Path, language: str, split: str) -> list[Row]:
    path = _file(folder, language, split)
    try:
        return msgspec.json.Decoder(Row).decode_lines(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, msgspec.DecodeError) as error:
        raise UserError(
            f"Cannot read {path} ({error}). Build it with `rastaserver-train corpus {folder}`."
        ) from error


def write_rows(folder: Path, language: Language, split: Split, rows: Iterable[Row]) -> None:
    """Replace the file in one step, so that a training run never reads half of it."""
    path = _file(folder, language, split)
    partial = path.with_suffix(".partial")
    partial.write_bytes(gzip.compress(msgspec.json.Encoder().encode_lines(rows), compresslevel=6, mtime=0))
    partial.replace(path)


def _file(folder: Path, language: str, split: str) -> Path:
    return folder / f"{language}.{split}.jsonl.gz"
