"""Cutting a program into windows that the model reads one at a time.

Cuts fall between statements, as far out as possible. Ties are broken by the content of the next line rather
than by position, so an edit leaves the other windows as they were, and their results stay cached.
"""

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rastaserver.languages.bindings import VARIABLE_KINDS
from rastaserver.languages.program import Program

# All sizes are in source tokens, so that windows do not depend on the model's tokenizer.
BODY_SIZE = 180
_SMALLEST_SHARE = 2 / 9
_CONTEXT_SIZE = 56
_CONTEXT_LINE_SIZE = 24
_LINES_LOOKED_BACK = 30


class Piece(NamedTuple):
    """Text that is tokenised by itself: a word with the space before it, or what lies between words."""

    text: str
    token: int | None


@dataclass(frozen=True, eq=False)
class Window:
    body: range
    """The tokens that this window answers for. The rest of its pieces are context."""
    pieces: tuple[Piece, ...]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def cut(program: Program, size: int = BODY_SIZE) -> list[range]:
    """The bodies of the program's windows, in order. Together they hold each token once."""
    tokens, smallest = program.tokens, round(size * _SMALLEST_SHARE)
    if len(tokens) <= size:
        return [range(len(tokens))] if tokens else []
    cost = np.full(len(tokens), 1e6)
    for line in program.lines:
        words = [token.text for token in tokens[line.first : min(line.stop, line.first + 6)]]
        closes_block = words[0] in ("}", "else", "elif", "except")
        cost[line.first] = line.depth + 2 * closes_block + zlib.crc32(" ".join(words).encode()) / 2**32
    bodies, pending = [], [range(len(tokens))]
    while pending:
        body = pending.pop()
        if len(body) <= size:
            bodies.append(body)
            continue
        first = body.start + smallest
        costs = cost[first : body.stop - smallest]
        cheapest = np.flatnonzero(costs == costs.min())
        at = first + int(cheapest[len(cheapest) // 2])
        pending += [range(at, body.stop), range(body.start, at)]
    return bodies


def window_of(program: Program, body: range, context_size: int = _CONTEXT_SIZE) -> Window:
    """`body` with the headers of its blocks, and the lines that give its variables their values."""
    context: dict[int, range] = {}
    for number in _useful_lines(program, body):
        line = program.lines[number]
        tokens = range(line.first, min(line.stop, line.first + _CONTEXT_LINE_SIZE))
        outside = tokens.stop <= body.start or tokens.start >= body.stop
        if outside and number not in context and len(tokens) <= context_size:
            context[number] = tokens
            context_size -= len(tokens)
    return Window(body, render(program, [*_finished_lines(program, body), *context.values()]))


def render(program: Program, runs: Iterable[range]) -> tuple[Piece, ...]:
    """Lays out runs of tokens, which must not overlap, in the program's order."""
    pieces: list[Piece] = []
    between, line = "", None
    for index in (index for run in sorted(runs, key=lambda run: run.start) for index in run):
        token = program.tokens[index]
        if token.line != line:
            indent = program.language.indent * min(program.lines[token.line].depth, 6)
            between += ("" if line is None else "\n") + indent
            line = token.line
        if not token.word:
            between += token.gap + token.text
            continue
        if between:
            pieces.append(Piece(between, None))
        pieces.append(Piece(token.gap + token.text, index))
        between = ""
    return (*pieces, Piece(between + "\n", None))


def _finished_lines(program: Program, body: range) -> Iterator[range]:
    """A half-typed line is left out, unless it heads a block, so that it sways no finding on the others."""
    lines = program.lines
    for number in range(program.tokens[body.start].line, program.tokens[body[-1]].line + 1):
        line, heads_block = lines[number], number + 1 < len(lines) and lines[number + 1].parent == number
        if heads_block or not line.broken:
            yield range(max(line.first, body.start), min(line.stop, body.stop))


def _useful_lines(program: Program, body: range) -> Iterator[int]:
    """Most useful first."""
    tokens, lines = program.tokens, program.lines
    first_line, start = tokens[body.start].line, tokens[body.start].start
    header = lines[first_line].parent
    while header is not None:
        yield header
        header = lines[header].parent
    used = [o for index in body if (o := program.occurrence_at.get(tokens[index].start))]
    for variable in dict.fromkeys(o.binding for o in used if o.binding and o.binding.kind in VARIABLE_KINDS):
        writes = variable.writes
        if writes and not start <= writes[0].start < tokens[body.stop - 1].end:
            yield tokens[program.token_index(writes[0].start)].line
    # Variables that were set just before may be the ones that the body should have used.
    earliest = tokens[lines[max(first_line - _LINES_LOOKED_BACK, 0)].first].start
    first, stop = (bisect_left(program.occurrences, at, key=lambda o: o.start) for at in (earliest, start))
    for occurrence in reversed(program.occurrences[max(first, stop - 400) : stop]):
        binding = occurrence.binding
        is_new_variable = binding and binding.kind in VARIABLE_KINDS and binding.start == occurrence.start
        if binding and is_new_variable and binding.scope.end > start:
            yield tokens[program.token_index(occurrence.start)].line
