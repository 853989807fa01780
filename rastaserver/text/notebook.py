"""Joining a Jupyter notebook's cells into one text, so that scopes span them."""

import json
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec

from model_export.errors import UserError
from rastaserver.text.document import Document, Span
from rastaserver.text.source import Source

# IPython's additions to the syntax. R's kernel has none, and there `!` and `%` start real code.
_LINE_START = r"(?:(?<=[\r\n])|\A)"
# A line that closes a multi-line string is no magic. A backslash continues one.
_REST_OF_MAGIC = r"""(?![^\r\n]*(?:\"{3}|'{3}))(?:\\\r?\n|[^\r\n])*"""
_ASSIGNMENT = r"(?:[\w.]+(?:[ \t]*,[ \t]*[\w.]+)*[ \t]*=[ \t]*(?=[%!]))?"
_LINE_MAGICS = {
    "python": re.compile(
        rf"{_LINE_START}[ \t]*{_ASSIGNMENT}((?:%[A-Za-z%]|!(?!=)|\?|[\w.]+\?\??(?![^\r\n])){_REST_OF_MAGIC})"
    ),
    "java": re.compile(rf"{_LINE_START}(%[A-Za-z%][^\r\n]*)"),
}
_KERNEL_LANGUAGES = {
    **dict.fromkeys(("ir", "irkernel", "ark", "xr", "webr"), "r"),
    **dict.fromkeys(("ijava", "jjava", "rapaio"), "java"),
    **dict.fromkeys(("node", "nodejs", "deno", "jslab"), "javascript"),
    **dict.fromkeys(("gophernotes", "gonb"), "go"),
    "xcpp": "c++",
    **{name: name for name in ("julia", "bash", "octave", "matlab", "scala", "kotlin", "rust")},
}
"""By the first word of a kernel's name, where that is not one of our languages."""
_FOREIGN_CELL = re.compile(r"\s*%%(?!time\b|timeit\b|capture\b|prun\b)\w")


class Cell(NamedTuple):
    text: str
    language: str
    """Empty for prose."""


def join_cells(cells: Sequence[Cell], languages: Collection[str]) -> Source:
    spans, start = [], 0
    for cell in cells:
        spans.append(Span(start, start + len(cell.text)))
        start += len(cell.text) + 2
    # After a cell that ends in a lone CR, a bare LF would merge with it into one line break.
    text = "".join(f"{cell.text}\r\n" for cell in cells)
    documents = []
    for language in sorted({cell.language for cell in cells if cell.language in languages}):
        chunks, embedded = [], []
        for cell, span in zip(cells, spans, strict=True):
            if cell.language == language and not _FOREIGN_CELL.match(cell.text):
                chunks.append(span)
                embedded += magics(text, span, language)
            elif cell.language:
                embedded.append(span)
        documents.append(Document(text, language, tuple(chunks), tuple(embedded)))
    return Source(text, tuple(documents), tuple(spans))


def magics(text: str, cell: Span, language: str) -> list[Span]:
    pattern = _LINE_MAGICS.get(language)
    return [Span(*match.span(1)) for match in pattern.finditer(text, *cell)] if pattern else []


class _CellMetadata(msgspec.Struct):
    vscode: dict[str, object] = {}
    """VS Code lets a cell have another language than its notebook."""


class _StoredCell(msgspec.Struct):
    cell_type: str
    source: object = ""
    metadata: _CellMetadata = msgspec.field(default_factory=_CellMetadata)

    def in_notebook_of(self, language: str) -> Cell:
        """nbformat asks readers to ignore a cell of an unknown type, whatever its `source` holds."""
        if self.cell_type not in ("code", "markdown", "raw"):
            return Cell("", "")
        own = str(self.metadata.vscode.get("languageId", language))
        lines = [self.source] if isinstance(self.source, str) else self.source
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise UserError("it is not a Jupyter notebook of format 4 (a cell's `source` is not text)")
        return Cell("".join(lines), own if self.cell_type == "code" else "")


class _Metadata(msgspec.Struct):
    language_info: dict[str, object] = {}
    kernelspec: dict[str, object] = {}

    def get_language(self, languages: Collection[str]) -> str:
        """The declared language, else the one in the kernel's name, else Python."""
        if declared := self.kernelspec.get("language") or self.language_info.get("name"):
            return str(declared).lower().rstrip("0123456789.")
        known = _KERNEL_LANGUAGES | {name: name for name in languages}
        names = (str(self.kernelspec.get(key, "")).lower() for key in ("display_name", "name"))
        words = (re.split(r"[^a-z+#]", name)[0] for name in names)
        return next((known[word] for word in words if word in known), "python")


class _StoredNotebook(msgspec.Struct):
    cells: list[_StoredCell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def read_notebook(text: str, languages: Collection[str]) -> Source:
    try:
        # Unlike msgspec's parser, this one lets undecoded bytes through, as in any other source.
        stored = msgspec.convert(json.loads(text), _StoredNotebook)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise UserError(f"it is not a Jupyter notebook of format 4 ({error})") from error
    language = stored.metadata.get_language(languages)
    if language not in languages:
        raise UserError(f"the notebook's language, {language}, is not supported")
    return join_cells([cell.in_notebook_of(language) for cell in stored.cells], languages)
