"""A program as the model reads it: one statement a line, even spacing, no comments, short strings.

Because layout is normalised here, line endings, tabs and spacing cannot change a finding, and cannot give a
planted bug away in training.
"""

from dataclasses import dataclass

import tree_sitter

from rastaserver.languages.language import Language
from rastaserver.languages.syntax import Syntax
from rastaserver.text.document import LINE_BREAK

_STRING_LENGTH = 24
_TIGHT_BEFORE = frozenset(",;)].")
_TIGHT_AFTER = frozenset("([.")


@dataclass(slots=True, eq=False)
class Token:
    start: int
    end: int
    text: str
    gap: str
    """The space before it; empty at the start of a line."""
    line: int
    word: bool
    """A name, keyword, number or operator: it never shares a model token with its neighbours."""
    choice: bool
    """An operator, literal or called name, which could have been another."""


@dataclass(slots=True, eq=False)
class Line:
    first: int
    stop: int
    depth: int
    parent: int | None
    """The line that opens the enclosing block."""
    broken: bool = False
    """It holds a syntax error, or is unfinished."""


def read_tokens(text: str, syntax: Syntax, language: Language) -> tuple[list[Token], list[Line]]:
    reader = _Reader(text, syntax, language)
    for tree in syntax.trees:
        reader.read(tree.root_node)
    return reader.tokens, reader.lines


class _Reader:
    def __init__(self, text: str, syntax: Syntax, language: Language) -> None:
        self.text, self.language = text, language
        self.skipped = {node.id for node in syntax.captures.get("skip", ())}
        self.spaced, self.choices = syntax.starts("spaced"), syntax.starts("choice")
        self.tokens: list[Token] = []
        self.lines: list[Line] = []
        self.new_line = True

    def read(self, root: tree_sitter.Node) -> None:
        self.new_line = True
        language = self.language
        # Each entry: a node, its depth in blocks, whether it starts a line, and is in error.
        stack = [(child, 0, child.is_named, root.is_error) for child in reversed(root.children)]
        while stack:
            node, depth, starts_line, in_error = stack.pop()
            kind = node.type
            if node.id in self.skipped:
                continue
            self.new_line |= (
                starts_line and not in_error and kind != "ERROR"
            ) or kind in language.line_starters
            if node.child_count == 0 or kind in language.strings:
                self._add(node, depth, in_error or node.has_error, kind)
                continue
            in_error = node.is_error or (in_error and not starts_line)
            is_block = kind in language.blocks
            for child in reversed(node.children):
                if is_block and child.is_named:
                    stack.append((child, depth + 1, True, False))
                else:
                    stack.append((child, depth, is_block and child.type == "}", in_error))

    def _add(self, node: tree_sitter.Node, depth: int, in_error: bool, kind: str) -> None:
        start, end = node.start_byte, node.end_byte
        if start == end:
            if self.lines and (in_error or kind in self.language.blocks):
                self.lines[-1].broken = True
            return
        end -= self.text.startswith("\r\n", end - 1)  # A token that runs to the line's end may take the CR.
        text = self.text[start:end]
        is_string = kind in self.language.strings
        if not text or (text.isspace() and not is_string):
            return
        if is_string or in_error:
            text = shortened(text)
        if in_error and self.tokens and LINE_BREAK.search(self.text, self.tokens[-1].end, start):
            self.new_line = True
        gap = "" if self.new_line else self._gap(start, text, is_string)
        if self.new_line:
            self._start_line(depth)
        line = self.lines[-1]
        line.stop += 1
        line.broken |= in_error
        choice = start in self.choices and not is_string
        word = choice or kind == "identifier" or (not is_string and text[0].isalnum())
        self.tokens.append(Token(start, end, text, gap, len(self.lines) - 1, word, choice))

    def _start_line(self, depth: int) -> None:
        parent = len(self.lines) - 1 if self.lines else None
        while parent is not None and self.lines[parent].depth >= depth:
            parent = self.lines[parent].parent
        self.lines.append(Line(len(self.tokens), len(self.tokens), depth, parent))
        self.new_line = False

    def _gap(self, start: int, text: str, is_string: bool) -> str:
        previous = self.tokens[-1]
        if is_string and previous.end == start and previous.text[-1] in "\"'}":
            return ""
        if start in self.spaced or previous.start in self.spaced:
            return " "
        if text in _TIGHT_BEFORE or previous.text in _TIGHT_AFTER or text in (":", "^"):
            return ""
        if text == "{" and previous.text in (")", "++", "--"):
            return " "
        if previous.text in ("++", "--", "!", "^") or (text in ("++", "--") and previous.text != ";"):
            return ""
        if previous.text in (",", ";") or (previous.text == ")" and (text[0].isalpha() or text == "$")):
            return " "
        if text in ("(", "[") and (previous.word or previous.text in (")", "]")):
            return " " if previous.text in self.language.keywords and previous.text != "function" else ""
        return " " if start > previous.end else ""


def shortened(text: str) -> str:
    """Also in ASCII, so that the encoding of a file's strings cannot change a finding."""
    text = LINE_BREAK.sub(" ", text)
    if len(text) > _STRING_LENGTH:
        text = text[:_STRING_LENGTH] + (text[-1] if text[-1] in "\"'" else "")
    return text.encode("ascii", "replace").decode()
