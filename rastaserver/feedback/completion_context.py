"""What the text before a cursor says about the word there. It is read lexically: half a line has no tree."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from rastaserver.languages import LANGUAGES
from rastaserver.languages.language import Language
from rastaserver.languages.syntax import is_in_comment_or_string
from rastaserver.text.document import Document, Span

_MAX_LINE_LENGTH = 200
_ONLY_CLOSERS = re.compile(r"[\s)\]};:]*")
# The word continues a numeric literal, or follows its dot or an ellipsis.
_NO_NAME_PREFIX = re.compile(r"(?:\d|(?<![\w$])\d\w*\.|\.\.)$")
_RECEIVER = re.compile(r"(?<![\w.)\]])[^\W\d][\w.]*$")


class Role(Enum):
    EXPRESSION = auto()
    MEMBER = auto()
    MODULE = auto()
    """The name of a module to import, or one part of it."""
    DECLARATION = auto()
    """A name that the student is free to choose."""


@dataclass(frozen=True)
class CompletionContext:
    word: Span
    prefix: str
    """The part of the word before the cursor."""
    role: Role
    receiver: str = ""
    """The dotted name whose member the word is. Empty if there is none, or it is another expression."""
    is_imported: bool = False
    """The word is part of an import, so `receiver` is a module's own name and no variable."""


def get_context(document: Document, offset: int) -> CompletionContext | None:
    """None where no name can be typed."""
    language, word = LANGUAGES[document.language], word_at(document, offset)
    line_start = document.line_starts[document.position(offset).line]
    before = document.text[max(line_start, word.start - _MAX_LINE_LENGTH) : word.start]
    prefix = document.text[word.start : offset]
    if _NO_NAME_PREFIX.search(before) or is_in_comment_or_string(document, language, offset):
        return None
    if language.import_prefix and (match := language.import_prefix.search(before)):
        groups = match.groupdict()
        role = Role.MEMBER if groups.get("module") else Role.MODULE
        return CompletionContext(
            word, prefix, role, groups.get("module") or groups.get("package") or "", True
        )
    if (receiver := _get_receiver(before, language)) is not None:
        return CompletionContext(word, prefix, Role.MEMBER, receiver)
    if before.endswith("."):
        return None
    # A list of parameters may have started on an earlier line.
    is_declared = language.declaration_prefix.search(
        document.text, max(word.start - _MAX_LINE_LENGTH, 0), word.start
    )
    role = Role.DECLARATION if is_declared else Role.EXPRESSION
    return CompletionContext(word, prefix, role)


def _get_receiver(before: str, language: Language) -> str | None:
    """The name before the member operator that ends `before`. None if no such operator ends it."""
    operator = next((each for each in language.member_operators if before.endswith(each)), None)
    if operator is None:
        return None
    match = _RECEIVER.search(before.removesuffix(operator))
    return match[0] if match else ""


def word_at(document: Document, offset: int) -> Span:
    """The name that the cursor is in or just after. It is empty where there is none."""
    start, end = document.line_span(document.position(offset).line)
    pattern = LANGUAGES[document.language].name_pattern
    for match in pattern.finditer(document.text, max(start, offset - _MAX_LINE_LENGTH), end):
        if match.end() >= offset:
            return Span(*match.span()) if match.start() <= offset else Span(offset, offset)
    return Span(offset, offset)


def is_at_line_end(document: Document, offset: int) -> bool:
    """Whether only closing brackets, which an editor may have inserted, follow `offset` in its line."""
    line_end = document.line_span(document.position(offset).line).end
    return _ONLY_CLOSERS.fullmatch(document.text, offset, line_end) is not None
