"""The largest code that is analysed. Each limit is checked before any costly work."""

import tree_sitter

from model_export.errors import UserError
from rastaserver.text.document import Document

MAX_CHARACTERS = 2_000_000
MAX_LINE_LENGTH = 1_000_000
MAX_NESTING = 1_000
_OPENERS = frozenset("([{")


def refuse_long_text(document: Document) -> None:
    if len(document.text) > MAX_CHARACTERS:
        raise UserError(f"the file is too large: the limit is {MAX_CHARACTERS:,} characters")
    if len(document.text) > MAX_LINE_LENGTH and max(map(len, document.code.splitlines())) > MAX_LINE_LENGTH:
        raise UserError(f"a line is too long: the limit is {MAX_LINE_LENGTH:,} characters")


def refuse_deep_tree(tree: tree_sitter.Tree) -> None:
    """A query's cost for each node grows with its depth, and with the brackets left open around it."""
    nodes = [tree.root_node]
    for room in range(MAX_NESTING, -1, -1):
        nodes = [node for node in nodes if node.descendant_count > room]
        if not nodes:
            return
        if any(
            node.is_error and sum(each.type in _OPENERS for each in node.children) > room for node in nodes
        ):
            break
        nodes = [child for node in nodes for child in node.named_children]
    raise UserError(f"the code is nested more than {MAX_NESTING:,} levels deep")
