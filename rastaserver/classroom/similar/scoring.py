"""Scoring pairs of submissions by the rare traits that they share.

A trait weighs the logarithm of its rarity in the class, over its length: one odd token lies in as many traits
of each length as that length, and should count once. A pair gets the higher of two shares.

Habits: for each kind of trait, the weight that both have over the weight of the one that has less, so that
padding or rewriting a copy does not hide it. Structure: the same over the weight of the one that has more,
for the code alone, so that a formatter and new messages do not hide it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rastaserver.classroom.similar.traits import Key, Kind

_HABITS = [Kind.TOKENS, Kind.STRING, Kind.LAYOUT]
_STRUCTURE = [Kind.TOKENS, Kind.RUN]

# In the units of weight. A kind with this much to compare has half its full say in the score.
_HALF_SAY = 1.0
# The say of "nothing shared", which keeps the score low when there is little to compare.
_DOUBT = 0.1
# Anyone can change names and comments, so they may close this part of the gap to 1 but never lower a score.
_REMARKS_LIFT = 0.25


class Pair(NamedTuple):
    left: int
    right: int
    score: float


class Census:
    """Which submissions have which traits."""

    def __init__(self, submissions: Iterable[Iterable[Key]]) -> None:
        numbers: dict[Key, int] = {}
        self._numbers = numbers
        self._rows = [
            np.unique(np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int32))
            for keys in submissions
        ]
        self.size = len(self._rows)
        traits = np.concatenate(self._rows)
        owners = np.repeat(np.arange(self.size), [len(row) for row in self._rows])
        kinds = np.fromiter((kind for kind, _ in numbers), np.intp)
        self._counts = np.bincount(traits)
        self._weights = np.log((self.size + 1) / self._counts) / [len(parts) for _, parts in numbers]
        # A cell is a submission's place in a [kind, submission] table. Each trait's cells lie together.
        cells = kinds[traits] * self.size + owners
        self._totals = self._table(cells, self._weights[traits])
        self._cells = cells[np.argsort(traits, kind="stable")]
        self._ends = np.cumsum(self._counts)

    def holders(self, key: Key) -> int:
        return int(self._counts[self._numbers[key]]) if key in self._numbers else 0

    def scores(self, index: int) -> NDArray[np.float64]:
        """Of one submission against each, from 0 to 1."""
        own = self._rows[index]
        counts = self._counts[own]
        places = np.arange(counts.sum()) + np.repeat(self._ends[own] - np.cumsum(counts), counts)
        shared = self._table(self._cells[places], np.repeat(self._weights[own], counts))
        smaller = np.minimum(self._totals, self._totals[:, [index]])
        shares, says = shared / (smaller + _HALF_SAY), smaller / (smaller + _HALF_SAY)
        habits = shares[_HABITS].sum(0) / (says[_HABITS].sum(0) + _DOUBT)
        sizes = self._totals[_STRUCTURE].sum(0)
        structure = shared[_STRUCTURE].sum(0) / (np.maximum(sizes, sizes[index]) + _HALF_SAY)
        code = np.maximum(habits, structure)
        scores: NDArray[np.float64] = code + (1 - code) * code * _REMARKS_LIFT * shares[Kind.REMARK]
        return scores.round(6)

    def _table(self, cells: NDArray[np.intp], weights: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.bincount(cells, weights, minlength=len(Kind) * self.size)
        return sums.astype(np.float64).reshape(len(Kind), self.size)


def ranked_pairs(census: Census, lefts: Sequence[int], min_score: float) -> Iterator[Pair]:
    """Each pair that has one of `lefts` in it, once, most alike first."""
    unpaired = np.ones(census.size, bool)
    found = []
    for left in lefts:
        unpaired[left] = False
        scores = census.scores(left)
        rights = np.flatnonzero(unpaired & (scores >= min_score))
        found.append(np.column_stack([np.full(len(rights), left), rights, scores[rights]]))
    table = np.concatenate(found)
    for row in np.argsort(-table[:, 2], kind="stable"):
        yield Pair(int(table[row, 0]), int(table[row, 1]), float(table[row, 2]))
