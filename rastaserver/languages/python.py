"""Python."""

import builtins
import keyword
import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_python

from rastaserver.languages.language import COMPARISONS, QUOTED, TRIPLE_QUOTED, Language
from rastaserver.languages.rewrites import Rewrite, build_bracket_pattern

_UNPACKING = frozenset({"expression_list", "tuple", "list", "list_splat", "parenthesized_expression"})
_REWRITES = (
    # `lazy import a` as two statements, which keeps its indentation.
    Rewrite(r"(?P<old>lazy ) *(?:import|from +[\w. ]+ import)\b", lambda _: "pass;"),
    # The default of a type parameter as a bound.
    Rewrite(
        rf"(?:def|class|type) +\w+ *(?P<old>{build_bracket_pattern('[', ']')})",
        lambda parameters: re.sub(r"(?<![=!<>])=(?!=)", ":", parameters),
    ),
    # Unpacking in a dictionary comprehension as a key.
    Rewrite(r"\{\s*(?P<old>\*\*)(?=[^{}]{1,400}?\sfor\s)", lambda _: "0:"),
    # A unary plus in a pattern as a minus.
    Rewrite(r"case (?P<old>[^\r\n]{0,400}\+\d)", lambda pattern: re.sub(r"\+(?=\d)", "-", pattern)),
)


def _targets(target: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    pending = [target]
    while pending:
        node = pending.pop()
        if node.type == "identifier":
            yield node
        elif node.type in _UNPACKING:
            pending += node.named_children


PYTHON = Language(
    name="python",
    extensions=(".py", ".pyw"),
    load_grammar=lambda: tree_sitter.Language(tree_sitter_python.language()),
    comment="#",
    keywords=frozenset(keyword.kwlist),
    # Two leading underscores are mangled in a class, or mean something to the interpreter.
    identifier=re.compile(r"(?!__)[^\W\d]\w*"),
    builtins=frozenset({*dir(builtins), "_", "self", "cls"}),
    # Those of pytest, unittest, entry points and Pygame Zero.
    hooks=re.compile(
        r"test.*|pytest_.*|(setup|teardown)(_(module|function|class|method))?|load_tests|(setUp|tearDown)Module"
        r"|main|draw|update|on_(key|mouse|music)_\w+"
    ),
    text_pattern=re.compile(rf"#.*|{TRIPLE_QUOTED}|{QUOTED}"),
    declaration_prefix=re.compile(
        r"\b(?:as|def|class) +$|\b(?:for|lambda|global|nonlocal) +(?:\w+ *, *)*$"
        r"|\bdef \w+\((?:[^()]*,)?\s*\**$"
    ),
    import_prefix=re.compile(
        r"^\s*(?:lazy +)?(?:from +(?P<module>[\w.]+) +import +\(?(?:[\w ]+, *)*"
        r"|(?:from +\.*|import +(?:[\w. ]+, *)*)(?:(?P<package>[\w.]+)\.)?)$"
    ),
    find_open_modules=re.compile(r"from +([\w.]+) +import +\*").findall,
    string_reach="everything",
    functions_know_names=True,
    shares_top_level=False,
    targets=_targets,
    has_coding_line=True,
    rewrites=_REWRITES,
    names_argument=str.__eq__,
    blocks=frozenset({"block"}),
    strings=frozenset({"string_content"}),
    line_starters=frozenset(
        {"elif_clause", "else_clause", "except_clause", "finally_clause"}
        | {"decorator", "function_definition", "class_definition"}
    ),
    indent="    ",
    confusable=(
        COMPARISONS,
        ("+", "-", "*", "/", "//", "%", "**"),
        ("=", "+=", "-=", "*="),
        ("and", "or"),
        ("True", "False"),
        ("min", "max"),
        ("break", "continue"),
    ),
)
