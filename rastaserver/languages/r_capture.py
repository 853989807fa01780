"""Whether an R function may see the expression of an argument, and so the names in it."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import tree_sitter

_BY_VALUE_OPERATORS = frozenset({"%%", "%/%", "%in%", "%*%", "%o%", "%||%", "%>%", "%<>%", "%T>%"})
_APPLYING = re.compile(rb"[lsvt]?apply|(i?map|walk)(_\w+)?")


class Argument(NamedTuple):
    callee: tree_sitter.Node
    """The function's name, without its package, or else the expression that gives the function."""
    is_first: bool
    is_named: bool


def list_enclosing_arguments(node: tree_sitter.Node, scope_start: int) -> Iterator[Argument]:
    """The arguments that contain `node`, innermost first, of the calls from `scope_start` onwards."""
    while (parent := node.parent) and parent.start_byte >= scope_start:
        field = parent.child_by_field_name
        if parent.type == "arguments" and parent.parent and parent.parent.type == "call":
            call = parent.parent
            is_named = node.child_by_field_name("name") is not None
            is_first = node == field("argument") and not is_named and not _is_piped_into(call)
            if call.start_byte >= scope_start:
                yield Argument(_get_callee(call), is_first, is_named)
                yield from (Argument(each, False, is_named) for each in _list_applied_functions(call, node))
        elif parent.type == "binary_operator" and (operator := field("operator")):
            if operator.type == "|>" and node == field("lhs") and (piped := field("rhs")):
                yield Argument(_get_callee(piped), True, False)
            elif operator.type == "special" and (operator.text or b"").decode() not in _BY_VALUE_OPERATORS:
                yield Argument(operator, node == field("lhs"), False)
        node = parent


def is_passed_by_value(function: str, argument: Argument) -> bool:
    """For a `function` that the document does not define. False if it is not known."""
    kinds = {"all": True, "first": argument.is_first, "named": argument.is_named}
    return any(applies and (kind, function) in _load_evaluation() for kind, applies in kinds.items())


@cache
def _load_evaluation() -> frozenset[tuple[str, str]]:
    """Which arguments each function uses by value, from `scripts/library_names/list_r_evaluation.R`."""
    lines = files("rastaserver.languages").joinpath("r_evaluation.txt").read_text("utf-8").splitlines()
    return frozenset((kind, function) for kind, *functions in map(str.split, lines) for function in functions)


def _get_callee(call: tree_sitter.Node) -> tree_sitter.Node:
    function = call.child_by_field_name("function") or call
    return (function.type == "namespace_operator" and function.child_by_field_name("rhs")) or function


def _list_applied_functions(call: tree_sitter.Node, argument: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    """`lapply(X, FUN, ...)` and its like pass the arguments after `FUN` on to it."""
    if _APPLYING.fullmatch(_get_callee(call).text or b"") and argument.parent:
        for earlier in argument.parent.children_by_field_name("argument")[not _is_piped_into(call) :]:
            value = earlier.child_by_field_name("value")
            if value and value.type == "identifier" and value.end_byte <= argument.start_byte:
                yield value


def _is_piped_into(call: tree_sitter.Node) -> bool:
    operator = call.parent and call.parent.child_by_field_name("operator")
    return bool(operator and operator.text in (b"|>", b"%>%") and operator.start_byte < call.start_byte)
