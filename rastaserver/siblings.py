"""The files near a document that may use its names."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from cachetools.func import ttl_cache

from model_export.errors import UserError
from rastaserver.languages import LANGUAGES
from rastaserver.languages.program import Program, analyse
from rastaserver.sources import ENVIRONMENT_MARKS, FORMATS, is_library, read_source, size_limit, source_of
from rastaserver.text.decoding import decode
from rastaserver.text.document import Document

MAX_SIBLINGS = 1_000
_MAX_DIRECTORY_ENTRIES = 20_000
_TEST_DIRECTORIES = ("test", "tests")
_LISTING_SECONDS = 1
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Sibling:
    path: Path
    text: str
    is_saved: bool = True

    @cached_property
    def words(self) -> frozenset[str]:
        return split_words(self.text)

    def analyse(self) -> list[Program] | None:
        """None if it cannot be analysed."""
        try:
            source = read_source(self.path) if self.is_saved else source_of(self.text, "", self.path.name)
            return [analyse(document) for document in source.documents] if source else None
        except UserError:
            return None


def find_siblings(document: Document) -> list[Sibling] | None:
    """In its directory, in the subdirectories and the parent of that, and in the parent's test directories.

    An editor's unsaved text takes the place of the file's. None if there are too many to read.
    """
    if document.origin is None:
        return []
    own_path, get_open_text = document.origin.path.absolute(), document.origin.get_open_text
    saved = _read_nearby_files(own_path.parent, document.language)
    if saved is None:
        return None
    others = ((each, get_open_text(each.path)) for each in saved if each.path != own_path)
    return [each if text is None else Sibling(each.path, text, is_saved=False) for each, text in others]


def split_words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


@ttl_cache(maxsize=4, ttl=_LISTING_SECONDS)
def _read_nearby_files(directory: Path, language_name: str) -> list[Sibling] | None:
    """Cached briefly, because one request examines several names."""
    language = LANGUAGES[language_name]
    containers = (extension for extension, kind in FORMATS.items() if kind not in LANGUAGES)
    extensions = (*language.extensions, *language.companion_extensions, *containers)
    entries = list(islice(_list_nearby_files(directory), _MAX_DIRECTORY_ENTRIES + 1))
    paths = {Path(entry.path) for entry in entries if entry.name.lower().endswith(extensions)}
    if len(entries) > _MAX_DIRECTORY_ENTRIES or len(paths) > MAX_SIBLINGS:
        return None
    siblings = []
    for path in sorted(paths):
        with suppress(OSError, UserError):  # What cannot be read as text cannot be run either.
            status = path.stat()
            if status.st_size <= size_limit(path.name):
                siblings.append(_read_sibling(path, status.st_mtime_ns, status.st_size))
    return siblings


def _list_nearby_files(directory: Path) -> Iterator[os.DirEntry[str]]:
    for entry in _scan_directory(directory):
        if not entry.is_dir():
            yield entry
        elif not any(Path(entry.path, mark).exists() for mark in ENVIRONMENT_MARKS):
            yield from _scan_directory(Path(entry.path))
    for other in (directory.parent, *(directory.parent / name for name in _TEST_DIRECTORIES)):
        yield from _scan_directory(other)


def _scan_directory(directory: Path) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(directory) as entries:
        visible = (each for each in entries if not each.name.startswith(".") and not is_library(each.name))
        yield from (entry for entry in visible if entry.is_dir() or entry.is_file())


@lru_cache(maxsize=MAX_SIBLINGS)
def _read_sibling(path: Path, _modified: int, _size: int) -> Sibling:
    """Of a notebook, only the cells are kept: its outputs can be large, and its JSON escapes join words."""
    is_notebook = FORMATS.get(path.suffix.lower()) == "notebook"
    return Sibling(path, read_source(path).text if is_notebook else decode(path.read_bytes()))
