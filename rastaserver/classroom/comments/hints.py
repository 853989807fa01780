"""Feedback that a course ships: comments with a fingerprint in place of the student's code and name."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import msgspec

from model_export.errors import UserError
from rastaserver.classroom.closeness import SKETCH_BYTES, Fingerprint, closeness, fingerprint_of
from rastaserver.classroom.comments.file import Closeness, Code, Comment, read_versioned, stored_code
from rastaserver.classroom.comments.privacy import Censor
from rastaserver.classroom.comments.spreading import Matcher
from rastaserver.classroom.output import write_atomically
from rastaserver.classroom.structure import Work, readable_programs, work_in
from rastaserver.feedback.finding import Finding, Rule
from rastaserver.feedback.ignoring import Ignores
from rastaserver.languages.program import Program
from rastaserver.text.source import Source

FORMAT, VERSION = "rastaserver-hints", 1
RULE = Rule(
    "course-feedback",
    "hint",
    "What your instructor wrote about code like this.",
    """**Your instructor wrote this about a similar solution.** It was matched by structure alone, \
so decide for yourself whether it applies to yours.""",
)
MOST_IN_A_FILE = 3


class _Hint(msgspec.Struct, frozen=True):
    text: str
    language: str
    closeness: Closeness
    shape: str
    sketch: Annotated[bytes, msgspec.Meta(min_length=SKETCH_BYTES, max_length=SKETCH_BYTES)]


class _Hints(msgspec.Struct, frozen=True):
    format: str
    version: int
    hints: list[_Hint]
    starter: list[Code]


def write_hints(path: Path, comments: Iterable[Comment], starter: list[Source], censor: Censor) -> int:
    """An editor sees one file at a time, so a hint stands for the file that holds most of the example."""
    shared = [comment for comment in comments if comment.closeness]
    provided = [code for source in starter for code in stored_code("", source)]
    provided = list(dict.fromkeys([*provided, *(code for comment in shared for code in comment.starter)]))
    matcher, hints = Matcher([]), []
    for comment in shared:
        works = matcher.works(msgspec.structs.replace(comment, starter=tuple(provided)))
        main = max(works, key=lambda work: len(work.words), default=None)
        if main and comment.closeness and (example := fingerprint_of([main])).sketch:
            text, language = censor.text_for(comment, None), main.program.language.name
            hints.append(_Hint(text, language, comment.closeness, example.shape, example.sketch))
    encoded = msgspec.json.encode(_Hints(FORMAT, VERSION, hints, provided))
    write_atomically(path, msgspec.json.format(encoded).decode() + "\n")
    return len(hints)


def find_hints(path: Path, program: Program) -> list[Finding]:
    """The closest few, on the first line that the student wrote."""
    try:
        hints, starter = _load(path, path.stat().st_mtime_ns)
    except OSError as error:
        raise UserError(
            f"the setting `hints` names {path}, which cannot be read: {error.strerror}"
        ) from error
    ignores = Ignores(program)
    found = (f for f in _matching(hints, work_in(program, starter)) if not ignores.silences(f))
    return sorted(found, key=lambda finding: -finding.confidence)[:MOST_IN_A_FILE]


def _matching(hints: list[_Hint], work: Work) -> Iterator[Finding]:
    program, own = work.program, fingerprint_of([work])
    for hint in hints:
        score = closeness(own, Fingerprint(hint.shape, hint.sketch))
        if hint.language == program.language.name and score >= hint.closeness:
            line = program.lines[work.own_lines[0]]
            start, end = program.tokens[line.first].start, program.tokens[line.stop - 1].end
            yield Finding(
                RULE, start, end, f"On a solution like yours: {hint.text.strip()}", score, score, ()
            )


@lru_cache(maxsize=8)
def _load(path: Path, _modified: int) -> tuple[list[_Hint], list[Program]]:
    content = read_versioned(path, FORMAT, VERSION, _Hints)
    return content.hints, list(readable_programs(code.document for code in content.starter))
