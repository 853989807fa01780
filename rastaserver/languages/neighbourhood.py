"""Cutting a long document down to what bears on an edit, so that the first answer comes quickly."""

from dataclasses import replace
from functools import lru_cache

from rastaserver.languages.program import Program
from rastaserver.text.document import Document, Span, changed_span

_LONG = 3_000
_NEAR = 400
"""Both in tokens."""


def neighbourhood(earlier: Program, document: Document) -> Document | None:
    """`document` without the functions, classes and imports far from where it differs from `earlier`.

    What is known there about local variables is the same as in the whole. None if little would be saved.
    """
    if len(earlier.tokens) < _LONG:
        return None
    change = changed_span(earlier.document.text, document.text)
    first, last = earlier.token_index(change.start) - _NEAR, earlier.token_index(change.end) + _NEAR
    growth = len(document.text) - len(earlier.document.text)
    skipped, saved, done = [], 0, 0
    for body in _dispensable(earlier):
        if body.start >= done and (body.stop <= first or body.start > last):
            done = body.stop
            shift = growth if body.start > last else 0
            skipped.append(
                Span(earlier.tokens[body.start].start + shift, earlier.tokens[body[-1]].end + shift)
            )
            saved += len(body)
    return replace(document, skipped=tuple(skipped)) if saved > len(earlier.tokens) / 3 else None


@lru_cache(maxsize=2)
def _dispensable(program: Program) -> list[range]:
    """Runs of tokens, outermost first: imports, classes, and functions that are not inside another."""
    tokens, lines, captures = program.tokens, program.lines, program.syntax.captures

    def line_at(offset: int) -> int:
        return tokens[program.token_index(offset)].line

    defining = {
        line_at(each.start) for each in program.occurrences if each.role in ("function", "method", "class")
    }
    imports = (lines[line_at(each.start)] for each in program.occurrences if each.role == "import")
    runs, done = {range(line.first, line.stop) for line in imports if line.depth == 0}, 0
    nodes = [(node, kind) for kind in ("class", "function") for node in captures.get(f"scope.{kind}", ())]
    for node, kind in sorted(nodes, key=lambda pair: pair[0].start_byte):
        if node.start_byte < done or node.has_error:
            continue
        done = node.end_byte if kind == "function" else done
        header, last = line_at(node.start_byte), line_at(node.end_byte - 1)
        is_decorated = header > 0 and tokens[lines[header - 1].first].text == "@"
        # Only a definition that is a statement by itself can go with its header.
        is_alone = (
            header in defining and not is_decorated and tokens[lines[last].stop - 1].end <= node.end_byte
        )
        own = [line for line in lines[header : last + 1] if is_alone or line.depth > lines[header].depth]
        runs.update([range(own[0].first, own[-1].stop)] if own else ())
    return sorted(runs, key=lambda run: (run.start, -run.stop))
