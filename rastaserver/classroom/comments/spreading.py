"""Deciding who gets which comment.

Every comment is compared with every submission by itself, and a student gets all that are close enough. So
neither a new comment nor a new submission can take a comment away from anyone.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from model_export.progress import Progress, silent
from rastaserver.classroom.closeness import Fingerprint, closeness, fingerprint_of
from rastaserver.classroom.comments.file import Code, Comment
from rastaserver.classroom.starter import starter_programs
from rastaserver.classroom.structure import Work, readable_programs, work_in
from rastaserver.classroom.submissions import Class, Submission
from rastaserver.languages.program import Program
from rastaserver.text.source import Source


@dataclass(frozen=True)
class Match:
    comment: Comment
    closeness: float
    is_own: bool = False
    """It was written for this student's submission."""


@dataclass
class Delivery:
    submission: Submission
    matches: list[Match] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    """Why the instructor should take a look."""


class Matcher:
    """Leaves out the starter code that a comment was written with, and this class's too."""

    def __init__(self, starter: Iterable[Source]) -> None:
        self._given = starter_programs(starter)
        self._starters: dict[tuple[Code, ...], list[Program]] = {}

    def starter(self, stored: tuple[Code, ...]) -> list[Program]:
        if stored not in self._starters:
            self._starters[stored] = [*readable_programs(code.document for code in stored), *self._given]
        return self._starters[stored]

    def works(self, comment: Comment) -> list[Work]:
        programs = readable_programs(code.document for code in comment.example.code)
        return [work_in(program, self.starter(comment.starter)) for program in programs]

    def example(self, comment: Comment) -> Fingerprint:
        return fingerprint_of(self.works(comment))

    def fingerprints(self, programs: Sequence[Program], comments: Sequence[Comment]) -> list[Fingerprint]:
        """Of one submission, for each comment."""
        prints = {
            stored: fingerprint_of(work_in(program, self.starter(stored)) for program in programs)
            for stored in {comment.starter for comment in comments}
        }
        return [prints[comment.starter] for comment in comments]


def spread(comments: Sequence[Comment], course: Class, progress: Progress = silent) -> list[Delivery]:
    matcher = Matcher(course.starter)
    examples = [matcher.example(comment) for comment in comments]
    owners = [_owner(comment, course.submissions) for comment in comments]
    deliveries = []
    for count, submission in enumerate(course.submissions):
        progress(f"Matching {len(course.submissions)} submissions", count / len(course.submissions))
        programs = list(readable_programs(d for file in submission.files for d in file.source.documents))
        prints = matcher.fingerprints(programs, comments)
        delivery, misses = Delivery(submission), []
        for comment, example, owner, own in zip(comments, examples, owners, prints, strict=True):
            # Having no code that can be read is no way of being alike.
            match = Match(comment, closeness(example, own) if programs else 0)
            if owner is submission:
                delivery.matches.append(Match(comment, 1, is_own=True))
                if not _is_author(comment, submission):
                    delivery.concerns.append(
                        f"got comment {comment.id}, written for this code under another name"
                    )
            elif comment.closeness and match.closeness >= comment.closeness:
                delivery.matches.append(match)
            elif not owner and _is_author(comment, submission):
                delivery.concerns.append(f"comment {comment.id} was written for another version of this work")
            elif comment.closeness:
                misses.append(match)
        if not delivery.matches:
            delivery.concerns.append(_why_none(programs, misses))
        delivery.matches.sort(key=lambda match: -match.closeness)
        deliveries.append(delivery)
    return deliveries


def _owner(comment: Comment, submissions: Sequence[Submission]) -> Submission | None:
    """The same content under the same name; or, for a personal comment, in a file that was only renamed."""
    holders = [each for each in submissions if each.digest == comment.example.digest]
    if authors := [each for each in holders if _is_author(comment, each)]:
        return authors[0]
    may_be_renamed = not (comment.closeness or comment.example.id) and len(holders) == 1 and holders[0].files
    return holders[0] if may_be_renamed and not any(_is_author(comment, s) for s in submissions) else None


def _is_author(comment: Comment, submission: Submission) -> bool:
    example = comment.example
    if example.id and submission.id:
        return example.id == submission.id
    # A name gets a suffix when a namesake turns up.
    has_suffix = submission.student.startswith(f"{example.student} (") and submission.digest == example.digest
    return has_suffix or example.student == submission.student


def _why_none(programs: list[Program], misses: list[Match]) -> str:
    if not programs:
        return "no code could be read"
    if not misses:
        return "no comment applies"
    nearest = max(misses, key=lambda match: match.closeness)
    return (
        f"no comment is close enough; the nearest, {nearest.comment.id}, is at {nearest.closeness:.2f} "
        f"and needs {nearest.comment.closeness:.2f}"
    )
