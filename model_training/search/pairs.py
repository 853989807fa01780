"""Descriptions and the functions that they describe, from the corpus's own documentation."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from model_training.corpus.rows import read_rows
from rastaserver.classroom.search.functions import Function, functions_of
from rastaserver.classroom.search.wording import function_text, query_text, words_of
from rastaserver.text.document import Document

_SHORTEST_DESCRIPTION = 3
_NAME_AS_QUERY = 0.3
_OWNER_HIDDEN = 0.5


@dataclass(frozen=True)
class Pair:
    package: str
    description: str
    function: Function


def read_pairs(corpus: Path, language: str, split: str) -> list[Pair]:
    """The first sentence of each function's documentation. One that recurs is taken once."""
    pairs: dict[str, Pair] = {}
    for row in read_rows(corpus, language, split):
        if row.kind not in ("library", "teaching"):
            continue
        for function in functions_of(Document(row.code, language)):
            description = re.split(r"\.\s", function.summary)[0]
            if description[:1].isalpha() and len(description.split()) >= _SHORTEST_DESCRIPTION:
                pairs.setdefault(description, Pair(row.package, description, function))
    return list(pairs.values())


def batches(pairs: list[Pair], size: int, rng: random.Random) -> Iterator[list[tuple[str, str]]]:
    """Endless queries and texts. A batch comes from one package, so its wrong answers are near misses."""
    packages: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        packages[pair.package].append(pair)
    groups = list(packages.values())
    waiting: list[list[Pair]] = [[] for _ in groups]
    weights = [len(group) ** 0.75 * (len(group) > 1) for group in groups]  # Tempers the largest packages.
    while True:
        [index] = rng.choices(range(len(groups)), weights)
        if len(waiting[index]) < size:
            waiting[index] = rng.sample(groups[index], len(groups[index]))
        chosen, waiting[index] = waiting[index][:size], waiting[index][size:]
        yield list(dict(_example(pair, rng) for pair in chosen).items())


def _example(pair: Pair, rng: random.Random) -> tuple[str, str]:
    """A name is as terse as a real query, and as a query it teaches the encoder to read documentation."""
    function = replace(pair.function, owner="") if rng.random() < _OWNER_HIDDEN else pair.function
    name = words_of(function.name)
    if len(name) > 1 and rng.random() < _NAME_AS_QUERY:
        nameless = replace(function, name="", code=function.code.replace(function.name, "f"))
        return " ".join(name), function_text(nameless)
    return query_text(pair.description), function_text(replace(function, documentation=""))
