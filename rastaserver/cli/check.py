"""`rastaserver check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rastaserver.cli.options import DeviceOption, EncodingOption, ModelOption


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    HTML = "html"


def check(
    paths: Annotated[
        list[Path], typer.Argument(help="Files and folders.", readable=False, show_default=False)
    ],
    format: Annotated[Format, typer.Option(help="html is for --heatmap.")] = Format.TEXT,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="0 lists the best candidates, however weak.")
    ] = None,
    heatmap: Annotated[
        bool, typer.Option("--heatmap", help="Shade each word by the model's surprise.")
    ] = False,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Look for likely mistakes. Exit status: 0 nothing found, 1 findings, 2 an error."""
    from rastaserver.cli.batch import check_paths
    from rastaserver.cli.reports import REPORTERS

    if heatmap and format in (Format.JSON, Format.SARIF):
        raise typer.BadParameter("--heatmap needs --format text or --format html.")
    options = {"min-confidence": min_confidence, "encoding": encoding}
    results, failures = check_paths(paths, options, heatmap or format is Format.HTML, model, device)
    REPORTERS[format](results, failures)
    raise typer.Exit(2 if failures else 1 if any(result.findings for result in results) else 0)
