"""The small things that two submissions can have in common."""

import itertools
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from rastaserver.classroom.similar.skeleton import NAME, STRING, Skeleton, Word
from rastaserver.text.document import LINE_BREAK

RUN_LENGTH = 4
_PHRASE = 3

_STRING_PART = re.compile(r"\w+|\0+|\W")
_QUOTED = re.compile(r"""[a-zA-Z]*("{3}|'{3}|["'])(.*)\1""", re.DOTALL)
_PROSE_WORD = re.compile(r"[^\W_]+")


class Kind(IntEnum):
    TOKENS = 0
    """One token, or two in a row: these survive a rewritten loop."""
    STRING = 1
    LAYOUT = 2
    RUN = 3
    REMARK = 4
    """A name or words of a comment."""


Key = tuple[Kind, tuple[str, ...]]


class Trait(NamedTuple):
    key: Key
    start: int
    end: int


def traits_of(skeleton: Skeleton) -> Iterator[Trait]:
    text = skeleton.file.source.text
    for run in skeleton.runs:
        for kind, length in ((Kind.TOKENS, 1), (Kind.TOKENS, 2), (Kind.RUN, RUN_LENGTH)):
            yield from runs_of(kind, run, length)
        for word in run:
            if word.text == NAME:
                yield Trait((Kind.REMARK, (text[word.start : word.end],)), word.start, word.end)
            elif word.text == STRING:
                parts = _string_parts(skeleton.text, word)
                yield from runs_of(Kind.STRING, parts, min(_PHRASE, len(parts)))
        for before, after in itertools.pairwise(run):
            gap = text[before.end : after.start]
            gap = "\n" if gap.strip() or LINE_BREAK.search(gap) else gap
            yield Trait((Kind.LAYOUT, (before.text, gap, after.text)), before.start, after.end)
    for start, end in skeleton.comments:
        words = [Word(each.group().lower(), *each.span()) for each in _PROSE_WORD.finditer(text, start, end)]
        for length in (1, _PHRASE):
            yield from runs_of(Kind.REMARK, words, length)


def runs_of(kind: Kind, words: Sequence[Word], length: int) -> Iterator[Trait]:
    texts = tuple(word.text for word in words)
    for first in range(len(words) - length + 1):
        key = kind, texts[first : first + length]
        yield Trait(key, words[first].start, words[first + length - 1].end)


def _string_parts(text: str, string: Word) -> list[Word]:
    """Every space and comma counts: those who type the same message seldom type it alike."""
    quoted = _QUOTED.fullmatch(text, string.start, string.end)
    start, end = quoted.span(2) if quoted else (string.start, string.end)
    parts = (each for each in _STRING_PART.finditer(text, start, end) if each.group() != "\r")
    words = (Word(NAME if "\0" in each.group() else each.group(), *each.span()) for each in parts)
    return [Word("", string.start, start), *words, Word("", end, string.end)]
