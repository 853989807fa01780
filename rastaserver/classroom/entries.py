"""The files of a folder or zip, zips within it included. Nothing is ever extracted to disk."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Protocol

from model_export.errors import UserError
from rastaserver.sources import ENVIRONMENT_MARKS, FORMATS, decode_source, is_library, size_limit
from rastaserver.text.source import Source

MAX_DEPTH = 3
MAX_ARCHIVE_BYTES = 200_000_000
"""What one student's zip may weigh, and what may be read from it and the zips within it."""
MAX_ARCHIVE_ENTRIES = 20_000
MAX_CLASS_BYTES = 20_000_000_000
MAX_CLASS_CHARACTERS = 200_000_000
MAX_CLASS_ENTRIES = 1_000_000

_CLUTTER = frozenset({"__MACOSX", "__pycache__", "site-packages", "Thumbs.db"})
_OUR_OUTPUT = frozenset({"rastaserver-review", "rastaserver-feedback"})
_RECORD_SUFFIXES = (".yml", ".txt")
_RECORD_BYTES = 30_000_000
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)

Parts = tuple[str, ...]


class Opener(Protocol):
    def __call__(self) -> IO[bytes]: ...


@dataclass(frozen=True)
class Entry:
    """With neither a source nor a problem, it is a folder or a file of another kind."""

    parts: Parts
    """A zip counts as a folder."""
    source: Source | None = None
    problem: str = ""
    record: str = ""
    """The text of a file in which a platform may have recorded students' names."""
    is_folder: bool = False


class _Exhausted(Exception):
    def __init__(self, allowance: _Allowance) -> None:
        self.allowance = allowance


@dataclass
class _Allowance:
    size: int
    entries: int
    parent: _Allowance | None = None

    def spend(self, size: int = 0, entries: int = 0) -> None:
        if self.parent:
            self.parent.spend(size, entries)
        self.size -= size
        self.entries -= entries
        if self.size < 0 or self.entries < 0:
            raise _Exhausted(self)


def read_entries(path: Path, encoding: str) -> list[Entry]:
    allowance = _Allowance(MAX_CLASS_BYTES, MAX_CLASS_ENTRIES)
    entries, characters = [], 0
    try:
        if path.is_dir():
            found = _in_folder(path, (), allowance, encoding)
        elif path.is_file() and path.suffix.lower() in FORMATS:
            found = _in_file(partial(path.open, "rb"), (path.name,), allowance, 0, encoding)
        elif path.is_file():
            found = _in_zip(path, (), allowance, 0, encoding)
        else:
            raise UserError(f"{path} does not exist. Name a folder or a zip file.")
        for entry in found:
            entries.append(entry)
            characters += len(entry.source.text if entry.source else entry.record)
            if characters > MAX_CLASS_CHARACTERS:
                raise _Exhausted(allowance)
    except _Exhausted:
        raise UserError(f"{path} holds more than can be read at once. Split it into smaller parts.") from None
    except _DAMAGE as error:
        raise UserError(
            f"{path} cannot be read as a folder or a zip file ({error}). Download it again, or unpack it."
        ) from error
    return entries


def _in_folder(folder: Path, parts: Parts, allowance: _Allowance, encoding: str) -> Iterator[Entry]:
    for child in sorted(folder.iterdir()):
        if _is_clutter(child.name):
            continue
        allowance.spend(entries=1)
        own = (*parts, _printable(child.name))
        try:
            # A link in a submission could bring another student's work, or the instructor's files, into it.
            if parts and child.is_symlink():
                yield Entry(own, problem="it is a link")
            elif child.is_dir():
                yield Entry(own, is_folder=True)
                if not parts or not any((child / mark).exists() for mark in ENVIRONMENT_MARKS):
                    yield from _in_folder(child, own, allowance, encoding)
            elif child.is_file():
                yield from _in_file(partial(child.open, "rb"), own, allowance, 0, encoding)
        except OSError as error:
            yield Entry(own, problem=f"it cannot be read: {error.strerror}")


def _in_zip(
    file: Path | IO[bytes], parts: Parts, allowance: _Allowance, depth: int, encoding: str
) -> Iterator[Entry]:
    with zipfile.ZipFile(file) as archive:
        members = sorted(((_member_parts(each), each) for each in archive.infolist()), key=lambda m: m[0])
        environments = {
            inner[:-1] for inner, _ in members if len(inner) > 1 and inner[-1] in ENVIRONMENT_MARKS
        }
        # So that a student whose whole folder is an environment is still listed.
        for inner in sorted(environments):
            if not any(map(_is_clutter, inner)):
                yield Entry((*parts, *inner), is_folder=True)
        for inner, member in members:
            if not inner or any(_is_clutter(p) or inner[:n] in environments for n, p in enumerate(inner)):
                continue
            allowance.spend(entries=1)
            own = (*parts, *inner)
            if member.is_dir():
                yield Entry(own, is_folder=True)
            elif stat.S_ISLNK(member.external_attr >> 16):
                yield Entry(own, problem="it is a link")
            else:
                yield from _in_file(partial(_open_member, archive, member), own, allowance, depth, encoding)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise UserError("it is protected by a password")
    # Python can bound the output of no other method while it decompresses.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError("it is compressed in an unusual way; unpack the zip yourself")
    return archive.open(member)


def _in_file(
    opener: Opener, parts: Parts, allowance: _Allowance, depth: int, encoding: str
) -> Iterator[Entry]:
    name = parts[-1]
    suffix = PurePosixPath(name).suffix.lower()
    try:
        if suffix == ".zip":
            yield from _in_inner_zip(opener, parts, allowance, depth, encoding)
        elif suffix in FORMATS:
            yield Entry(parts, decode_source(_read(opener, size_limit(name), allowance), name, encoding))
        elif suffix in _RECORD_SUFFIXES and ("_attempt_" in name or name.startswith("submission_metadata")):
            yield Entry(parts, record=_read(opener, _RECORD_BYTES, allowance).decode("utf-8-sig", "replace"))
        else:
            yield Entry(parts)
    except UserError as error:
        yield Entry(parts, problem=str(error))
    except _DAMAGE as error:
        yield Entry(parts, problem=f"it is damaged or cannot be read ({error})")


def _in_inner_zip(
    opener: Opener, parts: Parts, allowance: _Allowance, depth: int, encoding: str
) -> list[Entry]:
    if depth == MAX_DEPTH:
        raise UserError(f"it is a zip within {MAX_DEPTH} others")
    data = _read(opener, MAX_ARCHIVE_BYTES, allowance)
    own = _Allowance(MAX_ARCHIVE_BYTES, MAX_ARCHIVE_ENTRIES, allowance)
    try:
        return [Entry(parts, is_folder=True), *_in_zip(io.BytesIO(data), parts, own, depth + 1, encoding)]
    except _Exhausted as exhausted:
        if exhausted.allowance is not own:
            raise
        raise UserError(
            f"it unpacks to more than {MAX_ARCHIVE_BYTES:,} bytes or {MAX_ARCHIVE_ENTRIES:,} files"
        ) from None


def _read(opener: Opener, limit: int, allowance: _Allowance) -> bytes:
    """Sizes in a zip's directory may lie, so the bytes themselves are counted."""
    data = bytearray()
    with opener() as file:
        while chunk := file.read(1 << 20):
            allowance.spend(len(chunk))
            data += chunk
            if len(data) > limit:
                raise UserError(f"it is too large: the limit is {limit:,} bytes")
    return bytes(data)


def _member_parts(member: zipfile.ZipInfo) -> Parts:
    name = member.filename
    if not member.flag_bits & 0x800:
        # macOS and Linux write UTF-8 without saying so.
        try:
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = member.filename
    return tuple(_printable(part) for part in name.replace("\\", "/").split("/") if part.strip("."))


def _printable(name: str) -> str:
    name = os.fsencode(name).decode("utf-8", "replace") if not name.isprintable() else name
    return "".join(character if character.isprintable() else " " for character in name)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER or is_library(name) or name in _OUR_OUTPUT
