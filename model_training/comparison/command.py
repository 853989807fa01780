"""`rastaserver-train compare`."""

from pathlib import Path
from typing import Annotated

import typer

from model_export.errors import UserError
from model_training.corpus.rows import Language

_CLUSTERING = "clustering"


def compare(
    corpus: Annotated[Path, typer.Argument(help="A folder that the corpus command wrote.")],
    out: Annotated[
        Path, typer.Argument(help="Gets each model, the table and the plots. Finished rows are kept.")
    ],
    language: Annotated[Language, typer.Option(help="What the models are trained and tested on.")] = "r",
    tokens: Annotated[int, typer.Option(min=1_000, help="Each model's budget.")] = 12_000_000,
    data: Annotated[
        Path | None, typer.Option(help="Also compare embeddings for clustering, on this evaluation data.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help="Only these rows, by their folders' names.")] = None,
    workers: Annotated[int, typer.Option(min=1, help="Rows that train at once, each on one core.")] = 2,
) -> None:
    """Compare small models that are trained on an equal budget, changing one factor at a time."""
    from model_training.comparison import report
    from model_training.comparison.running import Comparison
    from model_training.comparison.variants import DEFAULT

    comparison = Comparison(corpus, out, language, tokens)
    titles = {name: each.title for name, each in comparison.variants.items()} | {DEFAULT: "The default model"}
    if unknown := set(only or ()) - {*titles, _CLUSTERING}:
        raise UserError(f"There is no row {min(unknown)}. Choose from {', '.join(titles)}, {_CLUSTERING}.")
    out.mkdir(parents=True, exist_ok=True)
    missing = [name for name in titles if not comparison.stored(name)]
    comparison.run([name for name in missing if name in (only or titles)], workers)
    results = {name: scores for name in titles if (scores := comparison.stored(name))}
    lines = []
    if results:
        latencies = comparison.latencies(list(results))
        lines += [
            f"Trained on {tokens:,} tokens each, and tested on {language}.\n",
            *report.table(results, latencies, titles),
        ]
        report.draw(results, latencies, titles, out / "comparison.png")
    if data and _CLUSTERING in (only or [_CLUSTERING]):
        from model_training.comparison.clustering import clustering_tables

        lines += clustering_tables(data)
    (out / "comparison.md").write_text("\n".join(lines) + "\n", "utf-8")
    print(*lines, sep="\n")
