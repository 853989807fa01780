"""Telling the code that a course provided from the code that a student wrote."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from model_export.errors import UserError
from rastaserver.languages.program import Program, analyse
from rastaserver.text.source import Source

# In tokens. Shorter runs are common to programs that have nothing to do with each other.
_MOVED_RUN = 10
_RENAMED_RUN = 20
_EDITED_RUN = 3
_TELLING_LINE = 4
_EDITED_LIKENESS = 0.7
_MOST_COMPARISONS = 400
_MOST_LINE_PAIRS = 4_000_000

Run = tuple[str, ...]


@dataclass(frozen=True)
class _Text:
    words: list[str]
    nameless: list[str]
    lines: list[Run]


def starter_programs(sources: Iterable[Source]) -> list[Program]:
    try:
        return [analyse(document) for source in sources for document in source.documents]
    except UserError as error:
        raise UserError(f"The starter code cannot be used: {error}.") from error


def starter_tokens(program: Program, starter_programs: Sequence[Program]) -> set[int]:
    """The indices of the tokens that were provided, even if since moved, renamed or partly edited."""
    starters = [starter for starter in starter_programs if starter.language.name == program.language.name]
    if not starters:
        return set()
    text = _text(program)
    found: set[int] = set()
    for starter in starters:
        provided, moved, renamed = _provided(starter)
        found.update(_in_runs(text.words, moved, _MOVED_RUN))
        found.update(_in_runs(text.nameless, renamed, _RENAMED_RUN))
        found.update(_in_place(program, text, provided))
        found.update(_moved_lines(program, text, provided))
    return found


def _text(program: Program) -> _Text:
    words = [token.text for token in program.tokens]
    bound = {o.start for o in program.occurrences if o.binding and o.binding.kind != "import"}
    nameless = ["" if token.start in bound else token.text for token in program.tokens]
    return _Text(words, nameless, [tuple(words[line.first : line.stop]) for line in program.lines])


@lru_cache(maxsize=256)
def _provided(starter: Program) -> tuple[_Text, set[Run], set[Run]]:
    text = _text(starter)
    return text, set(_runs(text.words, _MOVED_RUN)), set(_runs(text.nameless, _RENAMED_RUN))


def _runs(words: list[str], length: int) -> Iterator[Run]:
    return (tuple(words[start : start + length]) for start in range(len(words) - length + 1))


def _in_runs(words: list[str], provided: set[Run], length: int) -> Iterator[int]:
    for start, run in enumerate(_runs(words, length)):
        if run in provided:
            yield from range(start, start + length)


def _in_place(program: Program, text: _Text, provided: _Text) -> Iterator[int]:
    """Lines that are still in the starter's order, and what is left of the edited ones between them."""
    shared = set(text.lines) & set(provided.lines)
    is_related = text.lines == provided.lines or any(len(line) >= _TELLING_LINE for line in shared)
    is_large = len(text.lines) * len(provided.lines) > _MOST_LINE_PAIRS
    matcher = SequenceMatcher(None, provided.lines, text.lines, autojunk=is_large)
    for change, their_first, their_stop, first, stop in matcher.get_opcodes():
        theirs = provided.lines[their_first:their_stop]
        if change == "equal" and is_related:
            yield from range(program.lines[first].first, program.lines[stop - 1].stop)
        elif change == "replace" and len(theirs) * (stop - first) <= _MOST_COMPARISONS:
            for line in theirs:
                yield from _remains(line, program, text, range(first, stop))


def _moved_lines(program: Program, text: _Text, provided: _Text) -> Iterator[int]:
    """Lines that the student has just once, wherever they are, and what still follows them."""
    counts, places = Counter(text.lines), {line: number for number, line in enumerate(provided.lines)}
    following: list[Run] = []
    for words, line in zip(text.lines, program.lines, strict=True):
        is_telling = len(words) >= _TELLING_LINE and counts[words] == 1 and words in places
        if is_telling or words in following:
            yield from range(line.first, line.stop)
        following = provided.lines[places[words] + 1 : places[words] + 2] if is_telling else []


def _remains(provided: Run, program: Program, text: _Text, candidates: range) -> Iterator[int]:
    matchers = {number: SequenceMatcher(None, provided, text.lines[number]) for number in candidates}
    number = max(matchers, key=lambda number: matchers[number].ratio())
    if len(provided) >= _TELLING_LINE and matchers[number].ratio() >= _EDITED_LIKENESS:
        for _, start, size in matchers[number].get_matching_blocks():
            if size >= _EDITED_RUN or (size and start == 0):
                yield from range(
                    program.lines[number].first + start, program.lines[number].first + start + size
                )
