"""`rastaserver: ignore[code]` comments: reading them, and writing one where it is safe."""

import re

from rastaserver.feedback.finding import Finding
from rastaserver.languages.program import Program
from rastaserver.text.document import LINE_BREAK, Edit

_DIRECTIVE = re.compile(r"rastaserver:[ \t]*ignore\b(?:[ \t]*\[([^\]]{0,200})\])?")
_EVERY_CODE = "*"


class Ignores:
    """After code, a comment silences that line. On a line of its own, it silences the next statement's."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._silenced: set[tuple[int, str]] = set()
        document = program.document
        if "rastaserver:" not in document.text:
            return
        for comment in program.syntax.captures.get("comment", ()):
            for match in _DIRECTIVE.finditer(document.text, comment.start_byte, comment.end_byte):
                codes = (match[1] or _EVERY_CODE).replace(",", " ").split()
                self._silenced |= {(line, code) for line in self._lines(comment.start_byte) for code in codes}

    def silences(self, finding: Finding) -> bool:
        line = self._program.document.position(finding.start).line
        return (line, finding.rule.code) in self._silenced or (line, _EVERY_CODE) in self._silenced

    def _lines(self, comment: int) -> range:
        program, document = self._program, self._program.document
        own = document.position(comment).line
        following = program.token_index(comment)
        following += following < len(program.tokens) and program.tokens[following].start < comment
        if document.text[document.line_starts[own] : comment].strip() or following >= len(program.tokens):
            return range(own, own + 1)
        last = program.tokens[program.lines[program.tokens[following].line].stop - 1]
        return range(own, document.position(last.end).line + 1)


def ignore_edit(program: Program, finding: Finding) -> Edit | None:
    """At the end of the line, or else above the statement. None if a comment is safe in neither place."""
    document = program.document
    comment = f"{program.language.comment} rastaserver: ignore[{finding.rule.code}]"
    end = document.line_span(document.position(finding.start).line).end
    if _takes_comment(program, end):
        return Edit(end, end, f"  {comment}")
    first = program.tokens[program.lines[program.tokens[program.token_index(finding.start)].line].first]
    line = document.position(first.start).line
    start = document.line_starts[line]
    indent = document.text[start : first.start]
    if indent.strip() or (line and not _takes_comment(program, document.line_span(line - 1).end)):
        return None
    line_break = LINE_BREAK.search(document.text)
    return Edit(start, start, indent + comment + (line_break.group() if line_break else "\n"))


def _takes_comment(program: Program, line_end: int) -> bool:
    """False where the line ends inside a string, a block comment or markup, or in a line continuation."""
    captures, text = program.syntax.captures, program.document.text
    if text[line_end - 1 : line_end] == "\\":
        return False
    if any(node.start_byte < line_end <= node.end_byte for node in captures.get("markup", ())):
        return False
    # A grammar may count the CR of a CRLF as part of a line comment.
    return not any(
        node.start_byte < line_end and text[line_end : node.end_byte].strip("\r")
        for node in (*captures.get("string", ()), *captures.get("comment", ()))
        if node.end_byte > line_end
    )
