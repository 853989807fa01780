"""What static analysis can say for or against a variable standing at a site, as numbers for the model.

Each candidate is described as if the site were blank, so the variable that is there now and its alternatives
are described alike.
"""

import math
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rastaserver.languages.bindings import Binding, Occurrence
from rastaserver.languages.program import Program
from rastaserver.languages.sites import VariableSite, is_surely_bound, may_be_bound

FEATURE_COUNT = 44
_FAR = 64

# Tokens around an occurrence, by distance from it, whose repetition says that a variable is used alike.
_NEIGHBOURHOODS = ((-1,), (1,), (-1, 1), (1, 2), (-2, -1), (-2, -1, 1, 2), (2, 3))


@dataclass(frozen=True)
class _Usage:
    starts: list[int]
    read_starts: list[int]
    write_starts: list[int]
    neighbourhoods: Counter[tuple[int | str, ...]]


class Evidence:
    """Indexes each variable once, so that a site costs the same in a file of any length."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._usages: dict[Binding, _Usage] = {}

    def describe(self, site: VariableSite) -> NDArray[np.float32]:
        """One row for the current variable, then one for each alternative."""
        around = self._neighbourhoods(site.occurrence)
        rows = [self._row(site, binding, around) for binding in (site.current, *site.alternatives)]
        return np.array(rows, dtype=np.float32)

    def _row(self, site: VariableSite, binding: Binding, around: list[tuple[int | str, ...]]) -> list[float]:
        at, usage, program = site.occurrence, self._usage(binding), self._program
        own = binding is site.current
        others = len(usage.starts) - own
        reads = len(usage.read_starts) - (own and at.reads)
        writes = len(usage.write_starts) - (own and at.writes)
        index = program.token_index(at.start)
        line = program.lines[program.tokens[index].line]
        line_start, line_end = program.tokens[line.first].start, program.tokens[line.stop - 1].end

        def count(starts: list[int], first: int, stop: int) -> int:
            low, high = bisect_left(starts, first), bisect_left(starts, stop)
            found = bisect_left(starts, at.start, low, high)
            return high - low - (found < high and starts[found] == at.start)

        def nearness(offset: int | None) -> float:
            if offset is None:
                return 0.0
            lines = abs(program.tokens[program.token_index(offset)].line - program.tokens[index].line)
            return 1 - math.log1p(min(lines, _FAR)) / math.log1p(_FAR + 1)

        last_use, next_use = _around(usage.starts, at.start)
        last_read, next_read = _around(usage.read_starts, at.start)
        last_write, next_write = _around(usage.write_starts, at.start)
        loops = list(at.loop.chain()) if at.loop else []
        stepped = next((loop for loop in loops if binding in loop.variables), None)
        previous_write = bisect_left(usage.write_starts, at.start) - 1
        left_its_loop = previous_write >= 0 and binding.writes[previous_write].steps_loop and not stepped
        unread_since_write = last_write is not None and (last_read is None or last_read < last_write)
        neighbours = [
            program.tokens[i].text if 0 <= i < len(program.tokens) else "" for i in (index - 2, index + 2)
        ]
        alike = [usage.neighbourhoods[key] - own for key in around]
        return [
            *(own, at.writes, at.reads),
            *(reads == 0, reads == 1, math.log1p(reads) / 3, writes <= 1, math.log1p(writes) / 3),
            *(unread_since_write, next_read is None, unread_since_write and next_read is None),
            next_write is not None and (next_read is None or next_write < next_read),
            *(stepped is not None, bool(loops) and stepped is loops[0], left_its_loop),
            stepped is not None and count(usage.read_starts, stepped.body_start, stepped.end) == 0,
            stepped is not None and at.start < stepped.body_start,
            bool(loops) and count(usage.write_starts, loops[0].start, loops[0].end) > 0,
            bool(loops) and count(usage.starts, loops[0].start, loops[0].end) > 0,
            *(binding.kind == "parameter", binding.scope.owner is not at.scope.owner, binding.name.isupper()),
            *(may_be_bound(binding, at), is_surely_bound(binding, at)),
            count(usage.read_starts, line_start, line_end) > 0,
            count(usage.write_starts, line_start, line_end) > 0,
            *(neighbours[0] == binding.name, neighbours[1] == binding.name),
            *(nearness(last_use), nearness(next_use), nearness(last_write)),
            *(share / max(others, 1) for share in alike[:4]),
            *(share > 0 for share in alike),
            not own and (binding.name[0] == at.name[0] or binding.name[-2:] == at.name[-2:]),
            not own and len(binding.name) == len(at.name),
        ]

    def _usage(self, binding: Binding) -> _Usage:
        if binding not in self._usages:
            self._usages[binding] = _Usage(
                [occurrence.start for occurrence in binding.occurrences],
                [occurrence.start for occurrence in binding.reads],
                [occurrence.start for occurrence in binding.writes],
                Counter(key for each in binding.occurrences for key in self._neighbourhoods(each)),
            )
        return self._usages[binding]

    def _neighbourhoods(self, occurrence: Occurrence) -> list[tuple[int | str, ...]]:
        tokens, index = self._program.tokens, self._program.token_index(occurrence.start)
        near = {
            step: tokens[index + step].text
            if 0 <= index + step < len(tokens) and tokens[index + step].line == tokens[index].line
            else ""
            for step in (-2, -1, 1, 2, 3)
        }
        return [(kind, *(near[step] for step in steps)) for kind, steps in enumerate(_NEIGHBOURHOODS)]


def _around(starts: list[int], offset: int) -> tuple[int | None, int | None]:
    """The nearest start before `offset`, and the nearest after."""
    before, after = bisect_left(starts, offset), bisect_left(starts, offset + 1)
    return starts[before - 1] if before else None, starts[after] if after < len(starts) else None
