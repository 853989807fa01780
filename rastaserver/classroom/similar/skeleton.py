"""A submission with the easy disguises taken off: names, comments and the text of strings are set apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from model_export.errors import UserError
from rastaserver.classroom.canonical import chosen_tokens
from rastaserver.classroom.starter import starter_tokens
from rastaserver.classroom.submissions import Submission, SubmittedFile
from rastaserver.languages.program import Program, analyse
from rastaserver.text.document import Span

NAME, STRING = "<name>", "<string>"


class Word(NamedTuple):
    text: str
    """A token, or NAME or STRING in its place."""
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Of one language's code in one file."""

    file: SubmittedFile
    runs: list[list[Word]]
    """The student's own code, broken wherever starter code was left out."""
    comments: list[Span]
    """Docstrings too."""
    text: str
    """The file with the chosen names blanked, as those inside strings have to be."""


def skeletons_of(submission: Submission, starter: Sequence[Program], notes: list[str]) -> list[Skeleton]:
    """A file that cannot be analysed is left out, with a line in `notes`."""
    skeletons = []
    for file in submission.files:
        try:
            skeletons += [skeleton_of(file, analyse(each), starter) for each in file.source.documents]
        except UserError as error:
            notes.append(f"{file.path} was not compared: {error}")
    return skeletons


def skeleton_of(file: SubmittedFile, program: Program, starter: Sequence[Program]) -> Skeleton:
    provided, names = starter_tokens(program, starter), _names(program)
    comments = [Span(*node.byte_range) for node in program.syntax.captures.get("comment", ())]
    runs: list[list[Word]] = [[]]
    for tokens, word in _words(program, names):
        line = program.lines[program.tokens[tokens.start].line]
        if tokens.start in provided:
            runs.append([])
        elif word.text == STRING and tokens == range(line.first, line.stop):
            comments.append(Span(word.start, word.end))
        else:
            runs[-1].append(word)
    characters = list(program.document.text)
    for start, end in (
        *((program.tokens[index].start, program.tokens[index].end) for index in names),
        *((each.start, each.end) for each in program.occurrences if each.binding),
    ):
        characters[start:end] = "\0" * (end - start)
    return Skeleton(file, [run for run in runs if run], comments, "".join(characters))


def _names(program: Program) -> set[int]:
    """A class's name counts even in a language where it is no binding."""
    classes = (node.child_by_field_name("name") for node in program.syntax.captures.get("scope.class", ()))
    declared = {program.document.text[name.start_byte : name.end_byte] for name in classes if name}
    return {*chosen_tokens(program), *(i for i, token in enumerate(program.tokens) if token.text in declared)}


def _words(program: Program, names: set[int]) -> Iterator[tuple[range, Word]]:
    """Each word and its tokens. A string with code in it has several."""
    string_ends = {node.start_byte: node.end_byte for node in program.syntax.captures.get("string", ())}
    index = 0
    while index < len(program.tokens):
        token = program.tokens[index]
        if end := string_ends.get(token.start):
            stop, word = program.token_index(end - 1) + 1, Word(STRING, token.start, end)
        else:
            stop, word = index + 1, Word(NAME if index in names else token.text, token.start, token.end)
        yield range(index, stop), word
        index = stop
