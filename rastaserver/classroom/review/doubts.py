"""How much the model doubts each variable, operator, literal and call, from passes that checking has made."""

import math
from collections.abc import Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray

from rastaserver.classroom.structure import Work
from rastaserver.feedback.reading import Reading, log_odds
from rastaserver.feedback.surprise import Surprise
from rastaserver.languages.evidence import Evidence
from rastaserver.model.model import Model

_HEAD_LEVELS = tuple(-math.log2(1 - probability) for probability in (0.05, 0.15, 0.35, 0.7))
"""The heads know that slips are rare, so they are far less surprised than a masked pass is."""
_UNREMARKABLE_SITES = 10
"""Added to every submission, so that a two-line one does not top the ranking by chance."""


class Doubt(msgspec.Struct, frozen=True, array_like=True):
    start: int
    end: int
    bits: float
    level: int
    """From 0, unremarkable, to 4."""


def doubts_in(model: Model, work: Work) -> list[Doubt]:
    program, doubts = work.program, []
    evidence = Evidence(program)
    for body in model.form.cut(program):
        if work.provided.issuperset(body):
            continue
        reading = Reading(model, program, body, evidence)
        for piece, (bits, level) in dict(_sites(reading)).items():
            index = reading.window.pieces[piece].token
            if index is not None and index not in work.provided:
                token = program.tokens[index]
                doubts.append(Doubt(token.start, token.end, round(bits, 4), level))
    return sorted(doubts, key=lambda doubt: doubt.start)


def oddness(doubts: list[Doubt]) -> float:
    """Bits of surprise for each site: what submissions are ranked by."""
    return round(sum(doubt.bits for doubt in doubts) / (len(doubts) + _UNREMARKABLE_SITES), 4)


def _sites(reading: Reading) -> Iterator[tuple[int, tuple[float, int]]]:
    model = reading.model
    if not model.can("detection"):
        for piece, guess in reading.screening.items():
            surprise = Surprise(0, 0, -guess.log_probs[0] / math.log(2), guess.expected)
            yield piece, (surprise.bits, surprise.level)
        return
    if reading.choices:
        yield from zip(
            (site.piece for site in reading.choices), _graded(reading.choice_logits()), strict=True
        )
    if reading.variables:
        yield from zip(
            (site.piece for site in reading.variables), _graded(reading.variable_logits()), strict=True
        )


def _graded(logits: NDArray[np.float32]) -> Iterator[tuple[float, int]]:
    """The first candidate at each site is what the student wrote."""
    for bits in np.logaddexp(0, -log_odds(logits)[:, 0]) / math.log(2):
        yield float(bits), sum(bool(bits >= level) for level in _HEAD_LEVELS)
