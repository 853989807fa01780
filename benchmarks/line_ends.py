"""What Enter does at each line end, in an editor that accepts the first completion.

`python -m benchmarks.line_ends CORPUS --data DATA`. Each line is finished twice: as the last line of the
file so far, and with the rest of the file below it. Exits with 1 if a list is open at any line end.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer

from benchmarks.programs import LANGUAGES, student_programs
from rastaserver.cli.options import ModelOption, chosen_model
from rastaserver.feedback.completion import complete
from rastaserver.feedback.completion_context import get_context, word_at
from rastaserver.languages.program import analyse
from rastaserver.lsp.server import COMPLETION_TRIGGERS
from rastaserver.text.document import Document


def main(
    corpus: Path,
    data: Path = typer.Option(),  # noqa: B008
    count: int = 300,
    skip: int = 0,
    model: ModelOption = None,
    language: list[str] | None = None,
) -> None:
    loaded, has_failed = chosen_model(model, "auto"), False
    for name in language or LANGUAGES:
        counts: Counter[str] = Counter()
        for code in student_programs(corpus, data, name)[skip : skip + count]:
            counts["programs"] += 1
            counts["line ends"] += sum(bool(line.strip()) for line in code.splitlines())
            whole = analyse(Document(code, name))
            for document, offset in list_requests(code, name):
                counts["requests"] += 1
                if get_context(document, offset) is None:
                    continue  # `complete` returns nothing here, and the analysis is slow.
                program = whole if document.text == code else analyse(document)
                items = complete(loaded, document, offset, program, while_typing=True)
                if items:
                    is_changed = items[0].text != document.text[word_at(document, offset).start : offset]
                    counts["text changed" if is_changed else "Enter only closes the list"] += 1
                    print(f"  {document.text[:offset].splitlines()[-1].strip()!r} -> {items[0].text}")
                    has_failed = True
        print(name, dict(counts), flush=True)
    raise typer.Exit(int(has_failed))


def list_requests(code: str, language: str) -> Iterator[tuple[Document, int]]:
    """An editor asks for completions after a word character or a trigger character."""
    for match in re.finditer(rf"[\w{re.escape(''.join(COMPLETION_TRIGGERS))}]$", code, re.MULTILINE):
        yield Document(code[: match.end()], language), match.end()
        yield Document(code, language), match.end()


if __name__ == "__main__":
    typer.run(main)
