"""Whether tree sequences give back an equal tree: `python -m benchmarks.round_trip CORPUS`."""

from collections.abc import Iterator
from pathlib import Path

import tree_sitter
import typer

from model_training.corpus.rows import LANGUAGES, read_rows
from model_training.evaluation.samples import shuffled
from rastaserver.languages.program import Program, analyse
from rastaserver.languages.trees.reading import code_of
from rastaserver.languages.trees.writing import sequences_of
from rastaserver.text.document import Document


def main(corpus: Path, most: int = 10_000) -> None:
    for language in LANGUAGES:
        rows = shuffled(read_rows(corpus, language, "test"))[:most]
        programs = ((row, analyse(Document(row.code, language))) for row in rows)
        failures = [f"{row.package}/{row.path}" for row, program in programs if not survives(program)]
        print(f"{language}: {len(rows) - len(failures)} of {len(rows)} files", *failures[:5], sep="\n  ")


def survives(program: Program) -> bool:
    (sequence,) = sequences_of(program)
    language, code = code_of(sequence)
    return list(_tree(analyse(Document(code, language)))) == list(_tree(program))


def _tree(program: Program) -> Iterator[tuple[int, str | None, str, str]]:
    """Straight from the parser: each node's depth, field, type and, for a leaf or a string, its text."""
    captures, text = program.syntax.captures, program.document.text
    comments, strings = ({node.id for node in captures.get(name, ())} for name in ("comment", "string"))
    pending: list[tuple[int, str | None, tree_sitter.Node]] = [(0, None, program.syntax.trees[0].root_node)]
    while pending:
        depth, field, node = pending.pop()
        if node.id not in comments and node.type != "line_continuation":
            is_leaf = depth and (node.id in strings or not node.child_count)
            yield depth, field, node.type, text[node.start_byte : node.end_byte].strip() if is_leaf else ""
            pending += [
                (depth + 1, node.field_name_for_child(n), each) for n, each in enumerate(node.children)
            ]


if __name__ == "__main__":
    typer.run(main)
