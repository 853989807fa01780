"""How well each of several words fits one place, fairly for names of different lengths."""

from collections.abc import Sequence
from typing import NamedTuple

from rastaserver.feedback.conventions import words_of
from rastaserver.feedback.reading import Reading
from rastaserver.languages.windows import Piece
from rastaserver.model.model import Guess, Model

_DOUBTFUL = 2.0


class Comparison(NamedTuple):
    log_probs: list[float]
    guess: Guess
    """Made for the first word."""


def compare(reading: Reading, piece: int, words: Sequence[str]) -> Comparison | None:
    """The first word is the one that is written. None if the piece lies past the model's longest input.

    The number of masks can give a name away, so names of different lengths are first replaced throughout by
    one-token stand-ins. Those lose some meaning, so a doubt is averaged with what the real names give.
    """
    model, pieces = reading.model, reading.window.pieces
    lengths = {len(model.vocabulary.word_ids(_gap(pieces[piece]) + word)) for word in words}
    short = _stand_ins(reading, words, _gap(pieces[piece])) if len(lengths) > 1 else None
    if not short:
        return _under_masks(model, pieces, piece, words)
    shortened = [
        each._replace(text=_gap(each) + short[word]) if (word := each.text.strip()) in short else each
        for each in pieces
    ]
    fair = _under_masks(model, shortened, piece, [short[word] for word in words])
    if not fair or fair.log_probs[0] > max(fair.log_probs) - _DOUBTFUL:
        return fair
    real = _under_masks(model, pieces, piece, words)
    if not real:
        return None
    return Comparison(
        [sum(both) / 2 for both in zip(fair.log_probs, real.log_probs, strict=True)], real.guess
    )


def _under_masks(
    model: Model, pieces: Sequence[Piece], piece: int, words: Sequence[str]
) -> Comparison | None:
    """Each word under as many masks as it has tokens."""
    texts = [_gap(pieces[piece]) + word for word in words]
    by_length: dict[int, list[str]] = {}
    for text in texts:
        by_length.setdefault(len(model.vocabulary.word_ids(text)), []).append(text)
    log_probs: dict[str, float] = {}
    guesses = []
    for alike in by_length.values():
        guess = model.guess(pieces, {piece: alike}).get(piece)
        if guess is None:
            return None
        log_probs.update(zip(alike, guess.log_probs, strict=True))
        guesses.append(guess)
    return Comparison([log_probs[text] for text in texts], guesses[0])


def _stand_ins(reading: Reading, names: Sequence[str], gap: str) -> dict[str, str] | None:
    """For each name, a word or a beginning of it that is one token and means nothing else in the window."""
    program, vocabulary = reading.program, reading.model.vocabulary
    taken = {piece.text.strip() for piece in reading.window.pieces} | program.language.keywords
    stand_ins = {}
    for name in names:
        parts = [*reversed(words_of(name)), *(name[:end] for end in range(min(len(name), 20), 0, -1))]
        options = [name, *(part for part in parts if part.isalpha() and part not in taken)]
        short = next((each for each in options if len(vocabulary.ids(gap + each)) == 1), None)
        if short is None or name not in program.chosen_names:
            return None
        stand_ins[name] = short
        taken.add(short)
    return stand_ins


def _gap(piece: Piece) -> str:
    return " " if piece.text.startswith(" ") else ""
