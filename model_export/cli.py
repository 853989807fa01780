"""The `rastaserver-export` and `rastaserver-check-gpu` commands."""

import enum
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from model_export.errors import UserError
from model_export.terminal import terminal_progress


class PrecisionChoice(enum.Enum):
    int8 = "int8"
    fp16 = "fp16"
    fp32 = "fp32"


def export_command(
    checkpoint: Annotated[
        str, typer.Argument(help="A hub name, a transformers folder, or a training run's folder.")
    ],
    out: Annotated[Path, typer.Argument(help="The folder to write the bundle to.")],
    precision: Annotated[
        list[PrecisionChoice] | None,
        typer.Option(help="int8 for CPUs (the default), fp16 for GPUs, or fp32. May be repeated."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The bundle's name. By default, that of OUT.")] = None,
    backbone: Annotated[
        str | None,
        typer.Option(help="What a training run's adapters were trained on, if not ModernBERT-base."),
    ] = None,
    revision: Annotated[str | None, typer.Option(help="A branch, tag or commit on the hub.")] = None,
    thresholds: Annotated[Path | None, typer.Option(help="A JSON file of calibrated thresholds.")] = None,
) -> None:
    """Export a masked language model to a bundle that rastaserver can load."""
    from model_export.export import export
    from model_export.staging import megabytes

    with terminal_progress() as progress:
        result = export(
            checkpoint,
            out,
            name=name or re.sub(r"[^A-Za-z0-9.]+", "-", out.resolve().name).strip("-.") or "exported",
            precisions=list(dict.fromkeys(choice.value for choice in precision or [PrecisionChoice.int8])),
            base=backbone,
            revision=revision,
            thresholds=thresholds,
            progress=progress,
        )
    for kind, kernels in result.fused.items():
        print(f"{kind} fused kernels: {', '.join(f'{count} {kernel}' for kernel, count in kernels.items())}")
        print(f"{kind} against PyTorch: {result.agreements[kind]}")
    if result.caveat:
        print(result.caveat)
    print(f"Wrote {result.bundle.path} ({megabytes(result.bundle.size)}). Give it to --model.")


def check_gpu_command(
    device: Annotated[str, typer.Option(help="The device to check.")] = "cuda",
    checkpoint: Annotated[
        Path | None, typer.Option(help="A transformers folder to use in place of ModernBERT-base.")
    ] = None,
    random_weights: Annotated[bool, typer.Option("--random-weights", help="Download nothing.")] = False,
) -> None:
    """Check a GPU's predictions against fp32 on the CPU, where its nodes run, and its speed."""
    from model_export.gpu_check import check_device

    with terminal_progress() as progress:
        report = check_device(device, checkpoint, random_weights, progress)
    print(report)
    raise typer.Exit(0 if report.passed else 1)


def main() -> None:
    _run(export_command)


def check_gpu_main() -> None:
    _run(check_gpu_command)


def _run(command: Callable[..., None]) -> None:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(command)
    try:
        app()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
