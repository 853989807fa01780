"""The places in a window where a slip is possible, and what could legally stand there instead."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import takewhile

from rastaserver.languages.bindings import VARIABLE_KINDS, Binding, Occurrence
from rastaserver.languages.language import Language
from rastaserver.languages.program import Program
from rastaserver.languages.scopes import look_up
from rastaserver.languages.windows import Window

# Placeholders and receivers: nobody confuses them with a variable.
_NEVER_CONFUSED = frozenset({"_", "self", "cls", ".", "..."})
_WRITES_EXAMINED = 16


@dataclass(frozen=True, eq=False)
class VariableSite:
    piece: int
    occurrence: Occurrence
    current: Binding
    alternatives: tuple[Binding, ...]


@dataclass(frozen=True, eq=False)
class ChoiceSite:
    """An operator, a literal or a called name."""

    piece: int
    token: int
    alternatives: tuple[str, ...]


def variable_pieces(program: Program, window: Window) -> dict[Binding, list[int]]:
    """Where each variable appears in the window."""
    pieces: dict[Binding, list[int]] = {}
    for index, piece in enumerate(window.pieces):
        if piece.token is None:
            continue
        occurrence = program.occurrence_at.get(program.tokens[piece.token].start)
        if occurrence and occurrence.binding and occurrence.binding.kind in VARIABLE_KINDS:
            pieces.setdefault(occurrence.binding, []).append(index)
    return pieces


def variable_sites(program: Program, window: Window) -> list[VariableSite]:
    pieces = {
        binding: indices
        for binding, indices in variable_pieces(program, window).items()
        if _is_confusable(binding, program.language)
    }
    sites = []
    for current, indices in pieces.items():
        for index in indices:
            token = window.pieces[index].token
            assert token is not None
            occurrence = program.occurrence_at[program.tokens[token].start]
            if not _is_judged(program, window, token) or not _is_site(occurrence, current, program.language):
                continue
            alternatives = tuple(
                other
                for other in pieces
                if other is not current and is_legal(other, occurrence, current, program.language)
            )
            if alternatives:
                sites.append(VariableSite(index, occurrence, current, alternatives))
    return sorted(sites, key=lambda site: site.piece)


def choice_sites(program: Program, window: Window) -> list[ChoiceSite]:
    sites = []
    for index, piece in enumerate(window.pieces):
        if piece.token is None or not _is_judged(program, window, piece.token):
            continue
        token = program.tokens[piece.token]
        occurrence = program.occurrence_at.get(token.start)
        # A name that the student chose is surprising by nature.
        if not token.choice or (occurrence and occurrence.binding):
            continue
        alternatives = program.language.confused_with(token.text)
        if alternatives or token.text[0].isalpha():
            sites.append(ChoiceSite(index, piece.token, alternatives))
    return sites


def is_legal(other: Binding, at: Occurrence, current: Binding, language: Language) -> bool:
    """Whether `other` could be written in place of the occurrence `at` of `current`."""
    if look_up(other.name, at.scope, at.start, language) is not other or "conditional" in other.modifiers:
        return False
    if language.declares and not _has_type_for(other, at, current, language):
        return False
    if language.tracks_assignment:
        return _compiles(other, at)
    reaches_out = language.declares or language.assigns_outwards or other.name in at.scope.redirects
    is_assignable = (reaches_out or other.scope is at.scope) and "final" not in other.modifiers
    return (is_assignable or not at.writes) and may_be_bound(other, at) and not _is_surely_unbound(other, at)


def may_be_bound(binding: Binding, at: Occurrence) -> bool:
    """A function may run at any time, so a variable from outside it always may be."""
    if binding.scope.owner is not at.scope.owner or _is_in_result_of_comprehension(binding, at):
        return True
    return any(write.effective <= at.start and write is not at for write in binding.writes[:3])


def is_surely_bound(binding: Binding, at: Occurrence) -> bool:
    return any(at.start < write.branch_end for write in _earlier_writes(binding, at))


def _is_confusable(binding: Binding, language: Language) -> bool:
    """Where the compiler tracks flow, a pattern's variable exists only where the pattern matched."""
    return binding.name not in _NEVER_CONFUSED and not (
        binding.kind == "pattern" and language.tracks_assignment
    )


def _is_judged(program: Program, window: Window, token: int) -> bool:
    return token in window.body and not program.lines[program.tokens[token].line].broken


def _is_site(occurrence: Occurrence, current: Binding, language: Language) -> bool:
    if occurrence.uncertain or occurrence.end - occurrence.start != len(occurrence.name):
        return False
    if language.rejects_unused and current.kind == "variable" and _is_only_read(occurrence, current):
        return False
    if occurrence.role in ("read", "update"):
        return True
    # The first assignment chooses a name; only a later one can hit the wrong variable.
    if occurrence.role != "write" or occurrence.steps_loop or current.start == occurrence.start:
        return False
    if current.kind == "field":
        return "final" not in current.modifiers
    return is_surely_bound(current, occurrence) or not language.tracks_assignment


def _is_only_read(occurrence: Occurrence, binding: Binding) -> bool:
    """An update does not count as a use, and a read that may be a field's name cannot be relied on."""
    others = (
        each for each in binding.reads if each is not occurrence and not each.writes and not each.uncertain
    )
    return binding.scope.parent is not None and next(others, None) is None


def _earlier_writes(binding: Binding, at: Occurrence) -> list[Occurrence]:
    """The first and the latest few that take effect before `at`, so that no site costs much."""
    writes = binding.writes
    before = bisect_left(writes, at.start, key=lambda write: write.start)
    examined = writes[:1] + writes[max(before - _WRITES_EXAMINED, 1) : before]
    return [write for write in examined if write.effective <= at.start and write is not at]


def _is_in_result_of_comprehension(binding: Binding, at: Occurrence) -> bool:
    scope = binding.scope
    return scope.kind == "comprehension" and at.start < next(iter(scope.bindings.values())).start


def _is_surely_unbound(binding: Binding, at: Occurrence) -> bool:
    """No earlier value can reach `at`: it was deleted, or given in another arm of the same `if`."""
    if _is_in_result_of_comprehension(binding, at):
        return False
    for scope in at.scope.chain():
        if scope is binding.scope:
            break
        if scope.kind == "function":
            return not binding.writes
    deleted = bisect_left(binding.deletions, at.start, key=lambda deletion: deletion.start)
    last = binding.deletions[deleted - 1] if deleted else None
    since = last.start if last and at.start < last.branch_end else -1
    repeats_from = min(loop.start for loop in at.loop.chain()) if at.loop else at.start
    return not any(
        write.start > since
        and not (write.temporary and write.branch_end <= at.start)
        and not (write.arm and write.start < repeats_from and write.arm.rules_out(at.start))
        for write in _earlier_writes(binding, at)
    )


def _has_type_for(other: Binding, at: Occurrence, current: Binding, language: Language) -> bool:
    must_be_equal = at.writes or at.exact_type
    return language.fits(other.type, current.type) and (other.type == current.type or not must_be_equal)


def _compiles(other: Binding, at: Occurrence) -> bool:
    if at.writes and "final" in other.modifiers:
        return False
    is_instance_variable = other.scope.parent is None and "static" not in other.modifiers
    if is_instance_variable and any(scope.static for scope in at.scope.chain()):
        return False
    if other.kind == "field":
        return at.scope.owner.kind == "function" and _is_field_ready(other, at)
    if at.scope.owner is not other.scope.owner:
        # Only a variable that keeps the value of its declaration can be captured.
        keeps_value = len(other.writes) == 1 and other.writes[0].start == other.start
        return keeps_value and not at.writes and is_surely_bound(other, at)
    return not (at.writes and other.is_captured) and is_surely_bound(other, at)


def _is_field_ready(field: Binding, at: Occurrence) -> bool:
    between = list(takewhile(lambda scope: scope is not field.scope, at.scope.chain()))
    if "static" not in field.modifiers and any(scope.static or scope.kind == "class" for scope in between):
        return False
    if not any(scope.initializer for scope in between):
        return True
    declaration = field.writes[0]
    is_blank_final = "final" in field.modifiers and declaration.effective == declaration.end
    return declaration.start == field.start and declaration.effective <= at.start and not is_blank_final
