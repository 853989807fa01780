"""The reasons why a binding cannot be renamed safely, whatever its new name, in words for a student."""

from collections.abc import Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from rastaserver.feedback.name_capture import find_capturing_callee, is_function_object_exposed
from rastaserver.feedback.sibling_uses import describe_sibling_use
from rastaserver.languages.appearances import has_unexplained_appearance
from rastaserver.languages.bindings import Binding, Occurrence
from rastaserver.languages.program import Program
from rastaserver.languages.references import Arguments, Keyword, References, references_of
from rastaserver.text.document import Span

_SHARED_MODIFIERS = frozenset({"public", "protected", "native", "annotation", "marker_annotation"})


@dataclass(frozen=True)
class Callers:
    """What is known about the calls that give a parameter its value."""

    keywords: tuple[Keyword, ...] = ()
    """The keywords that select it."""
    other_keywords: Set[str] = frozenset()
    are_known: bool = True
    """No call selects it by name, except through `keywords`."""


def obstacle(program: Program, binding: Binding) -> str | None:
    """Why no rename of the binding is offered, if none is."""
    reason = _find_obstacle_in_document(program, binding)
    if not reason and is_exported(program, binding):
        reason = describe_sibling_use(program, binding)
    return reason and f"`{binding.name}` {reason}."


@lru_cache(maxsize=8)
def _find_obstacle_in_document(program: Program, binding: Binding) -> str | None:
    references = references_of(program)
    for check in (
        _kind,
        _syntax_error,
        _spelling,
        _member,
        _other_meaning,
        _parameter,
        _capture,
        _appearance,
    ):
        if reason := check(program, references, binding):
            return reason
    return None


def is_exported(program: Program, binding: Binding) -> bool:
    """Whether other files may use the name: a top-level one, a shared member, or a keyword of either."""
    if binding.kind == "parameter":
        references = references_of(program)
        function = references.definitions.get(binding.scope.start)
        by_keyword = program.language.names_argument and binding.start not in references.positional
        return bool(by_keyword and function and function.binding and is_exported(program, function.binding))
    if binding.scope is program.module:
        return binding.kind != "field"  # No other file can name the class of a compact source file.
    return binding.scope.kind == "class" and "private" not in binding.modifiers


@lru_cache(maxsize=8)
def find_callers(program: Program, parameter: Binding) -> Callers:
    """For any other kind of binding, there are none."""
    references, selects = references_of(program), program.language.names_argument
    if selects is None or parameter.kind != "parameter" or parameter.start in references.positional:
        return Callers()
    name, function = parameter.name, references.definitions.get(parameter.scope.start)
    if function and function.scope.kind == "class":
        return _method_callers(program, references, function, name)
    direct, indirect = _argument_lists(program, references, parameter, function)
    everywhere = [keyword for arguments in (*direct, *indirect) for keyword in arguments.keywords]
    own = [keyword for arguments in direct for keyword in arguments.keywords if keyword.name == name]
    others = frozenset(keyword.name for keyword in set(everywhere) - set(own))
    rivals = (parameter.scope.bindings.get(other) for other in others - {name})
    siblings = {rival.name for rival in rivals if rival and rival.kind == "parameter"}
    are_known = (
        parameter.scope not in references.introspective
        and not any(arguments.spreads for arguments in (*direct, *indirect))
        and not any(selects(other, name) for other in others - siblings)
    )
    return Callers(tuple(own), others, are_known)


def _kind(program: Program, references: References, binding: Binding) -> str | None:
    roles = {use.role for use in binding.occurrences}
    if "import" in roles:
        return "is imported, so its name comes from another module"
    if "class" in roles:
        return "is a class or a type, and only variables and functions are renamed"
    return None


def _syntax_error(program: Program, references: References, binding: Binding) -> str | None:
    if not references.is_broken(program.module):
        return None
    # An error can cut a function short, which leaves the rest of its body at the top level.
    if binding.name in references.non_local_names or references.is_broken(binding.scope.owner):
        return "is used in code with a syntax error, which has to be fixed first"
    return None


def _spelling(program: Program, references: References, binding: Binding) -> str | None:
    name, scope, language = binding.name, binding.scope, program.language
    is_function = any(write.role in ("function", "method") for write in binding.writes)
    if not language.identifier.fullmatch(name) or (is_function and language.hooks.fullmatch(name)):
        return "has a name that the language or its tools may look for"
    if name in references.lookalikes:
        return "is also written with other characters that look the same"
    if references.is_open_to_lookup(binding):
        return "is within reach of code that looks up variables by their names, as `eval` does"
    if any(use in references.pinned for use in binding.occurrences):
        return "is used where its spelling matters, for example as a label in the output"
    is_looked_up = (is_function or scope.kind == "class") and name in references.strings
    if is_looked_up or references.is_mentioned(name, scope):
        return "also appears in a string or in other text that may refer to it"
    return None


def _member(program: Program, references: References, binding: Binding) -> str | None:
    if binding.scope.kind != "class" and binding.kind != "method":
        return None
    modifiers, is_method = binding.modifiers, binding.kind == "method"
    is_confined = "static" in modifiers or (is_method and "private" in modifiers)
    if not is_confined or modifiers & _SHARED_MODIFIERS:
        return "belongs to a class, and code elsewhere may use or override it"
    if is_method and (len(binding.writes) > 1 or references.inherits(binding.scope)):
        return "may share its name with another method of its class"
    rivals = [use for use in references.named(binding.name, program.module) if use.binding is not binding]
    is_unclear = any(use.binding is None or _may_be_inherited(references, use) for use in rivals)
    if binding.name in references.labels or is_unclear:
        return "may also be used through an object or a subclass, where it cannot be followed"
    return None


def _other_meaning(program: Program, references: References, binding: Binding) -> str | None:
    uses = binding.occurrences
    if any(_may_be_masked(binding, use) for use in uses if use not in references.unquoted):
        return "is used where it could also mean something else, such as a field or a column of a data frame"
    if program.language.tracks_assignment:
        if any(_may_be_inherited(references, use) for use in uses):
            return "is used in a class that may inherit something of the same name"
        if _may_be_beyond_pattern(program, references, binding):
            return "may mean either a pattern's variable or a field, depending on where it is used"
        return None
    is_imported_over = binding.scope is program.module and binding.start < references.last_wildcard
    is_only_outer = all(write.role == "write.super" for write in binding.writes)
    if is_imported_over or is_only_outer or references.may_fall_through(binding):
        return "may in places mean another variable or function of the same name"
    return None


def _parameter(program: Program, references: References, binding: Binding) -> str | None:
    if find_callers(program, binding).are_known:
        return None
    return "may be passed by name in calls that cannot all be found"


def _capture(program: Program, references: References, binding: Binding) -> str | None:
    if callee := find_capturing_callee(program, references, binding):
        return (
            f"is passed to `{callee[:40]}`, which may use its spelling, for example as the name of a column"
        )
    if is_function_object_exposed(program, references, binding):
        return "is handed to other code, which may show or use its spelling"
    return None


def _appearance(program: Program, _references: References, binding: Binding) -> str | None:
    """The checks above name known hazards. This one asks for proof that nothing else spells the name."""
    if not has_unexplained_appearance(program, binding):
        return None
    return "also appears in a string or in other text that may refer to it"


def _may_be_masked(binding: Binding, use: Occurrence) -> bool:
    """A mask hides no variable of a function written inside it, and a call passes over columns."""
    is_under_mask = use.mask_start >= 0 and (use.mask_start > binding.scope.start or not binding.scope.parent)
    return is_under_mask and not (use.role == "call" and binding.kind == "function")


def _may_be_inherited(references: References, use: Occurrence) -> bool:
    home = use.binding.scope if use.binding else None
    return any(map(references.inherits, takewhile(lambda scope: scope is not home, use.scope.chain())))


def _may_be_beyond_pattern(program: Program, references: References, binding: Binding) -> bool:
    """Where a pattern's variable is not in scope after all, its name means a field."""
    if binding.kind == "field":
        uses = references.named(binding.name, binding.scope)
        return any(use.role == "pattern" for use in uses)
    if not any(write.role == "pattern" for write in binding.writes):
        return False
    if any(
        use.binding is None and use.role == "read"
        for use in references.named(binding.name, binding.scope.owner)
    ):
        return True
    return references.last_wildcard >= 0 or any(
        references.inherits(scope) or binding.name in scope.bindings
        for scope in binding.scope.chain()
        if scope is not binding.scope
    )


def _method_callers(program: Program, references: References, method: Occurrence, name: str) -> Callers:
    """Any call in the file may be one of the method, so none may use the keyword."""
    is_called_from_outside = (
        references.inherits(method.scope)
        or method in references.pinned
        or program.language.hooks.fullmatch(method.name)
        or references.is_mentioned(name, program.module)
    )
    are_known = not (is_called_from_outside or references.has_spread or name in references.keywords)
    return Callers((), references.keywords, are_known)


def _argument_lists(
    program: Program, references: References, parameter: Binding, name: Occurrence | None
) -> tuple[list[Arguments], list[Arguments]]:
    """Those of the function's own calls, and those of the calls that it is handed to."""
    unknown = Arguments(Span(0, 0), spreads=True)
    if name is None:
        return [], [references.callbacks.get(parameter.scope.start, unknown)]
    function = name.binding
    if function is None or len(function.writes) > 1 or _find_obstacle_in_document(program, function):
        return [], [unknown]
    direct = [references.calls[use.start] for use in function.reads if use.start in references.calls]
    values = [use for use in function.reads if use.start not in references.calls]
    return direct, [references.callbacks.get(use.start, unknown) for use in values]
