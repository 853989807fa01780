"""How close two pieces of work are: the share of their phrases that both have, estimated by MinHash.

It depends on neither the model nor the rest of the class, so a comment reaches the same code on every run.
A sketch keeps one byte of each of 256 minima, which is too little to rebuild the code from.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rastaserver.classroom.structure import Work, phrases_of, shape_of

DEFAULT_CLOSENESS = 0.6
SKETCH_BYTES = 256

_PHRASES_AT_ONCE = 2_000
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = ((30, np.uint64(0xBF58476D1CE4E5B9)), (27, np.uint64(0x94D049BB133111EB)))


@dataclass(frozen=True)
class Fingerprint:
    shape: str
    sketch: bytes
    """Empty if the student wrote nothing."""


def fingerprint_of(works: Iterable[Work]) -> Fingerprint:
    works = list(works)
    return Fingerprint(shape_of(works), _sketch(phrases_of(works)))


def closeness(left: Fingerprint, right: Fingerprint) -> float:
    """From 0 to 1. Only code that is the same but for names, layout and comments scores 1."""
    if not left.sketch or not right.sketch:
        return float(left == right)
    if left.shape == right.shape:
        return 1.0
    same = np.frombuffer(left.sketch, np.uint8) == np.frombuffer(right.sketch, np.uint8)
    return min(int(same.sum()) / SKETCH_BYTES, 0.99)


def _sketch(phrases: set[int]) -> bytes:
    if not phrases:
        return b""
    values = np.fromiter(phrases, np.uint64)
    seeds = np.arange(1, SKETCH_BYTES + 1, dtype=np.uint64) * _GOLDEN
    minima = []
    for start in range(0, len(values), _PHRASES_AT_ONCE):
        # SplitMix64, written out because numpy's generators may change between releases.
        mixed = values[start : start + _PHRASES_AT_ONCE, None] + seeds
        for shift, factor in _MIXERS:
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * factor
        minima.append((mixed ^ (mixed >> np.uint64(31))).min(0))
    return bytes(np.min(minima, 0).astype(np.uint8))
