"""Finding the code in R Markdown and Quarto."""

import re
from bisect import bisect_right
from collections.abc import Collection

from rastaserver.text.document import Document, Span
from rastaserver.text.notebook import magics
from rastaserver.text.source import Source

_FENCE = re.compile(r"[ \t\ufeff]*(`{3,}|~{3,})[ \t]*(.*?)[ \t]*")
_HEADER = re.compile(r"\{[ \t]*(\w+)[^\r\n]*\}")
_INLINE_CODE = re.compile(r"`(?:r[ \t#]|\{\w+\})[^`]{0,2000}`")
_OPTION = re.compile(r"[ \t]*#\|")
_QUOTED_CHUNK = re.compile(r">[ \t>]*`{3,}")


def read_literate(text: str, languages: Collection[str]) -> Source:
    chunks: list[tuple[str, Span]] = []
    embedded = [Span(*match.span()) for match in _INLINE_CODE.finditer(text)]
    whole = Document(text, "")
    fence, engine, start = "", "", 0
    for number in range(len(whole.line_starts)):
        span = whole.line_span(number)
        line = text[span.start : span.end]
        match = _FENCE.fullmatch(line.rstrip()[:2_000])
        header = match and match[1][0] == "`" and _HEADER.fullmatch(match[2])
        closes = match and fence and match[1].startswith(fence) and not match[2]
        # A new header also ends a chunk whose closing fence has not been typed yet.
        if closes or (header and engine and match and match[1] == fence):
            chunks.append((engine, Span(start, max(start, whole.line_span(number - 1).end))))
            fence = engine = ""
        if match and not fence and not closes and "`" not in _HEADER.sub("", match[2]):
            fence, engine = match[1], header[1].lower() if header else ""
            start = whole.line_starts[number + 1] if number + 1 < len(whole.line_starts) else len(text)
            embedded.append(span)
        elif engine and _OPTION.match(line):
            embedded.append(span)
        elif not fence and _QUOTED_CHUNK.match(line):
            embedded.append(Span(span.start, _end_of_quote(text, span.end)))
    if fence:
        chunks.append((engine, Span(start, len(text))))
    code = [span for name, span in chunks if name]
    embedded = [span for span in embedded if _OPTION.match(text, span.start) or not _overlaps(span, code)]
    documents = []
    for language in sorted({name for name, _ in chunks if name in languages}):
        own = tuple(span for name, span in chunks if name == language)
        others = [span for name, span in chunks if name and name != language]
        shell = [magic for span in own for magic in magics(text, span, language)]
        documents.append(Document(text, language, own, (*embedded, *others, *shell)))
    return Source(text, tuple(documents))


def _overlaps(span: Span, chunks: list[Span]) -> bool:
    index = bisect_right(chunks, span.start, key=lambda chunk: chunk.end)
    return index < len(chunks) and chunks[index].start < span.end


def _end_of_quote(text: str, start: int) -> int:
    match = re.compile(r"[\r\n][^>\r\n]").search(text, start)
    return match.start() if match else len(text)
