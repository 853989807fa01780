"""Which names can be used at a cursor, where nothing may have been typed yet."""

from bisect import bisect_left

from rastaserver.languages.bindings import Binding, Scope
from rastaserver.languages.program import Program


def names_visible_at(program: Program, offset: int, indent: int) -> dict[str, Binding]:
    """`indent` is that of the cursor's line. Members of an enclosing class are included."""
    before = bisect_left(program.occurrences, offset, key=lambda occurrence: occurrence.start)
    scopes = list(program.occurrences[before - 1].scope.chain()) if before else [program.module]
    is_in_function = any(
        scope.kind == "function" and _reaches(program, scope, offset, indent) for scope in scopes
    )
    names = {}
    for scope in reversed(scopes):
        if not _reaches(program, scope, offset, indent):
            continue
        runs_later = is_in_function and scope.kind in ("module", "class")
        for binding in scope.bindings.values():
            if runs_later or program.occurrence_at[binding.start].effective <= offset:
                names[binding.name] = binding
    return names


def _reaches(program: Program, scope: Scope, offset: int, indent: int) -> bool:
    """Where indentation delimits blocks, one goes on into an indented line that is still empty."""
    if offset < scope.end or scope.parent is None:
        return True
    document = program.document
    if not program.language.indent or scope.kind == "comprehension":
        return False
    return indent > document.position(scope.start).column
