"""A syntax tree with each node's role, kind and value, in the same terms for every language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import tree_sitter

from rastaserver.languages.program import Program
from rastaserver.text.document import LINE_BREAK

CODE = "code"
"""The type of a value that is a template: the node's own words and signs, with a hole for each child."""
SAME_LEVEL, DEEPER = r"\;", r"\>"
"""Line breaks in a template."""

_ROOT = "file"
_ROLES = {
    **{"consequence": "true branch", "alternative": "false branch", "function": "call name"},
    **{"lhs": "left", "rhs": "right", "sequence": "range"},
}
_LITERALS = {
    "logical": re.compile(r"true|false", re.IGNORECASE),
    "null": re.compile(r"null|none|nil|undefined|na(_\w+_)?", re.IGNORECASE),
    "numeric": re.compile(r"-?\.?\d.*|Inf|NaN"),
}
_CONTINUATION = re.compile(r"\\(?:\r\n|\r|\n)")
_NOT_LINE_BREAK = re.compile(r"[^\r\n]")


@dataclass(frozen=True)
class Part:
    """Of a template: a child's hole, or else text."""

    start: int
    end: int
    gap: str
    child: Node | None


class Tree:
    """Nodes are made as they are visited, so a window of a long file costs little."""

    def __init__(self, program: Program) -> None:
        captures, text = program.syntax.captures, program.document.text
        self.program = program
        self.comments = {node.id for node in captures.get("comment", ())}
        self.strings = {node.id for node in captures.get("string", ())}
        self.roles = {node.id: "assign" for node in captures.get("target", ())}
        for match in program.syntax.matches:
            if "target.loop" in match:
                self.roles |= {
                    match["target.loop"][0].id: "iteration variable",
                    match["value"][0].id: "range",
                }
        parts, done = [], 0
        for start, end in sorted({node.byte_range for node in captures.get("comment", ())}):
            parts += [text[done:start], _NOT_LINE_BREAK.sub(" ", text[max(start, done) : end])]
            done = max(done, end)
        self.code = "".join(parts) + text[done:]
        """The text with its comments blanked."""

    @cached_property
    def roots(self) -> list[Node]:
        """One for each cell."""
        nodes = (tree.root_node for tree in self.program.syntax.trees)
        return [Node(self, node, _ROOT, -1) for node in nodes]

    def indentation(self, offset: int) -> int:
        document = self.program.document
        line = self.code[document.line_starts[document.position(offset).line] : offset]
        return len(line.expandtabs()) - len(line.expandtabs().lstrip())


class Node:
    def __init__(self, tree: Tree, node: tree_sitter.Node, role: str, indentation: int) -> None:
        # A wrapper that adds no text comes back by itself when the code is parsed.
        self.start, self.end = _trimmed(tree.code, node)
        while role != _ROOT and node.id not in tree.strings and (inner := _wrapped(tree, node)):
            node = inner
        self._tree, self._node, self.role = tree, node, role
        self._indentation = tree.indentation(self.start) if indentation < 0 else indentation

    @property
    def text(self) -> str:
        return self._tree.code[self.start : self.end]

    @cached_property
    def type(self) -> str:
        node = self._node
        if node.id in self._tree.strings or node.type in self._tree.program.language.strings:
            return "string"
        if node.named_child_count or self.role == _ROOT:
            return CODE
        if self.start in self._tree.program.occurrence_at or node.type.endswith(("identifier", "name")):
            return "name"
        fitting = (name for name, pattern in _LITERALS.items() if pattern.fullmatch(self.text))
        return next(fitting, CODE if node.child_count > 1 else "word")

    @property
    def kind(self) -> str:
        if self.type in (CODE, "word"):
            return self._node.type.replace("_", " ").lower()
        return "name" if self.type == "name" else "literal"

    @cached_property
    def parts(self) -> list[Part]:
        """Of a node of the type CODE."""
        tree, parts, done, indentation = self._tree, [], self.start, self._indentation
        for child, role in self._children():
            start, end = _trimmed(tree.code, child) if child else (self.end, self.end)
            between = _CONTINUATION.sub(" ", tree.code[done:start])
            gap = " " * bool(between)
            if between.strip():  # Text that the grammar has no node for.
                parts.append(Part(done, start, "", None))
                gap = ""
            elif LINE_BREAK.search(between):
                indentation = tree.indentation(start)
                gap = DEEPER if indentation > self._indentation else SAME_LEVEL
            if child and start < end:
                is_hole = child.is_named and tree.code[start:end] != ","
                parts.append(Part(start, end, gap, Node(tree, child, role, indentation) if is_hole else None))
                done = end
        return parts

    def _children(self) -> Iterator[tuple[tree_sitter.Node | None, str]]:
        """With their roles. The last is None."""
        node, tree = self._node, self._tree
        is_call = node.child_by_field_name("arguments") is not None
        are_arguments = self.role == "arguments" and node.type.startswith("argument")
        is_block = node.type in tree.program.language.blocks or self.role == _ROOT
        count = 0
        for index, child in enumerate(node.children):
            if child.id in tree.comments or (child.is_extra and tree.code[child.start_byte] == "\\"):
                continue
            field = node.field_name_for_child(index) or ("statement" if is_block else "part")
            count += child.is_named and child.type != "comma"
            if are_arguments:
                field = f"argument {count}"
            elif is_call and field in ("name", "method"):
                field = "function"
            yield child, tree.roles.get(child.id) or _ROLES.get(field) or field.replace("_", " ")
        yield None, ""


@lru_cache(maxsize=2)
def tree_of(program: Program) -> Tree:
    return Tree(program)


def _wrapped(tree: Tree, node: tree_sitter.Node) -> tree_sitter.Node | None:
    """The child that holds all of the node's code, if there is one."""
    first = next((child for child in node.named_children if child.id not in tree.comments), None)
    return first if first and _trimmed(tree.code, first) == _trimmed(tree.code, node) else None


def _trimmed(code: str, node: tree_sitter.Node) -> tuple[int, int]:
    """Without the comments and spaces at its edges."""
    start, end = node.byte_range
    while start < end and code[end - 1].isspace():
        end -= 1
    while start < end and (code[start].isspace() or code[start] == "\ufeff"):
        start += 1
    return start, end
