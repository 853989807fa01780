"""Everything that static analysis knows about one version of a document."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from rastaserver.languages import LANGUAGES
from rastaserver.languages.bindings import Binding, Occurrence, Scope
from rastaserver.languages.language import Language
from rastaserver.languages.scopes import resolve
from rastaserver.languages.syntax import Syntax, parse
from rastaserver.languages.tokens import Line, Token, read_tokens
from rastaserver.languages.undecoded import refuse_misread_document
from rastaserver.text.document import Document, Span


@dataclass(frozen=True, eq=False)
class Program:
    document: Document
    language: Language
    syntax: Syntax
    tokens: list[Token]
    lines: list[Line]
    module: Scope
    occurrences: list[Occurrence]

    @cached_property
    def occurrence_at(self) -> dict[int, Occurrence]:
        """By start offset."""
        return {occurrence.start: occurrence for occurrence in self.occurrences}

    @cached_property
    def bindings(self) -> list[Binding]:
        return list(dict.fromkeys(each.binding for each in self.occurrences if each.binding))

    @cached_property
    def chosen_names(self) -> frozenset[str]:
        """The names that this document gives to anything."""
        return frozenset(binding.name for binding in self.bindings)

    @cached_property
    def broken_spans(self) -> list[Span]:
        """The statements that have a syntax error or are unfinished, in order."""
        lines = (line for line in self.lines if line.broken)
        return [Span(self.tokens[line.first].start, self.tokens[line.stop - 1].end) for line in lines]

    @cached_property
    def _token_starts(self) -> list[int]:
        return [token.start for token in self.tokens]

    def token_index(self, offset: int) -> int:
        """The last token that starts at or before `offset`, or else the first."""
        return max(bisect_right(self._token_starts, offset) - 1, 0)

    def occurrence_around(self, offset: int) -> Occurrence | None:
        """The name that a cursor at `offset` is in, or just after."""
        index = bisect_right(self.occurrences, offset, key=lambda occurrence: occurrence.start) - 1
        return self.occurrences[index] if index >= 0 and offset <= self.occurrences[index].end else None

    def unit_around(self, start: int, end: int) -> Span:
        """The smallest syntactic unit that holds the span."""
        for tree in self.syntax.trees:
            root = tree.root_node
            if root.start_byte <= start < root.end_byte and (
                node := root.named_descendant_for_byte_range(start, end)
            ):
                return Span(node.start_byte, node.end_byte)
        return Span(start, end)


def analyse(document: Document) -> Program:
    language = LANGUAGES[document.language]
    syntax = parse(document, language)
    refuse_misread_document(document, syntax, language)
    tokens, lines = read_tokens(document.text, syntax, language)
    module, occurrences = resolve(document.text, syntax, language)
    return Program(document, language, syntax, tokens, lines, module, occurrences)
