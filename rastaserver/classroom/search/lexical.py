"""Matching a query's spelling, with BM25 over fragments of words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rastaserver.classroom.search.functions import Function
from rastaserver.classroom.search.wording import words_of

_FRAGMENT = 4
_NAME_REPEATS = 3
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
_MOST_CHARACTERS = 20_000


class Lexicon:
    def __init__(self, functions: Sequence[Mapping[str, int]]) -> None:
        self._functions = functions
        lengths = np.array([sum(terms.values()) for terms in functions], float)
        self._damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / max(lengths.mean(), 1))
        self._counts = lru_cache(1_000)(self._count)

    def scores(self, query: str) -> NDArray[np.float64]:
        """From 0 to 1, the most that the query could score."""
        scores, possible = np.zeros(len(self._functions)), 0.0
        for term in terms_of(query):
            counts = self._counts(term)
            if holders := np.count_nonzero(counts):
                rarity = np.log(1 + (len(counts) - holders + 0.5) / (holders + 0.5))
                scores += rarity * counts / (counts + self._damping)
                possible += rarity
        return scores / (possible or 1)

    def _count(self, term: str) -> NDArray[np.float32]:
        return np.array([terms.get(term, 0) for terms in self._functions], np.float32)


def function_terms(function: Function) -> Counter[str]:
    names = f"{function.name} " * _NAME_REPEATS
    return terms_of(f"{function.owner} {names} {function.documentation} {function.code}"[:_MOST_CHARACTERS])


def terms_of(text: str) -> Counter[str]:
    """Fragments let `calc` meet "calculates" and `isdigit` meet "digit", with no stemmer for any language."""
    words = [f"<{word}" for word in words_of(text)]
    return Counter(
        word[start : start + _FRAGMENT]
        for word in words
        for start in range(max(len(word) - _FRAGMENT, 0) + 1)
    )
