"""Parsing a document and running its language's query."""

import re
from bisect import bisect_right
from dataclasses import dataclass

import tree_sitter

from rastaserver.languages.language import Language
from rastaserver.languages.limits import refuse_deep_tree, refuse_long_text
from rastaserver.text.document import Document, Span

Match = dict[str, list[tree_sitter.Node]]

_NOT_PLAIN = re.compile(r"[^\x00-\x7f]|\r(?!\n)")
_BLANKING = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


@dataclass(frozen=True)
class Syntax:
    """Byte offsets in the trees equal offsets in the document. Read text from the document, not the nodes."""

    trees: list[tree_sitter.Tree]
    matches: list[Match]
    captures: dict[str, list[tree_sitter.Node]]

    def starts(self, capture: str) -> set[int]:
        return {node.start_byte for node in self.captures.get(capture, ())}

    def find_node(self, span: Span) -> tree_sitter.Node | None:
        return _find_node(self.trees, span)


def parse(document: Document, language: Language) -> Syntax:
    trees = parse_trees(document, language)
    matches = [
        match
        for tree in trees
        for _, match in tree_sitter.QueryCursor(language.query).matches(tree.root_node)
    ]
    captures: dict[str, list[tree_sitter.Node]] = {}
    for match in matches:
        for name, nodes in match.items():
            captures.setdefault(name, []).extend(nodes)
    return Syntax(trees, matches, captures)


def parse_trees(document: Document, language: Language) -> list[tree_sitter.Tree]:
    """One tree for each chunk, so that a broken chunk spoils no other."""
    refuse_long_text(document)
    text = _NOT_PLAIN.sub(_one_byte, document.text)
    source = bytearray(text, "ascii")
    for start, end in (*document.embedded, *document.skipped):
        source[start:end] = source[start:end].translate(_BLANKING)
    for start, _ in document.embedded:
        # A magic that is indented or assigned needs an expression in its place.
        if text.startswith(("%", "!"), start) and document.position(start).column:
            source[start] = ord("0")
    trees = _parse_chunks(bytes(source), document, language)
    code = source.decode()
    rewrites = (each for rewrite in language.rewrites for each in rewrite.find_edits(code))
    edits = [edit for offset, edit in rewrites if _is_code(trees, offset, language)]
    for start, end, replacement in edits:
        source[start:end] = replacement.encode()
    return _parse_chunks(bytes(source), document, language) if edits else trees


def _find_node(trees: list[tree_sitter.Tree], span: Span) -> tree_sitter.Node | None:
    """The smallest node that holds `span`. None outside the code."""
    index = bisect_right(trees, span.start, key=lambda tree: tree.root_node.start_byte) - 1
    if index < 0 or span.end > trees[index].root_node.end_byte:
        return None
    return trees[index].root_node.descendant_for_byte_range(*span)


def _is_code(trees: list[tree_sitter.Tree], offset: int, language: Language) -> bool:
    """Whether the character at `offset` is outside strings and comments."""
    node = _find_node(trees, Span(offset, offset + 1))
    types = {each.type for each in (node, node and node.parent) if each}
    return bool(types) and not types & language.strings and not any("comment" in each for each in types)


def _parse_chunks(source: bytes, document: Document, language: Language) -> list[tree_sitter.Tree]:
    parser = tree_sitter.Parser(language.grammar)
    trees = []
    for start, end in (Span(0, len(source)),) if document.chunks is None else document.chunks:
        parser.included_ranges = [
            tree_sitter.Range(document.position(start), document.position(end), start, end)
        ]
        trees.append(parser.parse(source))
        refuse_deep_tree(trees[-1])
    return trees


def is_in_comment_or_string(document: Document, language: Language, offset: int) -> bool:
    """Whether a character typed at `offset` would be. It needs no analysis of the whole document."""
    # The parser does not recognise a string or a comment that is not closed yet.
    start = max((chunk.start for chunk in document.chunks or () if chunk.start <= offset), default=0)
    *_, last = None, *language.text_pattern.finditer(document.text[start:offset] + "x")
    if last and start + last.end() > offset:
        return True
    cursor = tree_sitter.QueryCursor(language.query)
    cursor.set_byte_range(max(offset - 1, 0), offset + 1)
    for tree in parse_trees(document, language):
        captures = cursor.captures(tree.root_node)
        if any(node.start_byte < offset <= node.end_byte for node in captures.get("comment", ())):
            return True
        if any(node.start_byte < offset < node.end_byte for node in captures.get("string", ())):
            return True
    return False


def has_error_in(document: Document, language: Language, span: Span) -> bool:
    return first_error(parse_trees(document, language), span) is not None


def first_error(trees: list[tree_sitter.Tree], span: Span | None = None) -> int | None:
    """The offset of the first syntax error, or of the first that touches the span."""
    nodes = [tree.root_node for tree in reversed(trees)]
    while nodes:
        node = nodes.pop()
        if node.has_error and (not span or (node.start_byte <= span.end and span.start <= node.end_byte)):
            if node.is_error or node.is_missing:
                return node.start_byte
            nodes += reversed(node.children)
    return None


def _one_byte(match: re.Match[str]) -> str:
    """A stand-in that parses alike. No keyword holds a Q, so none is made by accident."""
    character = match.group()
    if character == "\r" or (character == "\ufeff" and match.start() == 0):
        return "\n"
    if character.isspace():  # Code that is pasted from slides has no-break spaces.
        return " "
    return "Q" if f"a{character}".isidentifier() else "\x01"
