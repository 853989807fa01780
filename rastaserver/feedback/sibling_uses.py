"""Whether a sibling file may use a binding, so that a rename in one file would be incomplete."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rastaserver.languages.appearances import Appearance, Kind, find_appearances
from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program
from rastaserver.languages.references import references_of
from rastaserver.siblings import MAX_SIBLINGS, Sibling, find_siblings, split_words


class _Query(NamedTuple):
    """A test of a sibling's program, as a value that can be a cache key."""

    is_use: Callable[[Program, _Query], bool]
    name: str
    is_top_level: bool = True
    is_linked: bool = False
    """The sibling names the binding's file or class, directly or through other siblings."""


def describe_sibling_use(program: Program, binding: Binding) -> str | None:
    """For a binding that other files can reach: the end of a sentence that starts with its name."""
    siblings = find_siblings(program.document)
    if siblings is None:
        return f"may be used by other files, and there are more than {MAX_SIBLINGS:,} nearby to check"
    function = references_of(program).definitions.get(binding.scope.start)
    if binding.kind == "parameter" and function:
        # A constructor is called without its own name, so every sibling may call a method.
        required = function.name if function.scope is program.module else ""
        query = _Query(_may_pass_by_name, binding.name)
    else:
        required, query = binding.name, _Query(_may_use, binding.name, binding.scope is program.module)
    sibling = _find_user(program, siblings, required, query)
    return f"may also be used in {sibling.path.name}, which would not be changed" if sibling else None


def is_name_taken_by_sibling(program: Program, name: str) -> bool:
    """Whether a new top-level `name` would hide or overwrite something in a file that loads this one."""
    return bool(
        _find_user(program, find_siblings(program.document) or [], name, _Query(_has_top_level, name))
    )


def _find_user(program: Program, siblings: list[Sibling], required: str, query: _Query) -> Sibling | None:
    """The first sibling that spells `required`, can reach the program, and answers `query` with true."""
    origin, words = program.document.origin, split_words(required)
    candidates = [sibling for sibling in siblings if words <= sibling.words]
    if origin is None or not candidates:
        return None
    path = origin.path.absolute()
    linked = _find_linked({_get_module_name(path), *references_of(program).public_type_names}, siblings)
    for sibling in candidates:
        shares_names = program.language.shares_top_level and sibling.path.parent == path.parent
        is_linked = sibling.path in linked
        if (is_linked or shares_names) and _run_query(sibling, query._replace(is_linked=is_linked)):
            return sibling
    return None


def _find_linked(names: set[str], siblings: list[Sibling]) -> set[Path]:
    linked: set[Path] = set()
    while names:
        spellings = {split_words(name) for name in names}
        found = {each.path for each in siblings if any(map(each.words.issuperset, spellings))} - linked
        linked |= found
        names = set(map(_get_module_name, found))
    return linked


def _get_module_name(path: Path) -> str:
    return path.parent.name if path.stem == "__init__" else path.stem


@lru_cache(maxsize=20 * MAX_SIBLINGS)
def _run_query(sibling: Sibling, query: _Query) -> bool:
    """Cached, since checking a directory asks each of its files about the same few names."""
    programs = sibling.analyse()
    return programs is None or any(query.is_use(program, query) for program in programs)


def _may_use(other: Program, query: _Query) -> bool:
    def is_related(appearance: Appearance) -> bool:
        if (use := appearance.occurrence) is None:
            return query.is_linked and appearance.kind is not Kind.KEYWORD
        if (own := use.binding) is None:
            return query.is_linked or query.is_top_level
        if own.scope is not other.module or own.kind == "import":
            return query.is_linked and own.kind == "import"
        if other.language.shares_top_level and (query.is_linked or other.language.links_declarations):
            return True
        # `x = x + 1` reads the value that the other file gave it.
        is_read_first = use.reads and all(write.effective > use.start for write in own.writes)
        return is_read_first and use.scope is other.module

    return any(map(is_related, find_appearances(other, query.name)))


def _may_pass_by_name(other: Program, query: _Query) -> bool:
    selects, references = other.language.names_argument, references_of(other)
    if selects and any(selects(keyword, query.name) for keyword in references.keywords):
        return True
    kinds = {appearance.kind for appearance in find_appearances(other, query.name)}
    return query.name in references.strings or bool(kinds & {Kind.STRING, Kind.FOREIGN})


def _has_top_level(other: Program, query: _Query) -> bool:
    references = references_of(other)
    if not query.is_linked or not (other.language.shares_top_level or references.last_wildcard >= 0):
        return False
    uses = references.named(query.name, other.module)
    return any(use.binding is None or use.binding.scope is other.module for use in uses)
