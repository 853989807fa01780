"""Scope resolution from a language's query captures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import tree_sitter

from rastaserver.languages.bindings import Arm, Binding, Loop, Occurrence, Scope
from rastaserver.languages.declared_types import attach_types
from rastaserver.languages.language import Language
from rastaserver.languages.syntax import Syntax

# When several captures take the same name, the first in this order is its role.
_ROLES = (
    *("member", "method", "method.call", "label", "global", "nonlocal", "field", "parameter", "import"),
    *(
        "class",
        "function",
        "pattern",
        "declare",
        "declare.escaping",
        "write.super",
        "write.escaping",
        "write",
        "update",
    ),
    *("delete", "call", "read"),
)
_KINDS = {role: role for role in ("field", "parameter", "import", "class", "function", "pattern", "method")}
_KINDS["declare"] = _KINDS["declare.escaping"] = "variable"
_ASSIGNING = frozenset({"write", "write.escaping", "write.super", "update", "delete"})
_READING = frozenset({"read", "call", "update", "member", "method.call"})
# Of regions with the same extent, the first in this order is the outermost.
_REGIONS = (
    *("outer", "signature", "arm", "branch", "uncertain", "exact"),
    *("scope.initializer", "scope.generic", "scope.class", "scope.function", "scope.comprehension"),
    *("scope.block", "loop", "target", "target.loop"),
)
# The capture whose start or end a region needs to know.
_DETAILS = {"loop": ("body", 0), "target": ("value", 1), "target.loop": ("value", 1), "arm": ("fork", 1)}


def resolve(text: str, syntax: Syntax, language: Language) -> tuple[Scope, list[Occurrence]]:
    """The module's scope, and every use of a name in order. Names from elsewhere have no binding."""
    module = Scope("module", 0, len(text), None, dynamic="dynamic.module" in syntax.captures)
    occurrences = _place_names(text, syntax, module, language)
    for occurrence in occurrences:
        if occurrence.role in ("global", "nonlocal") and occurrence.scope is not module:
            occurrence.scope.redirects[occurrence.name] = occurrence.role
    hoisted, late = syntax.starts("hoisted"), syntax.starts("late")
    for occurrence in sorted(occurrences, key=lambda occurrence: occurrence.role == "write.super"):
        is_ordered = language.ordered and occurrence.role != "field" and occurrence.start not in hoisted
        visible = occurrence.effective if occurrence.start in late else occurrence.start
        _declare(occurrence, module, language, visible * is_ordered)
    first_values: dict[Binding, int] = {}
    for write in occurrences:
        if write.binding and write.writes:
            first_values[write.binding] = min(write.effective, first_values.get(write.binding, len(text)))
    for occurrence in occurrences:
        binding = occurrence.binding = occurrence.binding or _find(occurrence, first_values, language)
        if binding is None:
            continue
        binding.occurrences.append(occurrence)
        occurrence.uncertain |= occurrence.role == "call" and binding.kind != "function"
        if occurrence.steps_loop and occurrence.loop:
            occurrence.loop.variables.append(binding)
    modified = {modifier: _nodes(modifier, syntax, language) for modifier in ("final", "conditional")}
    attach_types(text, syntax, occurrences, language, modified)
    return module, occurrences


def look_up(name: str, scope: Scope, offset: int, language: Language) -> Binding | None:
    """The binding that `name` would mean if it were written at `offset` in `scope`."""
    innermost = scope.parent if scope.kind == "generic" else scope
    for candidate in scope.chain():
        if candidate.kind == "class" and candidate is not innermost and not _is_lexical(language):
            continue
        if candidate.redirects.get(name) == "global":
            *_, module = scope.chain()
            return module.bindings.get(name)
        binding = candidate.bindings.get(name)
        if binding and offset >= binding.visible:
            return binding
        if candidate.sealed and name not in candidate.redirects:
            break
    return None


def falls_through(scope: Scope, language: Language) -> bool:
    """Whether reading a variable of this scope before it has a value reads an outer or a built-in one."""
    return language.falls_through or (scope.kind in ("class", "module") and not _is_lexical(language))


def _is_lexical(language: Language) -> bool:
    """Whether the text alone decides what a name means, also in a class and at the top level."""
    return language.declares or language.ordered


@dataclass(frozen=True, slots=True)
class _Place:
    """What holds within a region of the text."""

    end: int
    scope: Scope
    branch_end: int
    loop: Loop | None = None
    arm: Arm | None = None
    mask_start: int = -1
    exact_type: bool = False
    effective: int = 0
    steps_loop: bool = False


def _place_names(text: str, syntax: Syntax, module: Scope, language: Language) -> list[Occurrence]:
    roles = {node.start_byte: role for role in reversed(_ROLES) for node in _nodes(role, syntax, language)}
    written, temporary = (
        {node.start_byte for node in _nodes("write", syntax, language)},
        syntax.starts("temporary"),
    )
    static, initializers = syntax.starts("static"), syntax.starts("initializer")
    harmless, sealed = syntax.starts("dynamic.harmless"), syntax.starts("sealed")
    events = _regions(syntax, language)
    last = len(_REGIONS)
    events += [(node.start_byte, -node.end_byte, last, 0) for node in syntax.captures.get("read", ())]
    events += [(node.start_byte, -node.end_byte, last + 1, 0) for node in _nodes("dynamic", syntax, language)]
    occurrences = []
    stack = [_Place(len(text) + 1, module, len(text) + 1)]
    for start, negative_end, order, detail in sorted(set(events)):
        while stack[-1].end <= start:
            stack.pop()
        place, end = stack[-1], -negative_end
        if order < last:
            stack.append(_enter(place, _REGIONS[order], start, end, detail))
            if _REGIONS[order].startswith("scope."):
                stack[-1].scope.static = start in static
                stack[-1].scope.initializer = start in initializers
                stack[-1].scope.sealed = start in sealed
        elif order > last:
            for scope in () if start in harmless else place.scope.chain():
                scope.dynamic = True
        elif (role := roles[start]) != "label" and start < end:
            writes = (role in _ASSIGNING or role in _KINDS) and (
                not role.startswith("declare") or start in written
            )
            occurrences.append(
                Occurrence(
                    *(start, end, text[start:end].strip("`"), role, place.scope, place.loop),
                    reads=role in _READING,
                    writes=writes and role != "delete",
                    effective=max(end, place.effective) if writes else end,
                    branch_end=place.branch_end,
                    uncertain=place.mask_start >= 0 and role != "parameter",
                    steps_loop=writes and place.steps_loop,
                    arm=place.arm,
                    mask_start=place.mask_start,
                    temporary=start in temporary,
                    exact_type=place.exact_type,
                )
            )
    return occurrences


def _nodes(capture: str, syntax: Syntax, language: Language) -> Iterator[tree_sitter.Node]:
    yield from syntax.captures.get(capture, ())
    for target in syntax.captures.get(f"{capture}.targets", ()):
        yield from language.targets(target)
    if f"{capture}.when" in syntax.captures:
        yield from syntax.captures.get(f"{capture}.if", ())


def _regions(syntax: Syntax, language: Language) -> list[tuple[int, int, int, int]]:
    """Start, negated end, index in _REGIONS, and the offset that _DETAILS asks for."""
    regions = [
        (node.start_byte, -node.end_byte, order, 0)
        for order, name in enumerate(_REGIONS)
        if name not in _DETAILS
        for node in _nodes(name, syntax, language)
    ]
    for match in syntax.matches:
        for name in match.keys() & _DETAILS.keys():
            capture, side = _DETAILS[name]
            order, detail = _REGIONS.index(name), match[capture][0].byte_range[side]
            regions += [(node.start_byte, -node.end_byte, order, detail) for node in match[name]]
    return regions


def _enter(place: _Place, region: str, start: int, end: int, detail: int) -> _Place:
    match region:
        case "outer" | "signature":
            outer = place.scope.parent or place.scope
            if region == "outer" and outer.kind == "generic" and outer.start == place.scope.start:
                outer = outer.parent or outer
            return replace(place, end=end, scope=outer)
        case "arm":
            return replace(place, end=end, arm=Arm(end, detail, place.arm))
        case "branch":
            return replace(place, end=end, branch_end=end)
        case "uncertain":
            return replace(place, end=end, mask_start=start)
        case "exact":
            return replace(place, end=end, exact_type=True)
        case "loop":
            return replace(place, end=end, loop=Loop(start, end, detail, place.loop))
        case "target" | "target.loop":
            return replace(place, end=end, effective=detail, steps_loop=region == "target.loop")
    scope = Scope(region.removeprefix("scope.").replace("initializer", "block"), start, end, place.scope)
    if scope.kind in ("function", "class"):
        return _Place(end, scope, end, mask_start=place.mask_start, exact_type=place.exact_type)
    return replace(place, end=end, scope=scope)


def _declare(occurrence: Occurrence, module: Scope, language: Language, visible: int) -> None:
    role, name, scope = occurrence.role, occurrence.name, occurrence.scope
    if role not in _KINDS and (role not in _ASSIGNING or language.declares):
        return
    if role == "method":
        name += "()"
    elif role.endswith(".escaping"):
        scope = scope.owner
    elif role in _ASSIGNING and language.assigns_outwards:
        outer = look_up(name, scope, occurrence.start, language)
        scope = outer.scope if outer else scope
    elif role == "write.super":
        outer = look_up(name, scope.parent or module, occurrence.start, language)
        scope = outer.scope if outer else module
    if scope.redirects.get(name) == "nonlocal":
        return
    if name in scope.redirects:
        scope = module
    if name not in scope.bindings:
        kind = _KINDS.get(role, "variable")
        scope.bindings[name] = Binding(occurrence.name, kind, scope, occurrence.start, visible)
    occurrence.binding = scope.bindings[name]


def _find(occurrence: Occurrence, first_values: dict[Binding, int], language: Language) -> Binding | None:
    name, scope, start = occurrence.name, occurrence.scope, occurrence.start
    if occurrence.role == "member":
        return next(outer for outer in scope.chain() if outer.kind in ("class", "module")).bindings.get(name)
    if occurrence.role == "method.call":
        return next((s.bindings[f"{name}()"] for s in scope.chain() if f"{name}()" in s.bindings), None)
    binding = look_up(name, scope, start, language)
    if not binding or binding.scope is not scope or binding.kind == "parameter":
        return binding
    if not falls_through(scope, language) or first_values.get(binding, start + 1) <= start:
        return binding
    if occurrence.loop and max(loop.end for loop in occurrence.loop.chain()) > binding.start:
        return binding
    # A class body that binds the name skips the functions around it.
    beyond = [*scope.chain()][-1] if scope.kind == "class" else scope.parent
    outer = look_up(name, beyond, start, language) if beyond else None
    is_library_call = occurrence.role == "call" and binding.kind != "function"
    return outer or (None if is_library_call else binding)
