"""Java."""

import re

import tree_sitter
import tree_sitter_java

from rastaserver.languages.language import C_LIKE_CONFUSABLE, Language
from rastaserver.languages.rewrites import Rewrite, build_bracket_pattern

_KEYWORDS = """abstract assert boolean break byte case catch char class const continue default do double else
enum extends false final finally float for goto if implements import instanceof int interface long native new
null package private protected public return short static strictfp super switch synchronized this throw throws
transient true try void volatile while _"""
_BUILTINS = """var yield record sealed permits java javax Boolean Byte Character Class Double Enum Error
Exception Float Integer Long Math Number Object Record Runnable Runtime Short String StringBuilder
System Thread Void"""
# The launcher's and serialisation's, then those of Object, of enums and of the interfaces that
# java.rename.scm takes to have no other members.
_HOOKS = """main readObject readObjectNoData readResolve writeObject writeReplace
clone equals finalize getClass hashCode notify notifyAll toString wait
compareTo describeConstable getDeclaringClass name ordinal valueOf values
actionPerformed call close compare reversed run thenComparing.*"""

_TYPE = r"[\w.]++(?:<[\w.,?<> ]*>)?"
_RECORD_PATTERN = rf"{_TYPE}\s*{build_bracket_pattern('(', ')')}"
_UNNAMED_PATTERN = rf"(?:{_RECORD_PATTERN}|{_TYPE}\s+_\b)"
_REWRITES = (
    Rewrite(r"import\s+(?P<old>module)\s+\w"),
    # A constructor invocation after other statements as a method call, which java.scm knows by its `$`.
    Rewrite(r"[;}](?:\s|//.*|/\*.*?\*/|\w+\.){0,400}+(?P<old>super|this)\s*\(", lambda name: f"${name[1:]}"),
    # A record pattern without qualified names and `final`.
    Rewrite(
        rf"\b(?:case|instanceof)\s+(?P<old>{_RECORD_PATTERN})",
        lambda pattern: re.sub(r"\bfinal\b", "     ", pattern).replace(".", "_"),
    ),
    Rewrite(r"case\s+(?P<old>final)\s"),
    # Only the first of several patterns, which cannot declare variables.
    Rewrite(rf"case\s+{_UNNAMED_PATTERN}(?P<old>(?:\s*,\s*{_UNNAMED_PATTERN})+)(?=\s*(?:->|:|when))"),
)


def _fits(offered: str, expected: str) -> bool:
    """An int for a long is the one mix allowed: for a double it would turn a division into an integer one."""
    if expected in ("", "var"):
        return False
    return offered == expected or (offered, expected) == ("int", "long")


JAVA = Language(
    name="java",
    extensions=(".java",),
    load_grammar=lambda: tree_sitter.Language(tree_sitter_java.language()),
    comment="//",
    keywords=frozenset(_KEYWORDS.split()),
    identifier=re.compile(r"(?!\d)[\w$]+"),
    builtins=frozenset(_BUILTINS.split()),
    hooks=re.compile("|".join(_HOOKS.split())),
    blocks=frozenset(
        {"block", "constructor_body", "switch_block", "switch_block_statement_group"}
        | {"class_body", "interface_body", "enum_body", "enum_body_declarations"}
    ),
    strings=frozenset({"string_literal", "character_literal"}),
    declares=True,
    ordered=True,
    tracks_assignment=True,
    fits=_fits,
    find_open_modules=lambda code: ["java.lang", *re.findall(r"import +([\w.]+)\.\*", code)],
    rewrites=_REWRITES,
    confusable=C_LIKE_CONFUSABLE,
)
