"""From a sequence back to code."""

import re
from collections.abc import Iterator

from model_export.errors import UserError
from rastaserver.languages import LANGUAGES
from rastaserver.languages.limits import MAX_NESTING
from rastaserver.languages.trees.nodes import CODE, DEEPER, SAME_LEVEL
from rastaserver.languages.trees.writing import ESCAPES, HOLE, PATH_END, SEPARATOR

_HEADING = re.compile(r"\[language\]\(name\)\{(\w{1,40})\}")
_NODE = re.compile(
    rf"{SEPARATOR}\[[^\[\]]*+\]\((?P<type>[\w ]*+)\)\{{(?P<value>(?:[^\\}}]++|\\.)*+)\}}(?P<end>{PATH_END})?"
)
_ITEM = re.compile(rf"\\.|{HOLE}|[^\\{HOLE}]+")
_UNESCAPED = {escape: text for text, escape in ESCAPES.items()} | {rf"\{HOLE}": HOLE}
_INDENT = "    "


def code_of(sequence: str) -> tuple[str, str]:
    """The language's name, and code whose tree is the sequence's."""
    heading = _HEADING.match(sequence)
    if heading is None:
        raise UserError("it does not start by naming its language, as in `[language](name){r}`")
    if heading[1] not in LANGUAGES:
        raise UserError(f"its language, {heading[1]}, is not one of {', '.join(LANGUAGES)}")
    written, at = [], heading.end()
    # For each open node: what is left of its value, whether that is a template, and its indentation.
    stack: list[tuple[Iterator[str], bool, int]] = [(iter([HOLE]), True, 0)]
    levels = [0]
    while stack:
        items, is_template, level = stack[-1]
        item = next(items, None)
        if item is None:
            stack.pop()
            levels.pop()
        elif is_template and item == HOLE:
            node = _node_at(sequence, at, len(stack))
            stack.append((iter(_ITEM.findall(node["value"])), node["type"] == CODE, levels[-1]))
            levels.append(levels[-1])
            at = node.end()
        elif is_template and item in (SAME_LEVEL, DEEPER):
            levels[-1] = level + (item == DEEPER)
            written.append("\n" + _INDENT * levels[-1])
        elif item[0] == "\\" and item not in _UNESCAPED:
            raise UserError(f"the node that ends at character {at:,} has the unknown escape {item!r}")
        else:
            written.append(_UNESCAPED.get(item, item))
    if at < len(sequence):
        raise UserError(f"it goes on at character {at + 1:,}, where no hole is left for another node")
    return heading[1], "".join(written) + "\n"


def _node_at(sequence: str, at: int, depth: int) -> re.Match[str]:
    if at == len(sequence):
        raise UserError("it ends while a hole still waits for its node")
    node = _NODE.match(sequence, at)
    if node is None:
        raise UserError(f"character {at + 1:,} does not start a node: `{SEPARATOR}[role](type){{value}}`")
    if depth > MAX_NESTING + 2:
        raise UserError(f"it is nested more than {MAX_NESTING:,} levels deep")
    has_holes = node["type"] == CODE and HOLE in _ITEM.findall(node["value"])
    if has_holes == bool(node["end"]):
        raise UserError(
            f"{PATH_END} must follow each leaf and nothing else, but see character {node.end():,}"
        )
    return node
