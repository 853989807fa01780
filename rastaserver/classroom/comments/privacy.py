"""Taking other students' names and code out of a comment."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rastaserver.classroom.comments.file import Comment
from rastaserver.classroom.submissions import Submission
from rastaserver.text.document import Edit, Span, apply_edits

NAME_WITHHELD, CODE_WITHHELD = "(name withheld)", "(code withheld)"

_TOKEN = re.compile(r"\w+|\S")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_CODE_SPAN = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_SENTENCE_END = re.compile(r"(?:\A|[.!?:\n])[\s\"'(*-]*\Z")
_ADDRESSED = re.compile(r"[,:'\u2019]")
_QUOTED_TOKENS = 5
_SHORTEST_NAME, _SHORTEST_ID, _JOINED_NAME = 3, 5, 7


@dataclass(frozen=True)
class Person:
    student: str
    id: str = ""

    @property
    def parts(self) -> set[str]:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.student)
        return {part.casefold() for part in _LETTERS.findall(spaced)} - {"and", "submission", "student"}

    @property
    def labels(self) -> set[str]:
        """What identifies them wherever it stands, unlike a name that is also a word."""
        labels = {self.id} if len(self.id) >= _SHORTEST_ID else set()
        is_distinctive = len(self.student) >= _SHORTEST_NAME and not self.student.isalpha()
        return {label.casefold() for label in (*labels, *[self.student] * is_distinctive)}

    def is_called(self, word: str) -> bool:
        """Canvas joins names, as in `smithalice`."""
        word, joined = word.casefold(), self.student.casefold()
        is_joined = joined.isalpha() and len(joined) >= _JOINED_NAME and len(word) >= _SHORTEST_NAME
        return word in self.parts or (is_joined and (joined.startswith(word) or joined.endswith(word)))


class Censor:
    def __init__(self, submissions: Iterable[Submission], comments: Iterable[Comment]) -> None:
        self._people = {Person(each.student, each.id) for each in submissions}
        self._people |= {_author(comment) for comment in comments}
        self._mentions: dict[str, list[tuple[Span, str]]] = {}

    def is_name(self, word: str) -> bool:
        return any(person.is_called(word) for person in self._people)

    def text_for(self, comment: Comment, reader: Submission | None, share_code: bool = False) -> str:
        """What the reader may see of it. None stands for everyone."""
        if comment.id not in self._mentions:
            self._mentions[comment.id] = list(self._find_mentions(comment))
        own = Person(reader.student, reader.id) if reader else Person("")
        spans = [
            Edit(*span, NAME_WITHHELD)
            for span, name in self._mentions[comment.id]
            if name not in own.labels and not own.is_called(name)
        ]
        if not share_code:
            known = [code.document.text for code in comment.starter]
            known += [file.source.text for file in reader.files] if reader else []
            spans += [Edit(*span, CODE_WITHHELD) for span in _quotations(comment, known)]
        return apply_edits(comment.text, _joined(comment.text, spans))

    def _find_mentions(self, comment: Comment) -> Iterator[tuple[Span, str]]:
        text, author = comment.text, _author(comment)
        lowered = text.casefold()
        for label in {label for person in self._people for label in person.labels if label in lowered}:
            for match in re.finditer(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])", text, re.IGNORECASE):
                yield Span(*match.span()), label
        code = [match.span() for match in _CODE_SPAN.finditer(text)]
        parts = {part for person in self._people for part in person.parts}
        for match in _LETTERS.finditer(text):
            word, in_code = match.group(), any(start <= match.start() < end for start, end in code)
            is_capitalised = not word[0].islower()
            # `Long` and `Will` also start sentences, and `max` is also a function.
            is_proper = (
                is_capitalised
                and not in_code
                and (_ADDRESSED.match(text, match.end()) or not _SENTENCE_END.search(text[: match.start()]))
            )
            name = word.casefold()
            is_authors = author.is_called(word) and (
                is_capitalised or (name in author.parts and len(name) >= _SHORTEST_NAME and not in_code)
            )
            is_unmistakable = len(name) >= _JOINED_NAME and name in parts and not in_code
            if is_authors or is_unmistakable or (is_proper and self.is_name(word)):
                yield Span(*match.span()), name


def _author(comment: Comment) -> Person:
    return Person(comment.example.student, comment.example.id)


def _quotations(comment: Comment, known: list[str]) -> Iterator[Span]:
    """Runs of the example's tokens that the reader does not have already."""
    tokens = list(_TOKEN.finditer(comment.text))
    quoted = set(_runs(comment.text)) & {
        r for code in comment.example.code for r in _runs(code.document.text)
    }
    if quoted:
        quoted -= {run for text in known for run in _runs(text)}
    for index, run in enumerate(_runs(comment.text)):
        if run in quoted:
            yield Span(tokens[index].start(), tokens[index + _QUOTED_TOKENS - 1].end())


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    tokens = _TOKEN.findall(text)
    return zip(*(tokens[start:] for start in range(_QUOTED_TOKENS)), strict=False)


def _joined(text: str, edits: list[Edit]) -> list[Edit]:
    joined: list[Edit] = []
    for edit in sorted(edits):
        if joined and not text[joined[-1].end : edit.start].strip(" "):
            joined[-1] = joined[-1]._replace(end=max(edit.end, joined[-1].end))
        else:
            joined.append(edit)
    return joined
