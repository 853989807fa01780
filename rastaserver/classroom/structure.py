"""What a student wrote, as features that names, layout, comments and starter code do not affect.

Feedback files and hints rely on these staying the same: a change needs a new version of both formats.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from model_export.errors import UserError
from rastaserver.classroom.canonical import chosen_tokens
from rastaserver.classroom.starter import starter_tokens
from rastaserver.languages.bindings import VARIABLE_KINDS, Binding
from rastaserver.languages.program import Program, analyse
from rastaserver.text.document import LINE_BREAK, Document

_PHRASE_LENGTHS = (2, 3, 4)


@dataclass(frozen=True, eq=False)
class Work:
    """A program, and which of it is the student's."""

    program: Program
    provided: set[int]

    @cached_property
    def own_lines(self) -> list[int]:
        return [
            number
            for number, line in enumerate(self.program.lines)
            if not self.provided.issuperset(range(line.first, line.stop))
        ]

    @cached_property
    def words(self) -> list[str]:
        """With a mark where each statement starts, and without the headers that every solution has."""
        program, words, depth = self.program, [], None
        headers = _headers(program)
        for number in self.own_lines:
            line = program.lines[number]
            own = [i for i in range(line.first, line.stop) if i not in self.provided]
            if number in headers or program.tokens[line.first].text == "}":
                continue
            words.append("\n<" if depth is not None and line.depth < depth else "\n")
            words += ["" if i in self._chosen else program.tokens[i].text for i in own]
            depth = line.depth
        return words

    @cached_property
    def shape(self) -> str:
        """Equal for programs that differ only in names, layout and comments."""
        numbers: dict[Binding | str, int] = {}
        program, parts = self.program, [self.program.language.name]
        for line in program.lines:
            parts.append(f"\n{line.depth}")
            for index in range(line.first, line.stop):
                token = program.tokens[index]
                if index in self._chosen:
                    parts.append(f"\t{numbers.setdefault(self._chosen[index] or token.text, len(numbers))}")
                else:
                    parts.append(LINE_BREAK.sub("\n", program.document.text[token.start : token.end]))
        return _digest(parts)

    @cached_property
    def _chosen(self) -> dict[int, Binding | None]:
        return chosen_tokens(self.program)


def work_in(program: Program, starter: Sequence[Program]) -> Work:
    return Work(program, starter_tokens(program, starter))


def readable_programs(documents: Iterable[Document]) -> Iterator[Program]:
    """`review` says why the others cannot be analysed."""
    for document in documents:
        try:
            yield analyse(document)
        except UserError:
            continue


def words_of(works: Iterable[Work]) -> set[int]:
    return {_hashed([word]) for work in works for word in work.words}


def phrases_of(works: Iterable[Work]) -> set[int]:
    return {
        _hashed(work.words[start : start + length])
        for work in works
        for length in _PHRASE_LENGTHS
        for start in range(len(work.words) - length + 1)
    }


def shape_of(works: Iterable[Work]) -> str:
    return _digest(sorted(work.shape for work in works))


def _headers(program: Program) -> set[int]:
    """The lines that import something, or open a class or a function."""
    lines, headers = program.lines, set()
    for binding in program.bindings:
        if binding.kind not in VARIABLE_KINDS:
            number = program.tokens[program.token_index(binding.start)].line
            opens_block = number + 1 < len(lines) and lines[number + 1].depth > lines[number].depth
            if opens_block or binding.kind == "import":
                headers.add(number)
    return headers


def _hashed(words: list[str]) -> int:
    return zlib.crc32("\0".join(words).encode("utf-8", "replace"))


def _digest(parts: list[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:24]
