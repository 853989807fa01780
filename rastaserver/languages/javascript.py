"""JavaScript."""

import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_javascript

from rastaserver.languages.language import C_LIKE_CONFUSABLE, Language
from rastaserver.languages.rewrites import Rewrite

_KEYWORDS = """async await break case catch class const continue debugger default delete do else enum export
extends false finally for function if implements import in instanceof interface let new null of package
private protected public return static super switch this throw true try typeof var void while with yield"""
# The language's and Node's, then those of a browser's window that a top-level variable would collide with.
_BUILTINS = """arguments eval undefined NaN Infinity globalThis Array Boolean Date Error JSON Map Math
Number Object Promise RegExp Set String Symbol isNaN parseFloat parseInt console exports module process
require alert close closed document event frames history length location name open origin parent prompt
screen self status top window"""
_PATTERNS = frozenset({"array_pattern", "object_pattern", "rest_pattern", "parenthesized_expression"})
_INNER = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_REWRITES = (
    Rewrite(r"import\s+(?P<old>defer|source)\s+(?:\*|\w+\s+from\b)"),
    # The attributes of a re-export as an object in a statement of its own.
    Rewrite(r"""export\s[^;'"]{0,2000}['"][^'"\r\n]*['"] +(?P<old>with)\s*\{""", lambda _: ";0, "),
    Rewrite(r"(?P<old>accessor) +#?\w+ *[=;]"),
)


def _targets(target: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    pending = [target]
    while pending:
        node = pending.pop()
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            yield node
        elif node.type in _PATTERNS:
            pending += node.named_children
        elif node.type in _INNER:
            pending += node.children_by_field_name(_INNER[node.type])


JAVASCRIPT = Language(
    name="javascript",
    extensions=(".js", ".mjs", ".cjs"),
    load_grammar=lambda: tree_sitter.Language(tree_sitter_javascript.language()),
    comment="//",
    keywords=frozenset(_KEYWORDS.split()),
    identifier=re.compile(r"(?!\d)[\w$]+"),
    builtins=frozenset(_BUILTINS.split()),
    # p5.js and browsers call these by name.
    hooks=re.compile(r"setup|draw|preload|on[a-z]+|(key|mouse|touch|window)[A-Z]\w+ed"),
    targets=_targets,
    blocks=frozenset({"statement_block", "class_body", "switch_body"}),
    strings=frozenset({"string", "string_fragment", "regex", "jsx_text"}),
    string_reach="top level",
    functions_know_names=True,
    companion_extensions=(".html", ".htm"),
    declares=True,
    rewrites=_REWRITES,
    fits=lambda _offered, _expected: True,
    confusable=C_LIKE_CONFUSABLE,
)
