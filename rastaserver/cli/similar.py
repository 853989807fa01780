"""`rastaserver similar`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from model_export.errors import UserError
from rastaserver.cli.options import EncodingOption
from rastaserver.cli.review import ClassArgument, StarterOption
from rastaserver.cli.search import Format

_LISTED = 50


def similar(
    path: ClassArgument,
    to: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List the submissions nearest to this file or folder.")
    ] = None,
    starter: StarterOption = None,
    min_score: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, help="0 lists every pair.  [default: what stands out in this class, or 0 with --to]"
        ),
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, help="List at most this many pairs.")] = None,
    show: Annotated[int, typer.Option(min=0, help="Show this many of them side by side.")] = 5,
    format: Format = Format.TEXT,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the same as a page too.")] = None,
    encoding: EncodingOption = None,
) -> None:
    """Rank pairs of submissions by the rare things that they share. It gives evidence, never a verdict."""
    from model_export.terminal import terminal_progress
    from rastaserver.classroom.extras import require_extra
    from rastaserver.classroom.similar.comparison import Comparison, including
    from rastaserver.classroom.submissions import read_class
    from rastaserver.cli import similar_output

    if html:
        require_extra("classroom", "--html")
    group = read_class(path, starter, encoding=encoding)
    group, only = including(group, to, encoding) if to else (group, None)
    if len(group.submissions) < 2:
        raise UserError(
            f"{path} holds only one submission. Name a folder with a file or folder for each student."
        )
    with terminal_progress() as progress:
        comparison = Comparison(group, progress)
    similar_output.print_notes(comparison)
    listed = _LISTED if min_score is None and top is None else None
    if min_score is None:
        min_score = 0 if to else comparison.remarkable_score()
    if html:
        from rastaserver.classroom.similar.page import write_pairs

        write_pairs(html, comparison, list(islice(comparison.pairs(min_score, only), top)), show)
    pairs = islice(comparison.pairs(min_score, only), top)
    if format is Format.JSON:
        similar_output.print_json(comparison, pairs)
    else:
        similar_output.print_text(comparison, list(pairs), listed, show, min_score)
