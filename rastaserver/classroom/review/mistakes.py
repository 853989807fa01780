"""The mistakes that most students made."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rastaserver.classroom.review.assessment import Assessment


@dataclass(frozen=True)
class Mistake:
    code: str
    description: str
    submissions: list[int]


def commonest_mistakes(assessments: Sequence[Assessment]) -> list[Mistake]:
    """A student who repeats a mistake counts once."""
    makers: dict[tuple[str, str], set[int]] = defaultdict(set)
    for index, assessment in enumerate(assessments):
        for file in assessment.files:
            for finding in file.findings:
                makers[finding.code, finding.mistake].add(index)
            if file.broken:
                makers["syntax-error", "Code that does not parse"].add(index)
    mistakes = [Mistake(*key, sorted(submissions)) for key, submissions in sorted(makers.items())]
    return sorted(mistakes, key=lambda mistake: -len(mistake.submissions))
