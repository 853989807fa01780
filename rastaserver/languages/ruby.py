"""Ruby."""

import re

import tree_sitter
import tree_sitter_ruby

from rastaserver.languages.language import C_LIKE_CONFUSABLE, QUOTED, Language

_KEYWORDS = """alias and begin break case class def do else elsif end ensure false for if in module next nil
not or redo rescue retry return self super then true undef unless until when while yield"""
_BUILTINS = (
    "binding exit fail format gets it lambda loop open p print printf proc puts raise rand require sleep"
)

RUBY = Language(
    name="ruby",
    extensions=(".rb",),
    load_grammar=lambda: tree_sitter.Language(tree_sitter_ruby.language()),
    comment="#",
    keywords=frozenset(_KEYWORDS.split()),
    # A capital makes a constant. An underscore may be repeated among parameters, and numbers a block's own.
    identifier=re.compile(r"[a-z]\w*"),
    builtins=frozenset(_BUILTINS.split()),
    hooks=re.compile(r"initialize|test_.*"),
    blocks=frozenset({"body_statement", "then", "else", "do", "begin", "ensure"}),
    strings=frozenset({"string_content", "heredoc_content", "uninterpreted"}),
    line_starters=frozenset({"end", "elsif", "else", "when", "in_clause"}),
    text_pattern=re.compile(rf"#.*|{QUOTED}"),
    declaration_prefix=re.compile(r"\b(?:def|class|module|for) +$|\bdef \w+\((?:.*, *)?$"),
    member_operators=(".", "::"),
    ordered=True,
    assigns_outwards=True,
    confusable=(*(group for group in C_LIKE_CONFUSABLE if "continue" not in group), ("break", "next")),
)
