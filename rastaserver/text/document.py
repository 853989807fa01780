"""Immutable documents, and the one converter between offsets and positions.

An offset counts code points from the start of the text. Only LF, CRLF and CR end a line.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

LINE_BREAK = re.compile(r"\r\n|\r|\n")

# Position encoding -> the codec and the bytes in one of its units.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Span(NamedTuple):
    start: int
    end: int


class Position(NamedTuple):
    """Zero-based."""

    line: int
    column: int


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Origin(NamedTuple):
    """Where a document is stored, so that its sibling files can be found."""

    path: Path
    get_open_text: Callable[[Path], str | None] = lambda _path: None
    """The editor's text of another file, if that is open."""


@dataclass(frozen=True)
class Document:
    text: str
    language: str
    chunks: tuple[Span, ...] | None = None
    """The cells or chunks that hold code, each parsed by itself in one shared scope. None: all the text."""
    embedded: tuple[Span, ...] = ()
    """Text that may use the variables but is not analysed: magics, inline code, chunk options."""
    skipped: tuple[Span, ...] = ()
    """Code that is left out to save time. An analysis that skips any is provisional."""
    encoding: str = field(default="UTF-8", compare=False, repr=False)
    """What the file was decoded as, for error messages."""
    origin: Origin | None = field(default=None, compare=False, repr=False)

    @cached_property
    def line_starts(self) -> list[int]:
        # Each keystroke needs this, and a search for LINE_BREAK takes several times as long.
        *lines, _ = self.text.replace("\r\n", " \n").replace("\r", "\n").split("\n")
        return list(accumulate((len(line) + 1 for line in lines), initial=0))

    @cached_property
    def code(self) -> str:
        """The text with everything outside the chunks blanked."""
        if self.chunks is None:
            return self.text
        parts, done = [], 0
        for start, end in self.chunks:
            parts += ["\n" * (start - done), self.text[start:end]]
            done = end
        return "".join(parts).ljust(len(self.text), "\n")

    def line_span(self, line: int) -> Span:
        """The line without its line break."""
        start = self.line_starts[line]
        line_break = LINE_BREAK.search(self.text, start)
        return Span(start, line_break.start() if line_break else len(self.text))

    def position(self, offset: int, encoding: str = "utf-32") -> Position:
        line = bisect_right(self.line_starts, offset) - 1
        return Position(line, _units(self.text[self.line_starts[line] : offset], encoding))

    def offset(self, position: Position, encoding: str = "utf-32") -> int:
        """Clamps to the end of the line or text, and to the start of a character that is cut in two."""
        if position.line >= len(self.line_starts):
            return len(self.text)
        start, end = self.line_span(position.line)
        line = self.text[start:end]
        fitting = bisect_right(
            range(len(line) + 1), position.column, key=lambda n: _units(line[:n], encoding)
        )
        return start + max(fitting - 1, 0)


def apply_edits(text: str, edits: list[Edit]) -> str:
    """The edits must not overlap."""
    parts, done = [], 0
    for edit in sorted(edits):
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join(parts) + text[done:]


def changed_span(old: str, new: str) -> Edit:
    """The smallest single edit that turns `old` into `new`."""
    shortest = min(len(old), len(new))
    start = bisect_right(range(1, shortest + 1), False, key=lambda n: old[:n] != new[:n])
    same = bisect_right(range(1, shortest - start + 1), False, key=lambda n: old[-n:] != new[-n:])
    return Edit(start, len(old) - same, new[start : len(new) - same])


def _units(text: str, encoding: str) -> int:
    codec, size = _CODECS[encoding]
    return len(text.encode(codec, "surrogatepass")) // size
