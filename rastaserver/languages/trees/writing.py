"""Writing a tree as a sequence: whole and exactly, or a window of it for the model."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rastaserver.languages.program import Program
from rastaserver.languages.tokens import shortened
from rastaserver.languages.trees.nodes import CODE, Node, Part, tree_of
from rastaserver.languages.windows import Piece
from rastaserver.text.document import Span

SEPARATOR, PATH_END, HOLE = "<LSEP>", "<LEND>", "_"
ESCAPES = {"\\": r"\\", "}": r"\}", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
_IN_A_LEAF = str.maketrans(ESCAPES)
_IN_A_TEMPLATE = str.maketrans(ESCAPES | {HOLE: rf"\{HOLE}"})


class Entry(NamedTuple):
    """A node, and those of its parts that are shown."""

    node: Node
    parts: list[Part]

    @property
    def role(self) -> str:
        return f"[{self.node.role}; {self.node.kind}]"

    @property
    def type(self) -> str:
        return f"({self.node.type}){{"

    @property
    def closing(self) -> str:
        return "}" if any(part.child for part in self.parts) else "}" + PATH_END


def sequences_of(program: Program) -> Iterator[str]:
    """One for each cell."""
    tree = tree_of(program)
    for root in tree.roots:
        written = [_heading(program)]
        for entry in entries_in([root], [Span(root.start, root.end + 1)]):
            template = (
                part.gap
                + (HOLE if part.child else tree.code[part.start : part.end].translate(_IN_A_TEMPLATE))
                for part in entry.parts
            )
            value = "".join(template) if entry.node.type == CODE else entry.node.text.translate(_IN_A_LEAF)
            written += [SEPARATOR, entry.role, entry.type, value, entry.closing]
        yield "".join(written)


def render_tree(program: Program, runs: Iterable[range]) -> tuple[Piece, ...]:
    """The nodes that hold any of these tokens, with short strings."""
    return tuple(piece for _, pieces in rendered_entries(program, runs) for piece in pieces)


def rendered_entries(program: Program, runs: Iterable[range]) -> Iterator[tuple[Node | None, list[Piece]]]:
    """A node's pieces are its role, its type, those of its value, and its closing."""
    tokens, tree = program.tokens, tree_of(program)
    spans = sorted(Span(tokens[run.start].start, tokens[run[-1]].end) for run in runs if run)
    yield None, [Piece(_heading(program) + SEPARATOR, None)]
    for entry in entries_in(tree.roots, spans):
        node, pieces, between = entry.node, [Piece(entry.role, None), Piece(entry.type, None)], ""
        for part in entry.parts if node.type == CODE else [Part(node.start, node.end, "", None)]:
            index = program.token_index(part.start)
            token = tokens[index]
            if not part.child and token.word and (token.start, token.end) == (part.start, part.end):
                gap = " " * (part.gap == " ")
                between += part.gap.strip()
                pieces += [Piece(between, None)] * bool(between) + [Piece(gap + token.text, index)]
                between = ""
            else:
                text = (
                    HOLE if part.child else shortened(tree.code[part.start : part.end]).translate(_IN_A_LEAF)
                )
                between += part.gap + text
        yield node, [*pieces, *[Piece(between, None)] * bool(between), Piece(entry.closing + SEPARATOR, None)]


def entries_in(roots: list[Node], spans: list[Span]) -> Iterator[Entry]:
    """In pre-order. The spans are in order too."""
    pending = [root for root in reversed(roots) if any(s <= root.end and root.start < e for s, e in spans)]
    while pending:
        node = pending.pop()
        parts = _overlapping(node.parts, spans) if node.type == CODE else []
        yield Entry(node, parts)
        pending += [part.child for part in reversed(parts) if part.child]


def _overlapping(parts: list[Part], spans: list[Span]) -> list[Part]:
    chosen, index = [], 0
    for start, end in spans:
        index = bisect_right(parts, start, index, key=lambda part: part.end)
        while index < len(parts) and parts[index].start < end:
            chosen.append(parts[index])
            index += 1
    return chosen


def _heading(program: Program) -> str:
    return f"[language](name){{{program.language.name}}}"
