"""One vector for a submission: the mean of the model's states over the student's own lines."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rastaserver.classroom.canonical import canonical
from rastaserver.classroom.structure import Work
from rastaserver.model.model import Model


def embed(model: Model, works: Iterable[Work]) -> NDArray[np.float32]:
    """The model sees canonical names, so renaming cannot move it. Zero if the student wrote nothing."""
    total, count = np.zeros(model.manifest.hidden_size), 0
    # Sorted, so that the files' names and order cannot change even the rounding.
    for ids in sorted(ids for work in works for ids in _windows(model, work)):
        total += model.remember((embed, tuple(ids)), partial(_sum_of_states, model, ids))
        count += len(ids) - 2
    return (total / max(count, 1)).astype(np.float32)


def _sum_of_states(model: Model, ids: list[int]) -> NDArray[np.float32]:
    """Each at unit length, because a few tokens have states that are far longer than the rest."""
    states = model.runtime.states([ids])[0][1:-1]
    return np.asarray((states / (np.linalg.norm(states, axis=1, keepdims=True) + 1e-9)).sum(0))


def _windows(model: Model, work: Work) -> Iterator[list[int]]:
    program, own_lines = canonical(work.program, work.provided), set(work.own_lines)
    for body in model.form.cut(program):
        if own := [range(i, i + 1) for i in body if program.tokens[i].line in own_lines]:
            yield model.vocabulary.encode(model.form.render(program, own)).ids
