"""Go."""

import re
from collections.abc import Callable

import tree_sitter
import tree_sitter_go

from rastaserver.languages.language import C_LIKE_CONFUSABLE, Language
from rastaserver.languages.rewrites import Rewrite, build_bracket_pattern

_KEYWORDS = """break case chan const continue default defer else fallthrough for func go goto if import
interface map package range return select struct switch type var"""
_BUILTINS = """any append bool byte cap clear close comparable complex complex64 complex128 copy delete
error false float32 float64 imag int int8 int16 int32 int64 iota len make max min new nil panic print
println real recover rune string true uint uint8 uint16 uint32 uint64 uintptr"""
_LITERALS = {"int_literal": "int", "float_literal": "float64", "rune_literal": "rune"}
_LITERALS |= {"true": "bool", "false": "bool", "interpreted_string_literal": "string"}
_RESULTS = {"len": "int", **{name: name for name in ("int", "int64", "float64", "string", "byte", "rune")}}
_SEQUENCE = re.compile(r"\[\w*\](.+)")
_DEEPEST_VALUE = 12
_REWRITES = (
    # `new` as an ordinary function, unless its argument can only be a type.
    Rewrite(r"\b(?P<old>new)\((?!\s*(?:\[|<-|(?:map|struct|chan|func|interface)\b))", str.upper),
    # A method without its type parameters.
    Rewrite(rf"func\s*\([^()]*\)\s*\w+(?P<old>{build_bracket_pattern('[', ']')})\("),
)


def _type_of(name: tree_sitter.Node, text: str, type_at: Callable[[int], str]) -> str:
    """The declared type, or what a simple value shows for certain. Otherwise empty."""

    def written(node: tree_sitter.Node | None) -> str:
        return "".join(text[node.start_byte : node.end_byte].split()) if node else ""

    def of(value: tree_sitter.Node | None, room: int = _DEEPEST_VALUE) -> str:
        if value is None or not room:
            return ""
        field = value.child_by_field_name
        match value.type:
            case "identifier":
                return type_at(value.start_byte)
            case "composite_literal":
                return written(field("type"))
            case "call_expression" if written(field("function")) == "make" and (
                arguments := field("arguments")
            ):
                return written(next(iter(arguments.named_children), None))
            case "call_expression":
                return _RESULTS.get(written(field("function")), "")
            case "index_expression":
                return element[1] if (element := _SEQUENCE.fullmatch(of(field("operand"), room - 1))) else ""
            case "binary_expression" if written(field("operator")) in ("+", "-", "*", "/", "%"):
                # A literal takes the type of the other operand.
                sides = (
                    side for side in (field("left"), field("right")) if side and side.type not in _LITERALS
                )
                return of(next(sides, None), room - 1)
        return _LITERALS.get(value.type, "") if room == _DEEPEST_VALUE else ""

    names = name.parent
    statement = names.parent if names and names.type == "expression_list" else names
    if not names or not statement or statement.type in ("type_switch_statement", "const_spec"):
        return ""
    if declared := statement.child_by_field_name("type"):
        return "[]" * statement.type.startswith("variadic") + written(declared)
    index = [each for each in names.named_children if each.type == "identifier"].index(name)
    values = statement.child_by_field_name("right") or statement.child_by_field_name("value")
    if statement.type == "range_clause":
        element = _SEQUENCE.fullmatch(of(values))
        return (element[1] if index else "int") if element else ""
    given = [each for each in values.named_children if not each.is_extra] if values else []
    return of(given[index]) if index < len(given) else ""


GO = Language(
    name="go",
    extensions=(".go",),
    load_grammar=lambda: tree_sitter.Language(tree_sitter_go.language()),
    comment="//",
    keywords=frozenset(_KEYWORDS.split()),
    identifier=re.compile(r"(?!_\Z)[^\W\d]\w*"),
    builtins=frozenset(_BUILTINS.split()),
    hooks=re.compile(r"main|init|(Test|Benchmark|Example|Fuzz).*"),
    type_of=_type_of,
    blocks=frozenset({"block", "statement_list", "field_declaration_list", "var_spec_list"}),
    strings=frozenset({"interpreted_string_literal", "raw_string_literal", "rune_literal"}),
    line_starters=frozenset({"expression_case", "type_case", "default_case", "communication_case"}),
    declares=True,
    rewrites=_REWRITES,
    ordered=True,
    rejects_unused=True,
    fits=lambda offered, expected: offered == expected != "",
    confusable=C_LIKE_CONFUSABLE,
)
