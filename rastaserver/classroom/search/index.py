"""An index of functions, and ranking them for a query. The command, the server and the benchmark share it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from model_export.errors import UserError
from model_export.home import home
from model_export.progress import Progress, silent
from rastaserver import __version__
from rastaserver.classroom.search.cache import open_cache
from rastaserver.classroom.search.encoder import Encoder
from rastaserver.classroom.search.functions import Function, functions_of
from rastaserver.classroom.search.lexical import Lexicon, function_terms
from rastaserver.classroom.search.wording import function_text, query_text
from rastaserver.sources import read_source
from rastaserver.text.document import Document
from rastaserver.text.source import Source

LEXICAL_SHARE = 0.25

# Raise this when the same file would give other entries.
_ENTRY_VERSION = 1
_SUMMARY_SHOWN = 100


class Entry(msgspec.Struct, frozen=True):
    start: int
    end: int
    """Of the function's name."""
    title: str
    summary: str
    text: str
    terms: dict[str, int]

    @classmethod
    def of(cls, function: Function) -> Entry:
        title = f"{function.owner}.{function.name}" if function.owner else function.name
        texts = (title, function.summary[:_SUMMARY_SHOWN], function_text(function))
        # A file's bytes that were not UTF-8 cannot be stored.
        title, summary, text = (each.encode("utf-8", "replace").decode() for each in texts)
        end = function.start + len(function.name)
        return cls(function.start, end, title, summary, text, dict(function_terms(function)))


@dataclass(frozen=True)
class Hit:
    path: str
    source: Source
    entry: Entry
    score: float


class Index:
    def __init__(self, encoder: Encoder, sources: Mapping[str, Source], progress: Progress = silent) -> None:
        """Only the functions that no earlier index has seen go through the encoder."""
        self._encoder, self._sources = encoder, sources
        self._entries: list[tuple[str, Entry]] = []
        vectors = []
        with open_cache(home() / "search-index.sqlite") as remember:
            for done, (path, source) in enumerate(sources.items()):
                for document in source.documents:
                    origin = repr((__version__, _ENTRY_VERSION, document))
                    stored = remember(origin, partial(_stored_entries, document))
                    for entry in msgspec.msgpack.decode(stored, type=list[Entry]):
                        progress("Indexing", done / len(sources))
                        vectors.append(
                            remember(encoder.identity + entry.text, partial(self._stored_vector, entry))
                        )
                        self._entries.append((path, entry))
        if not self._entries:
            raise UserError("There are no functions to search. Name files or folders with source code.")
        self._vectors = np.frombuffer(b"".join(vectors), np.float32).reshape(-1, encoder.size)
        self._lexicon = Lexicon([entry.terms for _, entry in self._entries])

    def search(self, query: str, top: int, lexical_share: float = LEXICAL_SHARE) -> list[Hit]:
        """Best first."""
        text = query_text(query)
        meaning, spelling = self._vectors @ self._encoder.encode(text), self._lexicon.scores(text)
        scores = (1 - lexical_share) * meaning + lexical_share * spelling
        best = ((*self._entries[index], scores[index]) for index in np.argsort(-scores, kind="stable")[:top])
        return [Hit(path, self._sources[path], entry, float(score)) for path, entry, score in best]

    def _stored_vector(self, entry: Entry) -> bytes:
        return self._encoder.encode(entry.text).tobytes()


def readable(
    paths: Iterable[Path], skip: Callable[[Path, UserError], object], encoding: str | None = None
) -> Iterator[tuple[str, Source]]:
    """Each file once, however many of the paths lead to it."""
    for path in {path.resolve(): path for path in paths}.values():
        try:
            yield str(path), read_source(path, encoding)
        except UserError as error:
            skip(path, error)


def _stored_entries(document: Document) -> bytes:
    return msgspec.msgpack.encode([Entry.of(function) for function in functions_of(document)])
