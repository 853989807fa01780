"""`rastaserver-train corpus`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from model_export.errors import UserError
from model_training.corpus.rows import KINDS, Row, Split, write_rows
from model_training.corpus.splits import Corpus, gather


def corpus(
    out: Annotated[Path, typer.Argument(help="The folder to write the corpus to.", file_okay=False)],
    folder: Annotated[
        list[Path] | None, typer.Option(help="A folder of your own code to train on. May be repeated.")
    ] = None,
    test_folder: Annotated[
        list[Path] | None, typer.Option(help="A folder of your own code to hold out. May be repeated.")
    ] = None,
    packages: Annotated[bool, typer.Option(help="Include the listed open-source packages.")] = True,
    cache: Annotated[Path | None, typer.Option(help="Where to keep downloads.", file_okay=False)] = None,
) -> None:
    """Build the training text, deduplicated and split by package."""
    sources = [*_own_code("train", folder or []), *_own_code("test", test_folder or [])]
    if not sources and not packages:
        raise UserError("--no-packages leaves nothing to build from. Name your own code with --folder DIR.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot create {out} ({error.strerror}). Choose another folder.") from error
    if packages:
        sources.extend(_listed_code(cache))
    gathered = gather(sources)
    for (language, split), rows in gathered.items():
        write_rows(out, language, split, rows)
    _print_sizes(gathered)


def _own_code(split: Split, folders: list[Path]) -> Iterator[tuple[Split, list[Row]]]:
    from model_training.corpus.extraction import folder_rows

    for folder in folders:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Name the folder that holds your code.")
        rows = folder_rows(folder)
        if not rows:
            raise UserError(f"{folder} has no usable code. Name a folder of source files that parse.")
        yield split, rows


def _listed_code(cache: Path | None) -> Iterator[tuple[Split, list[Row]]]:
    from platformdirs import user_cache_path
    from rich.progress import track

    from model_training.corpus.extraction import package_rows
    from model_training.corpus.fetching import fetch
    from model_training.corpus.packages import listed_packages

    cache = cache or user_cache_path("rastaserver") / "corpus"
    for package in track(listed_packages(), description="Reading packages"):
        yield package.split, package_rows(package, fetch(package, cache))


def _print_sizes(gathered: Corpus) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("language", "split", *KINDS, title="Files / MB", box=None)
    for (language, split), rows in filter(lambda item: item[1], gathered.items()):
        sizes = [[len(row.code.encode()) for row in rows if row.kind == kind] for kind in KINDS]
        table.add_row(language, split, *(f"{len(files)} / {sum(files) / 1e6:.2f}" for files in sizes))
    Console().print(table)
