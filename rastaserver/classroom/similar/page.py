"""Ranked pairs as one page, with both submissions whole and their matching regions marked."""

from collections.abc import Iterator
from pathlib import Path

from rastaserver.classroom.pages import write_page
from rastaserver.classroom.similar.comparison import CAUTION, Comparison
from rastaserver.classroom.similar.evidence import Place
from rastaserver.classroom.similar.scoring import Pair
from rastaserver.classroom.submissions import SubmittedFile


def write_pairs(path: Path, comparison: Comparison, pairs: list[Pair], show: int) -> None:
    write_page(
        path,
        "similar.html",
        submissions=comparison.submissions,
        notes=comparison.notes,
        pairs=pairs,
        evidence=[comparison.evidence(pair) for pair in pairs[:show]],
        stretches=_stretches,
        caution=CAUTION,
    )


def _stretches(file: SubmittedFile, places: list[Place]) -> Iterator[tuple[str, int | None]]:
    """The file's text in pieces, each with the number of its region if it is one."""
    text, done = file.source.text, 0
    for number, place in sorted(enumerate(places, 1), key=lambda each: each[1].start):
        if place.file is file:
            yield text[done : place.start], None
            yield text[place.start : place.end], number
            done = place.end
    yield text[done:], None
