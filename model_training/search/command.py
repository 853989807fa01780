"""`rastaserver-train search`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from model_export.errors import UserError

ADAPTERS_FILE = "search.safetensors"


def search(
    corpus: Annotated[Path, typer.Argument(help="A folder that the corpus command wrote.")],
    out: Annotated[Path, typer.Argument(help=f"Gets {ADAPTERS_FILE}, and a bundle built with it.")],
    steps: Annotated[int, typer.Option(min=1)] = 160,
    batch_size: Annotated[int, typer.Option(min=2, help="Pairs in a batch.")] = 32,
    learning_rate: float = 1e-3,
    seed: int = 0,
    int8: Annotated[bool, typer.Option(help="Multiply by frozen weights in int8. For x86 CPUs.")] = False,
    backbone: Annotated[Path | None, typer.Option(help="A BERT folder in place of the pinned one.")] = None,
) -> None:
    """Tune the search encoder on functions and their documentation."""
    from model_export.backbone import MINILM, fetch
    from model_export.build import Source, build_bundle
    from model_export.terminal import terminal_progress
    from model_training.corpus.rows import LANGUAGES
    from model_training.search.pairs import read_pairs
    from model_training.search.tuning import tune

    pairs = [pair for language in LANGUAGES for pair in read_pairs(corpus, language, "train")]
    if max(Counter(pair.package for pair in pairs).values(), default=0) < 2:
        raise UserError(f"No package in {corpus} has two documented functions. Build a larger corpus.")
    with terminal_progress() as progress:
        source = (
            Source(backbone, backbone.name, embeds_only=True)
            if backbone
            else Source(fetch(MINILM, progress), MINILM.repository, MINILM.revision, embeds_only=True)
        )
    out.mkdir(parents=True, exist_ok=True)
    adapters = out / ADAPTERS_FILE
    print(f"Tuning on {len(pairs):,} pairs.", flush=True)
    tune(
        source.folder,
        pairs,
        adapters,
        steps=steps,
        batch_size=batch_size,
        learning_rate=learning_rate,
        seed=seed,
        int8=int8,
    )
    bundle = build_bundle(source, out / "bundle", adapters, name="tuned-search")
    print(f"Wrote {adapters}. Try it with `rastaserver search --model {bundle.path}`.")
