"""The forms in which a model can read code. A bundle's manifest names its own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from rastaserver.languages.program import Program
from rastaserver.languages.trees.writing import render_tree
from rastaserver.languages.windows import Piece, Window, cut, render, window_of

# In source tokens, each of which takes about four of the model's.
_TREE_BODY, _TREE_OVERLAP = 72, 16


@dataclass(frozen=True)
class Form:
    name: str
    cut: Callable[[Program], list[range]]
    window: Callable[[Program, range], Window]
    render: Callable[[Program, Iterable[range]], tuple[Piece, ...]]


def overlapping(program: Program, body: range) -> range:
    return range(max(body.start - _TREE_OVERLAP, 0), min(body.stop + _TREE_OVERLAP, len(program.tokens)))


def _sliding_window(program: Program, body: range) -> Window:
    return Window(body, render_tree(program, [overlapping(program, body)]))


TEXT = Form("text", cut, window_of, render)
TREE = Form("tree", partial(cut, size=_TREE_BODY), _sliding_window, render_tree)
FORMS = {form.name: form for form in (TEXT, TREE)}
