"""`rastaserver search`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from model_export.errors import UserError
from rastaserver.cli.options import EncodingOption

if TYPE_CHECKING:
    from rastaserver.classroom.search.index import Hit


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def search(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY PATH...",
            help="What the function does, then the files and folders to search (default: this folder).",
            show_default=False,
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Results for each query.")] = 10,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One query a line, in place of QUERY.")
    ] = None,
    format: Format = Format.TEXT,
    model: Annotated[str | None, typer.Option(help="Another search encoder's name or folder.")] = None,
    encoding: EncodingOption = None,
) -> None:
    """Find functions from a description. The first use downloads a small model."""
    from model_export.terminal import terminal_progress
    from rastaserver.classroom.search.encoder import Encoder
    from rastaserver.classroom.search.index import Index, readable
    from rastaserver.cli.terminal import printable
    from rastaserver.model.store import obtain_search_bundle
    from rastaserver.sources import find_sources

    def skip(path: Path, error: UserError) -> None:
        print(printable(f"{path}: not searched: {error}"), file=sys.stderr)

    asked, paths = _queries_and_paths(arguments or [], queries)
    sources = dict(readable((file for path in paths for file in find_sources(path)), skip, encoding))
    if not sources:
        raise UserError("There is nothing to search. Name files or folders with source code.")
    with terminal_progress() as progress:
        index = Index(Encoder(obtain_search_bundle(model, progress)), sources, progress)
    if format is Format.JSON:
        print(
            json.dumps([_record(query, hit) for query in asked for hit in index.search(query, top)], indent=2)
        )
        return
    for query in asked:
        if queries:
            print(printable(query))
        for hit in index.search(query, top):
            record = _record(query, hit)
            place = f"{hit.path}{f':cell {cell}' if (cell := record.get('cell')) else ''}:{record['line']}"
            print(printable(f"{hit.score:5.2f}  {place}  {hit.entry.title}  {hit.entry.summary}".rstrip()))


def _queries_and_paths(arguments: list[str], file: Path | None) -> tuple[list[str], list[Path]]:
    from rastaserver.text.decoding import decode_strictly
    from rastaserver.text.document import LINE_BREAK

    try:
        lines = LINE_BREAK.split(decode_strictly(file.read_bytes())) if file else arguments[:1]
    except (OSError, UserError) as error:
        raise UserError(f"Cannot read the queries in {file}: {error}.") from error
    if not (queries := [line for line in lines if line.strip()]):
        raise UserError(
            'There is no query. Describe the function, as in: rastaserver search "parse a date" src'
        )
    paths = [Path(each) for each in (arguments if file else arguments[1:])] or [Path()]
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}. Put a query of several words in quotes.")
    return queries, paths


def _record(query: str, hit: Hit) -> dict[str, Any]:
    cell, position = hit.source.locate(hit.entry.start)
    return {
        "query": query,
        "path": hit.path,
        **({"cell": cell + 1} if hit.source.cells else {}),
        "line": position.line + 1,
        "score": round(hit.score, 6),
    }
