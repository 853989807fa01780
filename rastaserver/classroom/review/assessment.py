"""Everything that the model has to say about one submission. It needs nothing from the rest of the class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import msgspec
import numpy as np

from model_export.errors import UserError
from rastaserver.classroom.closeness import Fingerprint, fingerprint_of
from rastaserver.classroom.review.doubts import Doubt, doubts_in, oddness
from rastaserver.classroom.review.embedding import embed
from rastaserver.classroom.structure import Work, phrases_of, words_of, work_in
from rastaserver.feedback import wrong_variable
from rastaserver.feedback.checking import Checking
from rastaserver.feedback.finding import Finding
from rastaserver.languages.program import Program, analyse
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.document import Document

MAX_TOKENS = 50_000
"""Of a student's own code in one file. More is a library or data, and would hold up the whole class."""

Files = Sequence[Sequence[Document]]
"""Each file of a submission, as each of its languages sees it."""


@dataclass(frozen=True)
class Assignment:
    """What is the same for every submission."""

    starter: tuple[Document, ...]
    settings: Settings


class Remark(msgspec.Struct, frozen=True):
    """A finding, as it is stored."""

    start: int
    end: int
    code: str
    severity: str
    message: str
    confidence: float
    replacements: tuple[str, ...]
    mistake: str
    """Equal for the same mistake in different students' code."""


class FileAssessment(msgspec.Struct):
    findings: list[Remark] = []
    doubts: list[Doubt] = []
    """Those that are shaded."""
    broken: list[int] = []
    """Where the lines with syntax errors start."""
    provided: list[tuple[int, int]] = []
    problem: str = ""


class Structure(msgspec.Struct, frozen=True):
    """What clustering reads. Arrays are kept as bytes, because a class of thousands is held at once."""

    fingerprint: Fingerprint
    vector: bytes
    words: bytes
    phrases: bytes


class Assessment(msgspec.Struct, frozen=True):
    files: list[FileAssessment]
    oddness: float
    structure: Structure


def assess(model: Model, assignment: Assignment, files: Files) -> Assessment:
    works, doubts, assessed = [], [], []
    for documents in files:
        assessed.append(file := FileAssessment())
        for document in documents:
            try:
                work = work_in(analyse(document), _programs(assignment.starter))
            except UserError as error:
                file.problem = str(error)
                continue
            works.append(work)
            if _is_too_long(work):
                file.problem = f"it has more than {MAX_TOKENS:,} tokens"
                continue
            program = work.program
            file.findings += _findings(model, work, assignment.settings)
            doubts += (own := doubts_in(model, work))
            file.doubts += [doubt for doubt in own if doubt.level]
            lines = (program.lines[number] for number in work.own_lines)
            file.broken += [program.tokens[line.first].start for line in lines if line.broken]
            file.provided += _provided_spans(work)
    return Assessment(assessed, oddness(doubts), structure_of(model, works))


def structure_of(model: Model, works: list[Work]) -> Structure:
    modest = [work for work in works if not _is_too_long(work)]
    words, phrases = (np.array(sorted(each(modest)), np.uint32).tobytes() for each in (words_of, phrases_of))
    return Structure(fingerprint_of(works), embed(model, modest).tobytes(), words, phrases)


def _is_too_long(work: Work) -> bool:
    return len(work.program.tokens) - len(work.provided) > MAX_TOKENS


@lru_cache(maxsize=1)
def _programs(starter: tuple[Document, ...]) -> list[Program]:
    return [analyse(document) for document in starter]


def _findings(model: Model, work: Work, settings: Settings) -> Iterator[Remark]:
    if not work.own_lines:
        return
    program = work.program
    checking = Checking(model, program, settings)
    while not checking.is_done:
        checking.step()
    for f in checking.findings(heed_ignores=False):
        if program.token_index(f.start) not in work.provided:
            code, severity, confidence = f.rule.code, f.rule.severity, round(f.confidence, 6)
            yield Remark(
                f.start, f.end, code, severity, f.message, confidence, f.replacements, _mistake(work, f)
            )


def _mistake(work: Work, finding: Finding) -> str:
    program = work.program
    if finding.rule is not wrong_variable.RULE:
        written = program.document.text[finding.start : finding.end].encode("utf-8", "replace").decode()
        is_slip = finding.rule.severity != "hint" and finding.replacements
        return f"`{written}`" + (
            f" where `{finding.replacements[0].strip()}` was expected" if is_slip else ""
        )
    line = program.lines[program.tokens[program.token_index(finding.start)].line]
    statement = ""
    for token in program.tokens[line.first : line.stop]:
        occurrence = program.occurrence_at.get(token.start)
        word = "_" if occurrence and occurrence.binding else token.text
        statement += token.gap + ("?" if token.start == finding.start else word)
    return f"The variable at ? in `{statement}`"


def _provided_spans(work: Work) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for index in sorted(work.provided):
        token = work.program.tokens[index]
        start = spans.pop()[0] if index - 1 in work.provided else token.start
        spans.append((start, token.end))
    return spans
