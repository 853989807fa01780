"""A class's submissions, from a folder or zip as a course platform exports it."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from model_export.errors import UserError
from rastaserver.classroom.entries import Entry, read_entries
from rastaserver.classroom.platforms import Roster, Upload, is_platform_name
from rastaserver.settings import load_settings
from rastaserver.sources import FORMATS
from rastaserver.text.document import LINE_BREAK
from rastaserver.text.source import Source

_COPY_MARK = re.compile(
    r"(?: ?\(\d+\)|[ _-]+(?:copy|resubmission|resubmit|late|final|v\d+))+$", re.IGNORECASE
)
_FILES_OF_ONE_STUDENT = 3
_OTHERS_NAMED = 5


@dataclass(frozen=True, eq=False)
class SubmittedFile:
    path: str
    """Starts with the class's folder or zip. A zip appears in it as a folder."""
    source: Source
    name: str = ""
    """The path within the submission."""


@dataclass(frozen=True, eq=False)
class Submission:
    student: str
    """Unique in the class."""
    path: str
    files: list[SubmittedFile]
    """Empty if nothing could be read."""
    id: str = ""
    """The platform's identifier for the student, if it gives one."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def digest(self) -> str:
        """Of the content alone: file names, their order and line endings do not count."""
        texts = sorted(LINE_BREAK.sub("\n", file.source.text).rstrip() for file in self.files)
        return hashlib.sha256("\0".join(texts).encode("utf-8", "surrogatepass")).hexdigest()[:24]


@dataclass(frozen=True, eq=False)
class Class:
    submissions: list[Submission]
    starter: list[Source]
    notes: list[str]
    """What was skipped or had to be guessed, each submission's notes included."""


def read_class(
    path: Path, starter: Path | None = None, skip: Iterable[Path] = (), encoding: str | None = None
) -> Class:
    """`skip` names files and folders that may lie among the submissions and are none.

    `encoding` overrides the setting that applies to `path`. Students' own settings files are not read.
    """
    encoding = encoding or load_settings(path if path.is_dir() else path.parent, {}).encoding
    entries, root, notes = read_entries(path, encoding), path, []
    if path.is_file() and path.suffix.lower() in FORMATS:
        root = path.parent
    for other in [*skip, *([starter] if starter else [])]:
        if other.resolve().is_relative_to(root.resolve()) and (
            parts := other.resolve().relative_to(root.resolve()).parts
        ):
            entries = [entry for entry in entries if entry.parts[: len(parts)] != parts]
    while wrapper := _wrapper(entries, in_zip=root.is_file()):
        root /= wrapper
        entries = [replace(entry, parts=entry.parts[1:]) for entry in entries if entry.parts[0] == wrapper]
        entries = [entry for entry in entries if entry.parts]
        notes.append(f"Took what is in {root} as the submissions.")
    submissions = _told_apart([_submission(root, uploads) for uploads in _by_student(entries)])
    if not any(submission.files for submission in submissions):
        raise UserError(
            f"{path} holds no code that can be read. It should have a file or a folder for each student, "
            f"with files that end in {', '.join(FORMATS)}."
        )
    notes += [f"{submission.student}: {note}" for submission in submissions for note in submission.notes]
    return Class(submissions, read_starter(starter, encoding) if starter else [], notes)


def read_starter(path: Path, encoding: str) -> list[Source]:
    entries = read_entries(path, encoding)
    for entry in entries:
        if entry.problem:
            raise UserError(f"The starter file {'/'.join(entry.parts)} cannot be used: {entry.problem}.")
    sources = [entry.source for entry in entries if entry.source]
    if not sources:
        raise UserError(f"{path} holds no starter code. Name the files that students were given.")
    return sources


def _wrapper(entries: list[Entry], in_zip: bool) -> str | None:
    """The only folder, if it holds the class rather than one student's work."""
    tops = {entry.parts[0] for entry in entries if entry.source}
    if len(tops) != 1 or is_platform_name(top := tops.pop()):
        return None
    inside = {entry.parts[1] for entry in entries if entry.source and len(entry.parts) > 1}
    has_neighbours = any(len(e.parts) > 1 and e.parts[0] != top for e in entries)
    is_class = any(map(is_platform_name, inside)) or len(inside) > (1 if in_zip else _FILES_OF_ONE_STUDENT)
    return top if is_class and not has_neighbours else None


def _by_student(entries: list[Entry]) -> Iterator[list[tuple[Upload, list[Entry]]]]:
    roster = Roster(entries)
    tops: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        tops[entry.parts[0]].append(entry)
    students: dict[tuple[str, str], list[tuple[Upload, list[Entry]]]] = defaultdict(list)
    for top, own in tops.items():
        is_folder = any(entry.is_folder or len(entry.parts) > 1 for entry in own)
        upload = roster.upload(top, is_folder)
        # A loose file of another kind, such as a grade sheet, is nobody's.
        if is_folder or upload.id or own[0].source or own[0].problem:
            # Nothing but the platform's identifier shows that two uploads are one student's.
            students[("id", upload.id) if upload.id else ("path", top)].append((upload, own))
    yield from students.values()


def _submission(root: Path, uploads: list[tuple[Upload, list[Entry]]]) -> Submission:
    latest: dict[str, str] = defaultdict(str)
    for upload, _ in uploads:
        latest[upload.slot] = max(latest[upload.slot], upload.attempt)
    files, notes, others, tops = [], [], [], []
    for upload, entries in uploads:
        if upload.attempt != latest[upload.slot]:
            if upload.file or not entries[0].record:
                notes.append(f"resubmitted; left out the earlier {entries[0].parts[0]}")
            continue
        tops.append(entries[0].parts[0])
        notes += ["submitted late"] * upload.is_late
        for entry in entries:
            name = "/".join(entry.parts[1:]) or upload.file or entry.parts[0]
            if entry.problem:
                notes.append(f"{name} was not read: {entry.problem}")
            elif entry.source and not entry.source.text.strip():
                notes.append(f"{name} is empty")
            elif entry.source:
                files.append(SubmittedFile(str(root.joinpath(*entry.parts)), entry.source, name))
            elif not entry.is_folder and not entry.record:
                others.append(name)
    if not files:
        found = ", ".join(others[:_OTHERS_NAMED])
        notes.append("no code was found" + (f", only {found}" if found else ""))
    repeated = [name for name, count in Counter(file.name for file in files).items() if count > 1]
    notes += [f"has several files called {name}; all were taken" for name in repeated]
    path = str(root / tops[0]) if len(tops) == 1 or not files else files[0].path
    # macOS stores an accent apart from its letter, and the name must equal the one that a comment has.
    student = unicodedata.normalize("NFC", uploads[0][0].name)
    return Submission(student, path, files, uploads[0][0].id, list(dict.fromkeys(notes)))


def _told_apart(submissions: list[Submission]) -> list[Submission]:
    """Makes names unique, and points out those that may be one person's."""
    alike: dict[str, list[Submission]] = defaultdict(list)
    for submission in submissions:
        alike[_COPY_MARK.sub("", submission.student).casefold()].append(submission)
    result = []
    for group in alike.values():
        names = Counter(submission.student.casefold() for submission in group)
        for submission in group:
            student, notes = submission.student, submission.notes
            if names[student.casefold()] > 1:
                student = f"{student} ({submission.id or Path(submission.path).name})"
            if len(group) > 1:
                doubt = "the platform's identifiers differ" if submission.id else "one may be a resubmission"
                notes = [*notes, f"{len(group)} submissions have this name and were kept apart; {doubt}"]
            result.append(replace(submission, student=student, notes=notes))
    return sorted(result, key=lambda submission: (submission.student.casefold(), submission.path))
