"""Mean reciprocal rank of `rastaserver search`, with and without the tuning and the lexical matching.

python -m benchmarks.search CORPUS DATA
"""

import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from model_export.backbone import MINILM
from model_export.build import build_from_backbone
from model_training.evaluation.samples import read_data
from model_training.search.pairs import read_pairs
from rastaserver.classroom.search.encoder import Encoder
from rastaserver.classroom.search.index import LEXICAL_SHARE, Index
from rastaserver.model.store import obtain_search_bundle
from rastaserver.text.source import Source

_POOL = 128


def main(
    corpus: Path,
    data: Path,
    model: str | None = None,
    untuned: Annotated[bool, typer.Option(help="The published encoder, without our adapters.")] = False,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if untuned:
            model = str(build_from_backbone(Path(folder, "untuned"), pinned=MINILM).path)
        encoder = Encoder(obtain_search_bundle(model))
        rows = read_data(data, "search-python", dict[str, Any])
        _report(
            "Web queries, Python", _ranks(encoder, [(row["query"], row["code"]) for row in rows], "python")
        )
        pairs = read_pairs(corpus, "java", "test")
        random.Random(0).shuffle(pairs)
        pools = [pairs[start : start + _POOL] for start in range(0, len(pairs) - _POOL + 1, _POOL)]
        for title, named in (("bare methods", False), ("methods in their classes", True)):
            ranks = []
            for pool in pools:
                cases = [
                    (p.description, f"class {p.function.owner * named or '_'} {{\n{p.function.code}\n}}")
                    for p in pool
                ]
                ranks += _ranks(encoder, cases, "java")
            _report(f"Javadoc's first sentence, among {_POOL} {title}", ranks)


def _ranks(encoder: Encoder, cases: Sequence[tuple[str, str]], language: str) -> list[list[int]]:
    """For each query and its code, the code's rank by meaning alone, blended, and by spelling alone."""
    index = Index(encoder, {code: Source.script(code, language) for _, code in cases})
    return [
        [
            [hit.path for hit in index.search(query, len(cases), share)].index(code) + 1
            for share in (0, LEXICAL_SHARE, 1)
        ]
        for query, code in cases
    ]


def _report(title: str, ranks: list[list[int]]) -> None:
    reciprocals = 1 / np.array(ranks)
    meaning, blended, spelling = reciprocals.mean(0)
    error = reciprocals[:, 1].std() / np.sqrt(len(ranks))
    print(
        f"{title}, {len(ranks)} queries: MRR {blended:.3f}, standard error {error:.3f} "
        f"(encoder alone {meaning:.3f}, BM25 alone {spelling:.3f})"
    )


if __name__ == "__main__":
    typer.run(main)
