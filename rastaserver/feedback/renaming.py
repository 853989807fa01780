"""Renaming one binding, or declining to where it cannot be shown to be safe."""

import unicodedata
from functools import lru_cache
from itertools import takewhile

from rastaserver.feedback.rename_obstacles import find_callers, is_exported, obstacle
from rastaserver.feedback.sibling_uses import is_name_taken_by_sibling
from rastaserver.languages.bindings import Binding, Occurrence, Scope
from rastaserver.languages.language import Language
from rastaserver.languages.program import Program
from rastaserver.languages.references import may_pass_over, references_of
from rastaserver.languages.scopes import look_up
from rastaserver.text.document import Edit

__all__ = ["is_available", "is_exported", "obstacle", "rename"]


def rename(program: Program, binding: Binding, name: str) -> list[Edit] | None:
    """Every use of the binding, and the keywords that select it if it is a parameter, in order."""
    if obstacle(program, binding) or not is_available(program, binding, name):
        return None
    keywords = [
        keyword for keyword in find_callers(program, binding).keywords if keyword.name == binding.name
    ]
    spans = [(use.start, use.end) for use in binding.occurrences] + [(k.start, k.end) for k in keywords]
    return [Edit(start, end, name) for start, end in sorted(spans)]


def is_available(program: Program, binding: Binding, name: str) -> bool:
    """Whether the binding may have this name. Its present one counts, unless that hides a built-in."""
    language, references = program.language, references_of(program)
    if not language.identifier.fullmatch(name) or not unicodedata.is_normalized("NFKC", name):
        return False
    if name in language.keywords or name in language.builtins:
        return False
    if name == binding.name:
        return True
    if binding.kind in ("function", "method") and language.hooks.fullmatch(name):
        return False
    if _may_be_in_a_header(program, binding, name):
        return False
    if references.is_mentioned(name, binding.scope) or _takes_a_keyword(program, binding, name):
        return False
    if binding.scope is program.module and is_name_taken_by_sibling(program, name):
        return False
    if binding.scope.kind == "class":
        # Subclasses and `object.name` reach a member from anywhere in the file.
        rivals = references.named(name, program.module)
        return name not in references.labels and not any(_compete(binding, rival) for rival in rivals)
    outer = look_up(name, binding.scope, binding.start, language)
    if outer and (outer.kind != "field" if language.ordered else _may_lack_a_value(binding, language)):
        return False
    return not any(_clashes(program, binding, rival) for rival in references.named(name, binding.scope))


def _may_be_in_a_header(program: Program, binding: Binding, name: str) -> bool:
    language, references = program.language, references_of(program)
    if binding.scope is program.module and name in language.library:
        return True
    return language.macros is not None and (
        bool(language.macros.fullmatch(name))
        or references.is_mentioned(name, program.module)
        or any(use.binding is None for use in references.named(name, program.module))
    )


def _takes_a_keyword(program: Program, binding: Binding, name: str) -> bool:
    """Whether a keyword that now goes elsewhere would select the parameter under its new name."""
    selects, keywords = program.language.names_argument, find_callers(program, binding).other_keywords
    return selects is not None and any(selects(keyword, name) for keyword in keywords)


def _compete(binding: Binding, rival: Occurrence) -> bool:
    """Methods have a namespace of their own."""
    return (binding.kind == "method") == rival.role.startswith("method")


def _clashes(program: Program, binding: Binding, rival: Occurrence) -> bool:
    """Whether an existing use of the new name would capture a use of the binding, or be captured by it."""
    if rival.role == "member" or not _compete(binding, rival) or binding.scope not in rival.scope.chain():
        return False
    inner = rival.binding
    if inner is None or inner.scope is binding.scope or binding.scope not in inner.scope.chain():
        return True
    # A later local may not hide another, or would become it; and a pattern's extent is only estimated.
    if program.language.ordered and (inner.start > binding.start or "pattern" in (inner.kind, binding.kind)):
        return True
    return inner.scope in _scopes_using(binding) or may_pass_over(inner, rival, program.language)


@lru_cache(maxsize=8)
def _may_lack_a_value(binding: Binding, language: Language) -> bool:
    """A read of it could then find an outer variable of its new name."""
    return any(may_pass_over(binding, use, language) for use in binding.occurrences)


@lru_cache(maxsize=8)
def _scopes_using(binding: Binding) -> frozenset[Scope]:
    """The scopes that a look-up passes on its way from a use of the binding to its own scope."""
    return frozenset(
        scope
        for start in {use.scope for use in binding.occurrences}
        for scope in takewhile(lambda scope: scope is not binding.scope, start.chain())
    )
