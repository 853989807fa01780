"""What a model of tree sequences expects a node's role, type and value to be."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from model_export.errors import UserError
from rastaserver.languages.forms import TREE, overlapping
from rastaserver.languages.program import Program
from rastaserver.languages.trees.writing import rendered_entries
from rastaserver.languages.windows import Piece
from rastaserver.model.model import Model

_SHOWN = 5


class PartGuess(NamedTuple):
    part: str
    written: str
    expected: dict[str, float]
    """Best first, with probabilities."""


def guess_node(model: Model, program: Program, offset: int) -> Iterator[PartGuess]:
    """For the innermost node at `offset`. Each part is hidden by itself, with a mask for each token."""
    if model.form is not TREE:
        raise UserError(f"The model {model.manifest.name} reads text. Name a RASTaBERTa bundle with --model.")
    at, vocabulary = program.token_index(offset), model.vocabulary
    runs = [overlapping(program, body) for body in TREE.cut(program) if at in body]
    pieces: list[Piece] = []
    own = range(0)
    for node, more in rendered_entries(program, runs):
        if node and node.start <= offset < node.end:
            own = range(len(pieces), len(pieces) + len(more) - 1)
        pieces += more
    encoded = vocabulary.encode(pieces)
    if not own or not encoded.positions(own[-1]):
        raise UserError("There is no node at that place.")
    for part, hidden in (("role", own[:1]), ("type", own[1:2]), ("value", own[2:])):
        positions = [position for piece in hidden for position in encoded.positions(piece)]
        ids = [vocabulary.mask_id if index in positions else each for index, each in enumerate(encoded.ids)]
        first, *rest = model.predict(ids, positions).log_probs[:, : len(vocabulary.texts)]
        ending, ending_log_prob = [int(row.argmax()) for row in rest], sum(row.max() for row in rest)
        expected = {
            vocabulary.text([int(token), *ending]).removesuffix("{"): float(
                np.exp(first[token] + ending_log_prob)
            )
            for token in np.argsort(-first)[:_SHOWN]
        }
        yield PartGuess(part, "".join(pieces[piece].text for piece in hidden).removesuffix("{"), expected)
