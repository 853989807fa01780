"""Planting slips like real ones, at the sites and with the alternatives that the server considers."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from model_training.coursework import edited
from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program
from rastaserver.languages.sites import ChoiceSite, VariableSite
from rastaserver.text.document import Edit

# Operators that differ by a boundary, a direction or one keystroke are mixed up far more than the others.
_NEAR = {
    frozenset(pair.split())
    for pair in (
        *("< <=", "> >=", "< >", "<= >=", "== !=", "== >=", "== <=", "+ -", "+ *", "* /", "/ //", "% //"),
        *("% /", "* **", "%% %/%", "/ %/%", "= +=", "+= -=", "0 1"),
    )
}


class Slip(NamedTuple):
    token: int
    text: str


def plant(program: Program, slips: Sequence[Slip]) -> Program | None:
    """None if a slip merges with a neighbour, as `-` does before `-1`. Rendering evens out the spacing."""
    tokens = program.tokens
    mutant = edited(program, [Edit(tokens[at].start, tokens[at].end, text) for at, text in slips])
    expected = [token.text for token in tokens]
    for at, text in slips:
        expected[at] = text
    return mutant if [token.text for token in mutant.tokens] == expected else None


def variable_slips(
    program: Program, sites: Sequence[VariableSite], count: int, rng: random.Random
) -> list[Slip]:
    slips: dict[int, str] = {}
    weights = {site: [_likelihood(program, site, other) for other in site.alternatives] for site in sites}
    for site in rng.choices(sites, [max(weights[site]) ** 0.5 for site in sites], k=count) if sites else ():
        other = rng.choices(site.alternatives, weights[site] if rng.random() < 0.75 else None)[0]
        token = program.token_index(site.occurrence.start)
        slips[token] = other.name
        if rng.random() < 0.2:  # Swapped arguments, indices or operands.
            for partner in sites:
                at = program.token_index(partner.occurrence.start)
                if partner.current is other and abs(at - token) <= 3 and site.current in partner.alternatives:
                    slips[at] = site.current.name
                    break
    return [Slip(*slip) for slip in slips.items()]


def choice_slips(
    program: Program, sites: Sequence[ChoiceSite], count: int, callees: Sequence[str], rng: random.Random
) -> list[Slip]:
    """`callees` are names to call by mistake."""
    slips: dict[int, str] = {}
    weights = [_choice_weight(program.tokens[site.token].text, site) for site in sites]
    for site in rng.choices(sites, weights, k=count) if any(weights) else ():
        text = program.tokens[site.token].text
        options = site.alternatives or [name for name in callees if name != text]
        if text.isdecimal():
            options = [*options, "3"]
        if options:
            near = [6 if frozenset((text, option)) in _NEAR else 1 for option in options]
            slips[site.token] = rng.choices(options, near)[0]
    return [Slip(*slip) for slip in slips.items()]


def _choice_weight(text: str, site: ChoiceSite) -> float:
    if text.isdecimal():
        return 0.5 if text in ("0", "1", "2") else 0
    return 0.12 if text == "=" or not site.alternatives else 0.4 if text in ("++", "--") else 1


def _likelihood(program: Program, site: VariableSite, other: Binding) -> float:
    tokens, current = program.tokens, site.current
    at = program.token_index(site.occurrence.start)
    line = program.lines[tokens[at].line]
    above = program.lines[max(tokens[at].line - 1, 0)]
    weight = 1.0
    # i for j.
    weight += 5 * (
        current.writes[0].steps_loop and other.writes[0].steps_loop if current.writes and other.writes else 0
    )
    # n for m: introduced together.
    weight += 3 * (
        abs(tokens[program.token_index(other.start)].line - tokens[program.token_index(current.start)].line)
        <= 1
    )
    # The original for its updated copy.
    first = program.lines[tokens[program.token_index(current.start)].line]
    weight += 2 * any(token.text == other.name for token in tokens[first.first : first.stop])
    weight += 2 * (
        other.name in current.name or current.name in other.name or other.name[:-1] == current.name[:-1] != ""
    )
    weight += any(token.text == other.name for token in tokens[line.first : line.stop])
    # A copied line, half edited.
    if above is not line and above.stop - above.first == line.stop - line.first:
        weight += 8 * (tokens[above.first + at - line.first].text == other.name)
    # A slip that survives a first run keeps a list a list, and a number a number.
    return weight * (1 if _is_indexed(program, other) == _is_indexed(program, current) else 0.25)


def _is_indexed(program: Program, binding: Binding) -> bool:
    text = program.document.text
    return any(text[read.end : read.end + 1] in ("[", ".", "$", "(") for read in binding.reads[:10])
