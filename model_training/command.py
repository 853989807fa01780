"""`rastaserver-train train`."""

from pathlib import Path
from typing import Annotated

import typer

from model_export.errors import UserError

Int8Option = Annotated[bool, typer.Option(help="Multiply by frozen weights in int8. For x86 CPUs.")]


def train(
    corpus: Annotated[Path, typer.Argument(help="A folder that the corpus command wrote.")],
    out: Annotated[Path, typer.Argument(help="Gets the weights and curves. A run in it is resumed.")],
    architecture: Annotated[
        str | None, typer.Option(help="Train from random weights: rastaberta, compact, or a TOML file.")
    ] = None,
    steps: Annotated[int, typer.Option(min=1)] = 2_000,
    batch_tokens: Annotated[int, typer.Option(min=1, help="Tokens in each process's batch.")] = 600,
    learning_rate: Annotated[float | None, typer.Option(help="By default, the architecture's.")] = None,
    seed: int = 0,
    int8: Int8Option = False,
    start_from: Annotated[Path | None, typer.Option(help="Adapters to continue from.", exists=True)] = None,
    backbone: Annotated[
        Path | None, typer.Option(help="A ModernBERT folder in place of the pinned one.", exists=True)
    ] = None,
    save_every: Annotated[int, typer.Option(min=1)] = 50,
    compiled: Annotated[
        bool, typer.Option("--compile", help="Compile the layers. Needs a compiler.")
    ] = False,
    workers: Annotated[int, typer.Option(min=0, help="Processes that make examples, to feed a GPU.")] = 0,
    minutes: Annotated[float, typer.Option(min=0, help="Save and stop after this long.")] = float("inf"),
) -> None:
    """Train adapters on the default backbone, or a model of your own, on all objectives at once."""
    from model_training.architecture import ADAPTERS, read_architecture

    chosen = read_architecture(architecture) if architecture else ADAPTERS
    if chosen.model and (int8 or start_from or backbone):
        raise UserError("--int8, --start-from and --backbone are for adapters, not for a model of your own.")
    from model_training.loop import Run, train

    folder = out if chosen.model else backbone or pinned_backbone()
    rate = learning_rate or chosen.learning_rate
    options = seed, int8, start_from, save_every, compiled, chosen, workers, minutes
    train(Run(corpus, out, folder, steps, batch_tokens, rate, *options))


def pinned_backbone() -> Path:
    from model_export.backbone import fetch
    from model_export.terminal import terminal_progress

    with terminal_progress() as progress:
        return fetch(progress=progress)
