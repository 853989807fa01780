"""Completing the rest of a line, where the model is confident and the result parses."""

import math
from dataclasses import replace

from rastaserver.feedback.completion import predict_at
from rastaserver.feedback.completion_context import word_at
from rastaserver.languages import LANGUAGES
from rastaserver.languages.syntax import has_error_in, is_in_comment_or_string
from rastaserver.model.model import Model
from rastaserver.text.document import Document, Span

_MOST_PASSES = 4
_SURE = math.log(0.85)
"""A token this likely is taken without asking again with the tokens before it filled in."""
_CONFIDENT = math.log(0.5)


def complete_line(model: Model, document: Document, offset: int) -> str | None:
    """The text to insert at the cursor."""
    language, text = LANGUAGES[document.language], document.text
    line = document.line_span(document.position(offset).line)
    if text[offset : line.end].strip() or is_in_comment_or_string(document, language, offset):
        return None
    start = word_at(document, offset).start
    typed, written, log_prob = text[start:offset], "", 0.0
    for _ in range(_MOST_PASSES):
        draft = _with(document, Span(start, offset), written)
        at = start + len(written)
        for index, slot in enumerate(predict_at(model, draft, Span(at, at))):
            token = int(slot.argmax())
            if index and slot[token] < _SURE:
                break
            piece, line_break, _rest = model.vocabulary.texts[token].partition("\n")
            written += piece if written or not text[:start].endswith(" ") else piece.lstrip(" ")
            log_prob += float(slot[token])
            if log_prob < _CONFIDENT or not (written.startswith(typed) or typed.startswith(written)):
                return None
            if line_break:
                finished = _with(document, Span(start, offset), written)
                parses = not has_error_in(finished, language, Span(line.start, start + len(written)))
                return (written[len(typed) :].rstrip() or None) if parses else None
    return None


def _with(document: Document, span: Span, text: str) -> Document:
    growth = len(text) - (span.end - span.start)

    def moved(each: Span) -> Span:
        return Span(
            each.start + growth * (each.start > span.start), each.end + growth * (each.end >= span.end)
        )

    return replace(
        document,
        text=document.text[: span.start] + text + document.text[span.end :],
        chunks=document.chunks and tuple(map(moved, document.chunks)),
        embedded=tuple(map(moved, document.embedded)),
    )
