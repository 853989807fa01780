"""A review's three files: the page, the same facts as JSON, and a row for each student as CSV."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from rastaserver.classroom.closeness import DEFAULT_CLOSENESS
from rastaserver.classroom.comments.file import FORMAT, VERSION, Comment, stored_code
from rastaserver.classroom.comments.spreading import Matcher
from rastaserver.classroom.output import write_atomically
from rastaserver.classroom.pages import write_page
from rastaserver.classroom.plain_text import write_csv
from rastaserver.classroom.review.approaches import Approaches
from rastaserver.classroom.review.assessment import Assessment, FileAssessment, Remark
from rastaserver.classroom.review.mistakes import commonest_mistakes
from rastaserver.classroom.submissions import Class, SubmittedFile

PAGE, JSON, CSV = "review.html", "review.json", "review.csv"
Record = dict[str, Any]


@dataclass(frozen=True)
class Review:
    path: Path
    course: Class
    assessments: list[Assessment]
    approaches: Approaches

    @cached_property
    def ranking(self) -> list[int]:
        """Least idiomatic first. Those with no code of their own come last."""
        return sorted(
            range(len(self.assessments)),
            key=lambda index: (index not in self.approaches.places, -self.assessments[index].oddness),
        )


def write_review(review: Review, comments: list[Comment], folder: Path) -> None:
    summary = _summary(review)
    write_atomically(folder / JSON, json.dumps(summary, indent=2) + "\n")
    write_csv(folder / CSV, _rows(summary))
    write_page(
        folder / PAGE, "review.html", title=review.path.name, data=_for_page(review, summary, comments)
    )


def _summary(review: Review) -> Record:
    students = [submission.student for submission in review.course.submissions]
    clusters = review.approaches.clusters
    numbers = {member: number for number, cluster in enumerate(clusters, 1) for member in cluster.members}
    submissions = [
        {"rank": rank, "cluster": numbers.get(index), **_submission(review, index)}
        for rank, index in enumerate(review.ranking, 1)
    ]
    return {
        "version": 1,
        "submissions": submissions,
        "clusters": [
            {
                "number": n,
                "representative": students[c.representative],
                "students": [students[i] for i in c.members],
            }
            for n, c in enumerate(clusters, 1)
        ],
        "inertias": [round(inertia, 3) for inertia in review.approaches.inertias],
        "mistakes": [
            {"code": m.code, "description": m.description, "students": [students[i] for i in m.submissions]}
            for m in commonest_mistakes(review.assessments)
        ],
        "notes": review.course.notes,
    }


def _submission(review: Review, index: int) -> Record:
    submission, assessment = review.course.submissions[index], review.assessments[index]
    files = list(zip(submission.files, assessment.files, strict=True))
    notes = [*submission.notes, *(f"{f.name} was not analysed: {a.problem}" for f, a in files if a.problem)]
    notes += [f"{file.name} has syntax errors" for file, assessed in files if assessed.broken]
    if files and index not in review.approaches.places and not any(a.problem for _, a in files):
        notes.append("has no statements of its own")
    return {
        "student": submission.student,
        "id": submission.id,
        "path": submission.path,
        "digest": submission.digest,
        "oddness": assessment.oddness,
        "place": review.approaches.places.get(index),
        "files": [file.path for file in submission.files],
        "findings": [_finding(file, finding) for file, assessed in files for finding in assessed.findings],
        "notes": notes,
    }


def _finding(file: SubmittedFile, finding: Remark) -> Record:
    return {
        "path": file.path,
        **file.source.coordinates(finding.start, finding.end),
        **{
            key: getattr(finding, key)
            for key in ("code", "severity", "message", "confidence", "replacements")
        },
    }


def _rows(summary: Record) -> Iterator[list[object]]:
    columns = ["rank", "student", "id", "oddness", "cluster"]
    yield [*columns, "findings", "files", "notes"]
    for row in summary["submissions"]:
        lists = ("; ".join(row[key]) for key in ("files", "notes"))
        yield [*(row[column] for column in columns), len(row["findings"]), *lists]


def _for_page(review: Review, summary: Record, comments: list[Comment]) -> Any:
    submissions = []
    for index, record in zip(review.ranking, summary["submissions"], strict=True):
        assessment = review.assessments[index]
        files = map(_shown_file, review.course.submissions[index].files, assessment.files, strict=False)
        fingerprint = assessment.structure.fingerprint
        submissions.append(
            record | {"files": list(files), "findings": len(record["findings"]), "fingerprint": fingerprint}
        )
    matcher = Matcher(review.course.starter)
    return msgspec.to_builtins(
        summary
        | {
            "submissions": submissions,
            "origin": hashlib.sha256(ascii(str(review.path.absolute())).encode()).hexdigest()[:16],
            "starter": [code for source in review.course.starter for code in stored_code("", source)],
            "feedback": {"format": FORMAT, "version": VERSION, "comments": comments},
            "examples": {comment.example.digest: matcher.example(comment) for comment in comments},
            "closeness": DEFAULT_CLOSENESS,
        }
    )


def _shown_file(file: SubmittedFile, assessed: FileAssessment) -> Record:
    return {
        "path": file.path,
        "name": file.name,
        "code": stored_code(file.name, file.source),
        "cells": [cell.start for cell in file.source.cells],
        **msgspec.structs.asdict(assessed),
    }
