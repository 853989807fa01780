"""Refusing a document whose undecoded bytes would change how it is parsed."""

import math
import re
from dataclasses import replace

from model_export.errors import UserError
from rastaserver.languages.language import Language
from rastaserver.languages.syntax import Syntax, first_error, parse
from rastaserver.text.decoding import ENCODING_REMEDY, UNDECODED
from rastaserver.text.document import Document, Span

# In Shift JIS, Big5 and GBK, the second byte of a character can be a backslash or a backtick.
_POSSIBLE_TRAIL_BYTE = re.compile(r"(?<=[^\x00-\x7f])[\\`]")


def refuse_misread_document(document: Document, syntax: Syntax, language: Language) -> None:
    """Undecoded bytes are harmless in prose, comments and strings, unless they move the end of one."""
    if not UNDECODED.search(document.text):
        return
    offset = _find_ambiguous_byte(document, syntax, language) or _find_byte_in_code(document, syntax)
    if offset is not None:
        line = document.position(offset).line + 1
        raise UserError(f"line {line} is not valid {document.encoding}; {ENCODING_REMEDY}")


def _find_byte_in_code(document: Document, syntax: Syntax) -> int | None:
    is_code = bytearray(len(document.text))
    for start, end in (Span(0, len(document.text)),) if document.chunks is None else document.chunks:
        is_code[start:end] = b"\1" * (end - start)
    for start, end in (*document.embedded, *_get_text_spans(syntax)):
        is_code[start:end] = bytes(end - start)
    return next(
        (match.start() for match in UNDECODED.finditer(document.text) if is_code[match.start()]), None
    )


def _find_ambiguous_byte(document: Document, syntax: Syntax, language: Language) -> int | None:
    """A possible trail byte that moves the end of a string or comment, unless the code parses further so."""
    match = _POSSIBLE_TRAIL_BYTE.search(document.code)
    if not match:
        return None
    alternative = parse(replace(document, text=_POSSIBLE_TRAIL_BYTE.sub("_", document.text)), language)
    if _get_text_spans(alternative) == _get_text_spans(syntax):
        return None
    return None if _get_valid_length(syntax) > _get_valid_length(alternative) else match.start()


def _get_text_spans(syntax: Syntax) -> set[tuple[int, int]]:
    return {node.byte_range for name in ("string", "comment") for node in syntax.captures.get(name, ())}


def _get_valid_length(syntax: Syntax) -> float:
    offset = first_error(syntax.trees)
    return math.inf if offset is None else offset
