"""The lines that get no findings because their statement has a syntax error."""

from typing import NamedTuple

from rastaserver.languages.program import Program
from rastaserver.languages.syntax import first_error
from rastaserver.text.source import Source


class LineRange(NamedTuple):
    """Counted from 1, with both ends included."""

    cell: int | None
    first: int
    last: int

    def __str__(self) -> str:
        lines = f"line {self.first}" if self.first == self.last else f"lines {self.first}-{self.last}"
        return lines if self.cell is None else f"{lines} of cell {self.cell}"


def find_skipped_lines(source: Source, programs: list[Program]) -> list[LineRange]:
    """In order, with adjacent ranges merged."""
    ranges: list[LineRange] = []
    for start, end in sorted(span for program in programs for span in _get_error_spans(program)):
        position = source.coordinates(start, end)
        current = LineRange(position.get("cell"), position["line"], position["end_line"])
        if ranges and ranges[-1].cell == current.cell and current.first <= ranges[-1].last + 1:
            ranges[-1] = ranges[-1]._replace(last=max(ranges[-1].last, current.last))
        else:
            ranges.append(current)
    return ranges


def _get_error_spans(program: Program) -> list[tuple[int, int]]:
    """An error in text that has no tokens, such as a Java import, breaks no line but is still reported."""
    text = program.document.text
    spans = [(start, start + len(text[start:end].rstrip())) for start, end in program.broken_spans]
    offset = first_error(program.syntax.trees)
    return spans if spans or offset is None else [(offset, offset)]
