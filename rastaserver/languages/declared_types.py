"""Giving bindings their declared types and modifiers."""

from collections.abc import Iterable, Mapping

import tree_sitter

from rastaserver.languages.bindings import Occurrence
from rastaserver.languages.language import Language
from rastaserver.languages.syntax import Syntax


def attach_types(
    text: str,
    syntax: Syntax,
    occurrences: list[Occurrence],
    language: Language,
    modified: Mapping[str, Iterable[tree_sitter.Node]],
) -> None:
    if not language.declares:
        return
    bound = {each.start: each.binding for each in occurrences if each.binding}
    declared = {start: binding for start, binding in bound.items() if binding.start == start}
    for match in syntax.matches:
        if "type" not in match:
            continue
        name = (match.get("declare") or match.get("field") or match.get("method") or match["parameter"])[0]
        if binding := declared.get(name.start_byte):
            parts = match["type"] + match.get("dimensions", [])
            binding.type = "".join("".join(text[n.start_byte : n.end_byte].split()) for n in parts)
            binding.modifiers = frozenset(
                child.type for node in match.get("modifiers", ()) for child in node.children
            )
    for modifier, names in modified.items():
        for name in names:
            if binding := declared.get(name.start_byte):
                binding.modifiers |= {modifier}
    if language.type_of:
        for name in syntax.captures.get("read", ()):
            if binding := declared.get(name.start_byte):
                binding.type = language.type_of(name, text, lambda at: bound[at].type if at in bound else "")
