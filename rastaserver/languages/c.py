"""C."""

import re
from collections.abc import Callable, Iterator
from importlib.resources import files

import tree_sitter
import tree_sitter_c

from rastaserver.languages.language import C_LIKE_CONFUSABLE, Language

_KEYWORDS = """alignas alignof asm auto bool break case char const constexpr continue default do double else
enum extern false float for goto if inline int long nullptr register restrict return short signed sizeof
static static_assert struct switch thread_local true typedef typeof union unsigned void volatile while"""
# Macros and functions of the usual headers, with names that someone might choose.
_BUILTINS = """EOF I NULL abs and assert ceil clock complex div errno exit exp floor free gamma getline
index j0 j1 linux log malloc not or pow printf puts rand random read remove rename round scanf select signal
sin sqrt stderr stdin stdout system time unix write xor y0 y1"""
# What the headers of ISO C and the commonest of POSIX declare, with the GNU C library.
_LIBRARY = files("rastaserver.languages").joinpath("c_library.txt").read_text("utf-8")
_SHAPES = {"pointer_declarator": "*", "array_declarator": "[]", "function_declarator": "()"}


def _targets(declarator: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    """A prototype declares no variable: its name is a use of the function that is defined elsewhere."""
    node: tree_sitter.Node | None = declarator
    while node and node.type != "identifier":
        outer = node
        node = node.child_by_field_name("declarator") or next(iter(node.named_children), None)
        if node and (outer.type, node.type) == ("function_declarator", "identifier"):
            return
    if node:
        yield node


def _type_of(name: tree_sitter.Node, text: str, _type_at: Callable[[int], str]) -> str:
    shape, node = "", name.parent
    while node and node.type.endswith("declarator"):
        shape, node = shape + _SHAPES.get(node.type, ""), node.parent
    base = node.child_by_field_name("type") if node else None
    # A macro can make a prototype look like a variable with no semicolon, as in `int f ARGS((void));`.
    if not node or not base or node.has_error:
        return ""
    # What a pointer to a constant points at cannot be assigned.
    words = [each for each in node.children if shape and each.type == "type_qualifier"] + [base]
    return " ".join(word for each in words for word in text[each.start_byte : each.end_byte].split()) + shape


def _fits(offered: str, expected: str) -> bool:
    """Function pointers are left out, since their parameters are not compared."""
    return offered == expected != "" and "()" not in expected


C = Language(
    name="c",
    extensions=(".c",),
    load_grammar=lambda: tree_sitter.Language(tree_sitter_c.language()),
    comment="//",
    keywords=frozenset(_KEYWORDS.split()),
    identifier=re.compile(r"(?!_[_A-Z])[A-Za-z_]\w*", re.ASCII),
    builtins=frozenset(_BUILTINS.split()),
    library=frozenset(_LIBRARY.split()),
    macros=re.compile(
        r"[A-Z][A-Z_]\w*|[A-Z]\d{2,}|(s[ai]|sigev)_\w+|st_[acm]time|sched_priority|bit(and|or)|compl"
    ),
    hooks=re.compile(r"main|setup|loop|yy\w+"),
    targets=_targets,
    type_of=_type_of,
    blocks=frozenset({"compound_statement", "field_declaration_list"}),
    strings=frozenset({"string_literal", "char_literal", "preproc_arg"}),
    line_starters=frozenset({"#define", "#if", "#ifdef", "#ifndef", "#elif", "#else", "#endif"}),
    links_declarations=True,
    companion_extensions=(".h",),
    member_operators=(".", "->"),
    declares=True,
    ordered=True,
    fits=_fits,
    confusable=C_LIKE_CONFUSABLE,
)
