"""One Markdown file for each student, and the gradebook."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from rastaserver.classroom.comments.privacy import Censor
from rastaserver.classroom.comments.spreading import Delivery, Match
from rastaserver.classroom.output import write_atomically
from rastaserver.classroom.plain_text import csv_text, markdown_comment, markdown_text
from rastaserver.classroom.submissions import Submission

STUDENTS, GRADEBOOK, NEEDS_A_LOOK = "students", "gradebook.csv", "needs-a-look.csv"

_RECORD = ".written.json"
_UNSAFE_IN_NAME = re.compile(r"[^\w -]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)$)|^[ -]| $", re.IGNORECASE)
_LONGEST_NAME = 50


@dataclass(frozen=True)
class Written:
    censored: list[str]
    """The comments from which something was withheld."""
    kept: list[Path]
    """Files that the instructor has edited. What would have replaced them lies beside them."""


def write_handouts(deliveries: list[Delivery], censor: Censor, folder: Path, share_code: bool) -> Written:
    files: dict[str, str] = {}
    censored: dict[str, None] = {}
    gradebook: list[list[object]] = [["student", "id", "status", "comments", "closeness", "feedback", "file"]]
    looks: list[list[object]] = [["student", "id", "path", "reason"]]
    for delivery in deliveries:
        submission, matches = delivery.submission, delivery.matches
        texts = [censor.text_for(match.comment, submission, share_code) for match in matches]
        censored |= {
            m.comment.id: None for m, text in zip(matches, texts, strict=True) if text != m.comment.text
        }
        name = f"{STUDENTS}/{_file_name(submission)}.md"
        files[name] = "\n\n".join(_handout(delivery, texts, share_code)) + "\n"
        status = "needs a look" if delivery.concerns else "commented"
        ids = " ".join(match.comment.id for match in matches)
        least = min((round(match.closeness, 2) for match in matches), default="")
        gradebook.append([submission.student, submission.id, status, ids, least, "\n\n".join(texts), name])
        looks += [[submission.student, submission.id, submission.path, each] for each in delivery.concerns]
    files |= {GRADEBOOK: csv_text(gradebook), NEEDS_A_LOOK: csv_text(looks)}
    return Written(list(censored), _write_unless_edited(folder, files))


def _handout(delivery: Delivery, texts: list[str], share_code: bool) -> Iterator[str]:
    submission = delivery.submission
    yield f"# Feedback for {markdown_text(submission.student)}"
    if submission.files:
        yield "On " + ", ".join(markdown_text(file.name) for file in submission.files)
    if not texts:
        yield "There are no comments on this submission yet."
    heading = ""
    for match, text in zip(delivery.matches, texts, strict=True):
        if heading != _heading(match):
            yield (heading := _heading(match))
        yield markdown_comment(text)
        if share_code and not match.is_own:
            yield "It was written for this code:"
            for code in match.comment.example.code:
                yield "\n".join(f"    {line}" for line in code.document.code.strip().splitlines())


def _heading(match: Match) -> str:
    return "## On your work" if match.is_own or match.closeness == 1 else "## On solutions like yours"


def _file_name(submission: Submission) -> str:
    """It depends on this student alone, so it is the same on every run."""
    name = f"{submission.student.removesuffix(f' ({submission.id})')} {submission.id}".strip()
    safe = _UNSAFE_IN_NAME.sub("_", name)[:_LONGEST_NAME]
    return name if safe == name else f"{safe}-{_digest(name.encode('utf-8', 'replace'))[:8]}"


def _write_unless_edited(folder: Path, files: Mapping[str, str]) -> list[Path]:
    record: dict[str, str] = {}
    with suppress(OSError, msgspec.DecodeError):
        record = msgspec.json.decode((folder / _RECORD).read_bytes(), type=dict[str, str])
    kept = []
    try:
        for name, text in files.items():
            path, wanted = folder / name, _digest(text.encode("utf-8", "replace"))
            present = _digest(path.read_bytes()) if path.is_file() else None
            if present in (None, wanted, record.get(name)):
                if present != wanted:
                    write_atomically(path, text)
                record[name] = wanted
            elif wanted != record.get(name):
                write_atomically(path.with_name(f"{path.name}.new"), text)
                kept.append(path)
    finally:
        write_atomically(folder / _RECORD, json.dumps(record))
    return kept


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
