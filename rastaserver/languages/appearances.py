"""Every place where a name is spelled in a document, classified by what the text there is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import tree_sitter

from rastaserver.languages.bindings import Binding, Occurrence
from rastaserver.languages.program import Program
from rastaserver.languages.references import References, references_of
from rastaserver.text.document import Span

_ARGUMENT_LISTS = frozenset({"arguments", "argument_list"})
_STRING_DELIMITERS = frozenset({"string_start", "format_specifier", "type_conversion"})
# The letter of an escape sequence or of a conversion such as %d is no word, and does not join the next.
_NOT_A_WORD_START = re.compile(r"(?<!\\)(?:\\\\)*\\$|%[-+\d.]*$|(?<!\\)\w$")


class Kind(Enum):
    NAME = auto()
    """Scope resolution knows it, whether or not it has a binding."""
    MEMBER = auto()
    KEYWORD = auto()
    """The label of an argument."""
    STRING = auto()
    """In a string that may be handed to code which evaluates it."""
    FOREIGN = auto()
    """In a magic, inline code, or another language's chunk."""
    UNKNOWN = auto()
    """In code that is not understood: after a prefix such as R's `..`, or in a statement with an error."""


class Appearance(NamedTuple):
    offset: int
    kind: Kind
    occurrence: Occurrence | None = None


def find_appearances(program: Program, name: str) -> Iterator[Appearance]:
    """Without those that refer to nothing: prose, comments, longer names, and strings that are data."""
    text, references = program.document.text, references_of(program)
    for match in re.finditer(rf"{re.escape(name)}(?!\w)", text):
        offset = match.start()
        if (occurrence := program.occurrence_at.get(offset)) and occurrence.name == name:
            yield Appearance(offset, Kind.NAME, occurrence)
        elif not _is_word_start(text, offset, name):
            continue
        elif kind := _classify(program, references, Span(*match.span())):
            yield Appearance(offset, kind)


def has_unexplained_appearance(program: Program, binding: Binding) -> bool:
    """Whether its name is spelled anywhere that is not one of its occurrences, and may yet refer to it."""
    return not all(_is_explained(program, binding, each) for each in find_appearances(program, binding.name))


def is_provably_unused(program: Program, binding: Binding) -> bool:
    """Whether nothing in the document reads it: no name, string, other chunk, or code that looks up names."""
    references, scope = references_of(program), binding.scope
    if binding.reads or program.document.skipped or references.is_open_to_lookup(binding):
        return False
    if scope in references.introspective or references.is_mentioned(binding.name, scope):
        return False
    return not references.may_fall_through(binding) and not has_unexplained_appearance(program, binding)


def _is_explained(program: Program, binding: Binding, appearance: Appearance) -> bool:
    scope, is_top_level = binding.scope, binding.scope is program.module
    match appearance:
        case Appearance(_, Kind.NAME, Occurrence() as use):
            # A top-level variable may be read above its declaration, as in a notebook.
            is_free_read = use.binding is None and use.role == "read"
            return not (is_top_level and is_free_read) or any(each.sealed for each in use.scope.chain())
        case Appearance(_, Kind.MEMBER, _):
            return scope.kind != "class" and binding.kind != "field"
        case Appearance(_, Kind.KEYWORD, _):
            return True  # It can only select a parameter, whose callers are examined separately.
        case Appearance(_, Kind.STRING, _):
            reach = program.language.string_reach
            return reach == "nothing" or (reach == "top level" and not is_top_level)
        case Appearance(_, Kind.FOREIGN, _):
            return not is_top_level
    return not scope.start <= appearance.offset < scope.end


def _is_word_start(text: str, offset: int, name: str) -> bool:
    match = _NOT_A_WORD_START.search(text, max(offset - 8, 0), offset)
    return not match or (match[0][0] == "%" and len(name) > 1)


def _classify(program: Program, references: References, span: Span) -> Kind | None:
    document = program.document
    if any(start <= span.start < end for start, end in document.embedded):
        return Kind.FOREIGN
    node = program.syntax.find_node(span)
    if node is None or "comment" in node.type or node.type in _STRING_DELIMITERS:
        return None
    token = document.text[node.start_byte : node.end_byte]
    if string := _find_string(node, program):
        return None if _is_data(string, references, program) else Kind.STRING
    index = bisect_right(program.broken_spans, span.start, key=lambda broken: broken.end)
    if node.child_count or (
        index < len(program.broken_spans) and program.broken_spans[index].start <= span.start
    ):
        return Kind.UNKNOWN
    if token.strip("`") != document.text[span.start : span.end]:
        return Kind.UNKNOWN if token.lstrip(".") == document.text[span.start : span.end] else None
    if node.start_byte in references.keyword_starts:
        return Kind.KEYWORD
    return Kind.MEMBER if node.start_byte in references.label_starts else None


def _find_string(node: tree_sitter.Node, program: Program) -> tree_sitter.Node | None:
    strings = program.language.strings
    return next((each for each in (node, node.parent) if each and each.type in strings), None)


def _is_data(string: tree_sitter.Node, references: References, program: Program) -> bool:
    """Whether the value is only shown, compared or used as a key, without passing through an unknown call."""
    node: tree_sitter.Node | None = string
    while node and node.type not in program.language.blocks:
        if node.id in references.data_nodes:
            return True
        if node.type in _ARGUMENT_LISTS and node.id not in references.formatting_nodes:
            return False
        node = node.parent
    return False
