"""How surprising the model finds each word: what the heatmap shades."""

import math
from dataclasses import dataclass

from rastaserver.feedback.reading import Reading
from rastaserver.languages.evidence import Evidence
from rastaserver.languages.program import Program, analyse
from rastaserver.model.model import Model
from rastaserver.text.source import Source

_PASSES = 6
_LEVELS = (2, 4, 7, 11)


@dataclass(frozen=True)
class Surprise:
    start: int
    end: int
    bits: float
    expected: str

    @property
    def level(self) -> int:
        """From 0, unremarkable, to 4."""
        return sum(self.bits >= bits for bits in _LEVELS)


def surprises(model: Model, source: Source) -> list[Surprise]:
    programs = [analyse(document) for document in source.documents]
    found = (
        each
        for program in programs
        for body in model.form.cut(program)
        for each in surprises_in(model, program, body)
    )
    return sorted(found, key=lambda surprise: surprise.start)


def surprises_in(model: Model, program: Program, body: range) -> list[Surprise]:
    """For the names, keywords, operators and numbers of one window."""
    reading = Reading(model, program, body, Evidence(program))
    tokens = {
        index: program.tokens[piece.token]
        for index, piece in enumerate(reading.window.pieces)
        if piece.token is not None and piece.token in body
    }
    guesses = reading.guess_each(list(tokens), _PASSES)
    return [
        Surprise(tokens[index].start, tokens[index].end, -guess.log_probs[0] / math.log(2), guess.expected)
        for index, guess in sorted(guesses.items())
    ]
