"""The feedback file. Each comment carries the code that it was written for, so it needs nothing else."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec

from model_export.errors import UserError
from rastaserver.languages import LANGUAGES
from rastaserver.text.decoding import decode_strictly
from rastaserver.text.document import Document, Span
from rastaserver.text.source import Source

FORMAT, VERSION = "rastaserver-feedback", 1

Closeness = Annotated[float, msgspec.Meta(gt=0, le=1)]


class Code(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    language: str
    lines: tuple[str, ...]
    chunks: tuple[Span, ...] | None = None
    embedded: tuple[Span, ...] = ()

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise ValueError(f"the language {self.language!r} is not one of {', '.join(LANGUAGES)}")
        length = len(self.document.text)
        if not all(0 <= start <= end <= length for start, end in (*(self.chunks or ()), *self.embedded)):
            raise ValueError("a chunk lies outside the code")

    @property
    def document(self) -> Document:
        return Document("\n".join(self.lines), self.language, self.chunks, self.embedded)


class Example(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The submission that a comment was written for."""

    digest: str
    student: str
    code: tuple[Code, ...]
    id: str = ""


class Comment(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    text: str
    closeness: Closeness | None
    """What another submission needs to get it too. None: it is for this student alone."""
    edited: str = ""
    """In ISO 8601 and UTC. Of two versions of a comment, the later counts."""
    example: Example
    starter: tuple[Code, ...] = ()


class _Header(msgspec.Struct):
    format: str
    version: int


class _Feedback(msgspec.Struct):
    comments: list[Comment]


def read_comments(paths: Iterable[Path]) -> list[Comment]:
    """Several files, such as one from each teaching assistant, are merged."""
    merged: dict[str, Comment] = {}
    for path in paths:
        comments = read_versioned(path, FORMAT, VERSION, _Feedback).comments
        if len({comment.id for comment in comments}) < len(comments):
            raise UserError(f"{path} has two comments with one `id`. Give each its own.")
        for comment in comments:
            if comment.id not in merged or comment.edited >= merged[comment.id].edited:
                merged[comment.id] = comment
    return [comment for comment in merged.values() if comment.text.strip()]


def read_versioned[Content](path: Path, format: str, version: int, kind: type[Content]) -> Content:
    try:
        text = decode_strictly(path.read_bytes())
    except (OSError, UserError) as error:
        raise UserError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from error
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != format:
            raise UserError(f"{path} is a {header.format} file. Name a {format} file.")
        if header.version != version:
            raise UserError(
                f"{path} has version {header.version}, and this release reads version {version}. "
                "Use the release of rastaserver that made it."
            )
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(
            f"{path} is not a valid {format} file: {error}. Mend it, or export it again."
        ) from error


def stored_code(name: str, source: Source) -> list[Code]:
    lines = tuple(source.text.encode("utf-8", "replace").decode().split("\n"))
    return [Code(name, each.language, lines, each.chunks, each.embedded) for each in source.documents]
