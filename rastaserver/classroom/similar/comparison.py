"""Comparing a class. The command and the benchmark both start here."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from model_export.errors import UserError
from model_export.progress import Progress, silent
from rastaserver.classroom.similar.evidence import Evidence, evidence_between
from rastaserver.classroom.similar.scoring import Census, Pair, ranked_pairs
from rastaserver.classroom.similar.skeleton import Skeleton, skeleton_of, skeletons_of
from rastaserver.classroom.similar.traits import Key, Kind, traits_of
from rastaserver.classroom.starter import starter_programs
from rastaserver.classroom.submissions import Class, Submission, SubmittedFile
from rastaserver.languages.program import Program
from rastaserver.sources import find_sources, read_source
from rastaserver.text.source import Source

CAUTION = (
    "A score is no proof: short tasks, shared teaching and allowed teamwork all make honest work alike. "
    "Read the code, and talk to the students."
)
_LEAST_REMARKABLE = 0.75
_FEWEST_FOR_A_MEDIAN, _ROWS_SAMPLED = 8, 50


class Comparison:
    def __init__(self, group: Class, progress: Progress = silent) -> None:
        self.submissions = group.submissions
        self.notes = list(group.notes)
        self._starter = starter_programs(group.starter)
        self._provided = {key for program in self._starter for key in _provided_keys(program)}
        self._census = Census(self._read(progress))

    def pairs(self, min_score: float, only: int | None = None) -> Iterator[Pair]:
        """Most alike first. `only` keeps the pairs of one submission, which is then on the left."""
        return ranked_pairs(self._census, range(self._census.size) if only is None else [only], min_score)

    def remarkable_score(self) -> float:
        """Halfway from the class's median to 1: in a very short exercise, honest work scores high too."""
        size = self._census.size
        if size < _FEWEST_FOR_A_MEDIAN:
            return _LEAST_REMARKABLE
        rows = range(0, size, -(-size // _ROWS_SAMPLED))
        median = np.median([np.delete(self._census.scores(row), row) for row in rows])
        return max(round(float(1 + median) / 2, 2), _LEAST_REMARKABLE)

    def evidence(self, pair: Pair) -> Evidence:
        return evidence_between(self._skeletons(pair.left, []), self._skeletons(pair.right, []), self._census)

    def _read(self, progress: Progress) -> Iterator[Iterator[Key]]:
        """Only the traits are kept, so that a large class needs little memory."""
        for index in range(len(self.submissions)):
            progress("Reading the submissions", index / len(self.submissions))
            traits = (trait for each in self._skeletons(index, self.notes) for trait in traits_of(each))
            yield (trait.key for trait in traits if trait.key not in self._provided)

    def _skeletons(self, index: int, notes: list[str]) -> list[Skeleton]:
        return skeletons_of(self.submissions[index], self._starter, notes)


def including(group: Class, path: Path, encoding: str | None = None) -> tuple[Class, int]:
    """The class, and the place in it of the submission at `path`, which is added if it is from elsewhere."""
    wanted = path.resolve()
    for index, submission in enumerate(group.submissions):
        if any(
            Path(each).resolve() == wanted for each in (submission.path, *(f.path for f in submission.files))
        ):
            return group, index
    files = []
    for found in find_sources(path):
        try:
            files.append(SubmittedFile(str(found), read_source(found, encoding), found.name))
        except UserError as error:
            raise UserError(f"{found} cannot be compared: {error}.") from error
    if not files:
        raise UserError(f"{path} holds no code. Name a submission's file or folder.")
    added = Submission(path.name, str(path), files)
    return replace(group, submissions=[*group.submissions, added]), len(group.submissions)


def _provided_keys(starter: Program) -> Iterator[Key]:
    """The starter's names, comments and messages count for nothing, wherever a student repeats them."""
    file = SubmittedFile("", Source(starter.document.text, (starter.document,)))
    keys = (trait.key for trait in traits_of(skeleton_of(file, starter, ())))
    return (key for key in keys if key[0] in (Kind.STRING, Kind.REMARK))
