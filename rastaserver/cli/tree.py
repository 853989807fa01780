"""`rastaserver tree`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from model_export.errors import UserError
from rastaserver.cli.cursor import program_at
from rastaserver.cli.options import DeviceOption, EncodingOption, ModelOption, chosen_model

_LARGEST_SEQUENCE = 100_000_000


def tree(
    file: Annotated[str, typer.Argument(help="Code; with --to-code, sequences, or - for standard input.")],
    to_code: Annotated[bool, typer.Option("--to-code", help="Turn sequences back into code.")] = False,
    predict: Annotated[
        bool, typer.Option("--predict", help="Show what the model expects of the node at FILE:LINE:COL.")
    ] = False,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Print a file's syntax tree as a sequence, one line for each cell."""
    if predict:
        _print_guesses(file, encoding, model, device)
        return
    try:
        output = "".join(_code(file) if to_code else _sequences(Path(file), encoding))
    except UserError as error:
        raise UserError(f"{file}: {error}.") from error
    # As bytes: a console's encoding would lose characters, and line breaks in strings would change.
    sys.stdout.buffer.write(output.encode("utf-8", "surrogateescape"))


def _sequences(path: Path, encoding: str | None) -> Iterator[str]:
    from rastaserver.languages.program import analyse
    from rastaserver.languages.syntax import first_error, parse_trees
    from rastaserver.languages.trees.writing import sequences_of
    from rastaserver.sources import read_source

    source = read_source(path, encoding)
    for program in map(analyse, source.documents):
        # A tree of rewritten syntax would not turn back into the same code.
        trees = parse_trees(program.document, replace(program.language, rewrites=()))
        if (error := first_error(trees)) is not None:
            place = source.coordinates(error, error)
            cell = f" of cell {place['cell']}" if "cell" in place else ""
            raise UserError(
                f"line {place['line']}{cell} has a syntax error or too recent syntax, so there is no tree"
            )
        yield from (f"{sequence}\n" for sequence in sequences_of(program))


def _code(file: str) -> Iterator[str]:
    from rastaserver.languages.trees.reading import code_of
    from rastaserver.text.decoding import decode
    from rastaserver.text.document import LINE_BREAK

    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
            data = stream.read(_LARGEST_SEQUENCE + 1)
    except OSError as error:
        raise UserError(f"it cannot be read: {error.strerror}") from error
    if len(data) > _LARGEST_SEQUENCE:
        raise UserError(f"it is too large: the limit is {_LARGEST_SEQUENCE:,} bytes")
    for number, line in enumerate(LINE_BREAK.split(decode(data)), 1):
        try:
            yield code_of(line.strip())[1] if line.strip() else ""
        except UserError as error:
            raise UserError(f"line {number} is not a tree sequence: {error}") from error


def _print_guesses(place: str, encoding: str | None, model: str | None, device: str) -> None:
    from rastaserver.feedback.node_guesses import guess_node

    _, program, offset = program_at(place, encoding)
    for guess in guess_node(chosen_model(model, device), program, offset):
        print(f"{guess.part}: {guess.written}")
        for text, probability in guess.expected.items():
            print(f"  {probability:6.1%}  {text}")
