"""The functions of a document, each parted into its name, its documentation and its code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter

from rastaserver.languages import LANGUAGES
from rastaserver.languages.language import Language
from rastaserver.languages.syntax import Syntax, parse
from rastaserver.text.document import LINE_BREAK, Document

# Where prose gives way to the tags and sections of Javadoc, roxygen and the usual docstring styles.
_END_OF_SUMMARY = re.compile(r"\n\W*\n|\n\W*(?:@\w|:\w+.*:|>>>|(?:Args|Parameters|Returns)\W*\n)")
_MARKUP = re.compile(r"</?\w[^<>\n]{0,80}>|\{@\w+|\\\w+(?=\{)")
_OPENING = re.compile(r"""\A(?:[a-zA-Z]{1,2}(?=["']))?[\s"'#*/]*""")


@dataclass(frozen=True)
class Function:
    start: int
    """Of its name."""
    name: str
    owner: str
    """The name of its class, if it has one."""
    documentation: str
    """The docstring, or else the comments just above."""
    code: str
    """Without the docstring."""
    language: str

    @property
    def summary(self) -> str:
        """The first paragraph of the documentation."""
        text = _OPENING.sub("", LINE_BREAK.sub("\n", self.documentation))
        words = _MARKUP.sub(" ", _END_OF_SUMMARY.split(text, 1)[0]).rstrip("\"'").split()
        return " ".join(word for word in words if word.strip("#'*/"))


def functions_of(document: Document) -> list[Function]:
    """Named functions, methods and constructors. One that lies inside another counts as part of it."""
    language, text = LANGUAGES[document.language], document.text
    syntax = parse(document, language)
    strings = {node.byte_range for node in syntax.captures.get("string", ())}
    comments = _comments(document, syntax)
    classes = {node.id for node in syntax.captures.get("scope.class", ())}
    functions, done = [], 0
    for name in sorted(_names(syntax), key=lambda node: node.start_byte):
        definition = name.parent
        if definition is None or name.start_byte < done:
            continue
        start, done = _with_decorators(definition, language).start_byte, definition.end_byte
        body = definition.child_by_field_name("body")
        if body and body.named_child_count and (first := body.named_children[0]).byte_range in strings:
            documentation = _text(text, first)
            code = text[start : first.start_byte] + text[first.end_byte : done]
        else:
            documentation, code = _comments_above(document, comments, start), text[start:done]
        spelling, owner = (_text(text, node) for node in (name, _class_name(definition, classes)))
        functions.append(Function(name.start_byte, spelling, owner, documentation, code, language.name))
    return functions


def _names(syntax: Syntax) -> Iterator[tree_sitter.Node]:
    yield from syntax.captures.get("function", ())
    for scope in syntax.captures.get("scope.function", ()):
        if (name := scope.child_by_field_name("name")) and name.is_named:
            yield name


def _text(text: str, node: tree_sitter.Node | None) -> str:
    return text[node.start_byte : node.end_byte] if node else ""


def _class_name(definition: tree_sitter.Node, classes: set[int]) -> tree_sitter.Node | None:
    node = definition.parent
    while node and node.id not in classes:
        node = node.parent
    return node.child_by_field_name("name") if node else None


def _with_decorators(node: tree_sitter.Node, language: Language) -> tree_sitter.Node:
    parent = node.parent
    if parent and parent.parent and parent.type not in language.blocks and parent.end_byte == node.end_byte:
        return parent
    return node


def _comments(document: Document, syntax: Syntax) -> dict[int, int]:
    """Where each comment that no code precedes starts, by its last line."""
    comments = {}
    for start, end in (node.byte_range for node in syntax.captures.get("comment", ())):
        if not document.text[document.line_starts[document.position(start).line] : start].strip():
            comments[document.position(end - 1).line] = start
    return comments


def _comments_above(document: Document, comments: dict[int, int], start: int) -> str:
    first = start
    while (line := document.position(first).line - 1) in comments:
        first = comments[line]
    return document.text[first:start].strip()
