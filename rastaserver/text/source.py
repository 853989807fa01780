"""What a user has open or names on the command line: a script, a literate file or a notebook."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property

from rastaserver.text.document import Document, Origin, Position, Span


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    documents: tuple[Document, ...]
    """The same text as each of its languages sees it."""
    cells: tuple[Span, ...] = ()
    """Every cell of a notebook, prose included."""

    @classmethod
    def script(cls, text: str, language: str) -> Source:
        return cls(text, (Document(text, language),))

    @cached_property
    def whole(self) -> Document:
        """For converting positions."""
        return self.documents[0] if self.documents else Document(self.text, "")

    def with_origin(self, origin: Origin) -> Source:
        return replace(self, documents=tuple(replace(each, origin=origin) for each in self.documents))

    def document_at(self, offset: int) -> Document | None:
        """None outside code."""
        for document in self.documents:
            if document.chunks is None or any(start <= offset <= end for start, end in document.chunks):
                return None if any(start <= offset <= end for start, end in document.embedded) else document
        return None

    def locate(self, offset: int, encoding: str = "utf-32") -> tuple[int, Position]:
        """The cell, which is 0 outside notebooks, and the position within it."""
        cell = max(bisect_right(self.cells, offset, key=lambda span: span.start) - 1, 0)
        line, column = self.whole.position(offset, encoding)
        return cell, Position(line - self._first_line(cell), column)

    def coordinates(self, start: int, end: int) -> dict[str, int]:
        """As JSON output gives them: from 1, in code points, with an exclusive end."""
        (cell, first), (_, last) = self.locate(start), self.locate(end)
        return {
            **({"cell": cell + 1} if self.cells else {}),
            "line": first.line + 1,
            "column": first.column + 1,
            "end_line": last.line + 1,
            "end_column": last.column + 1,
        }

    def offset(self, cell: int, position: Position, encoding: str = "utf-32") -> int:
        offset = self.whole.offset(
            Position(position.line + self._first_line(cell), position.column), encoding
        )
        return min(offset, self.cells[cell].end) if self.cells else offset

    def _first_line(self, cell: int) -> int:
        return self.whole.position(self.cells[cell].start).line if self.cells else 0
