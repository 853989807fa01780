"""Programs with the student's choice of names taken out."""

from collections.abc import Container, Iterator
from dataclasses import replace

from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program
from rastaserver.languages.references import references_of

_VARIABLES = "abcdexyzuvwpqrstmnijkl"
_FUNCTIONS = "fgh"
_CLASSES = "ABCDE"
_MEMBER = "m"


def chosen_tokens(program: Program) -> dict[int, Binding | None]:
    """The tokens whose spelling was the student's to choose. None for a member or a keyword of theirs."""
    chosen: dict[int, Binding | None] = {}
    members, keywords = set(_members(program)), set(_keywords(program))
    for index, token in enumerate(program.tokens):
        occurrence = program.occurrence_at.get(token.start)
        follows_dot = index > 0 and program.tokens[index - 1].text in program.language.member_operators
        if occurrence and occurrence.binding and occurrence.binding.kind != "import":
            chosen[index] = occurrence.binding
        elif token.start in keywords or (follows_dot and token.text in members):
            chosen[index] = None
    return chosen


def canonical(program: Program, provided: Container[int] = ()) -> Program:
    """Only the tokens' text changes. Each function's variables are lettered in order of first use."""
    names: dict[Binding | None, str] = {None: _MEMBER}
    taken: dict[object, int] = {}
    tokens = list(program.tokens)
    # Provided names come last, so that they do not shift the student's letters.
    for index, binding in sorted(chosen_tokens(program).items(), key=lambda item: item[0] in provided):
        if binding and binding not in names:
            letters = {"function": _FUNCTIONS, "method": _FUNCTIONS, "class": _CLASSES}.get(
                binding.kind, _VARIABLES
            )
            key = (letters, binding.scope.owner)
            number = taken[key] = taken.get(key, -1) + 1
            names[binding] = letters[number % len(letters)] + str(number // len(letters) or "")
        tokens[index] = replace(tokens[index], text=names[binding])
    return replace(program, tokens=tokens)


def _members(program: Program) -> Iterator[str]:
    for binding in program.bindings:
        if binding.scope.kind == "class":
            yield binding.name
    for dot, name, following in zip(program.tokens, program.tokens[1:], program.tokens[2:], strict=False):
        if dot.text in program.language.member_operators and following.text == "=":
            yield name.text


def _keywords(program: Program) -> Iterator[int]:
    if not program.language.names_argument:
        return
    for start, arguments in references_of(program).calls.items():
        callee = program.occurrence_at.get(start)
        if callee and callee.binding and callee.binding.kind != "import":
            yield from (keyword.start for keyword in arguments.keywords)
