"""PHP. A variable's name is what follows its `$`."""

import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_php

from rastaserver.languages.language import C_LIKE_CONFUSABLE, Language

_KEYWORDS = """abstract and array as break case catch class clone const continue default do echo else elseif
empty extends false final finally fn for foreach function global if implements include instanceof interface
isset match namespace new null or print private protected public require return static switch throw true try
unset use while yield"""


def _targets(target: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    """Without the keys of `["key" => $value]`, which are read."""
    pending = [target]
    while pending:
        node = pending.pop()
        if node.type == "variable_name":
            yield from node.named_children
        elif node.type in ("by_ref", "pair"):
            pending += node.named_children
        elif node.type == "list_literal":
            parts = zip(node.children, node.children[1:], strict=False)
            pending += [part for part, following in parts if following.type != "=>"]


PHP = Language(
    name="php",
    extensions=(".php",),
    load_grammar=lambda: tree_sitter.Language(tree_sitter_php.language_php()),
    comment="//",
    keywords=frozenset(_KEYWORDS.split()),
    # Not the variables that the interpreter sets.
    identifier=re.compile(r"(?!_[A-Z]|(this|argc|argv|GLOBALS|http_response_header)\Z)[^\W\d]\w*"),
    builtins=frozenset(),
    hooks=re.compile(r"__.*"),
    targets=_targets,
    blocks=frozenset({"compound_statement", "colon_block", "declaration_list", "switch_block"}),
    strings=frozenset({"string", "string_content", "nowdoc", "text"}),
    member_operators=("->", "::"),
    assigns_outwards=True,
    confusable=C_LIKE_CONFUSABLE,
)
