"""Clustering mixed submissions by task, beside other embeddings; and how often a comment would cross tasks.

Each mixture holds some tasks of one language, with up to eight submissions of each. Our method was chosen on
the first half of the tasks, so only the second is used.
"""

import itertools
import random
import statistics
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from model_training.comparison.embeddings import doc2vec, feather, gl2vec
from model_training.evaluation.samples import Sample, clean_programs
from rastaserver.classroom.canonical import chosen_tokens
from rastaserver.classroom.closeness import DEFAULT_CLOSENESS, closeness
from rastaserver.classroom.review.approaches import MODEL_WEIGHT, find_approaches
from rastaserver.classroom.review.assessment import Structure, structure_of
from rastaserver.classroom.structure import Work
from rastaserver.cli.options import chosen_model
from rastaserver.languages.program import Program, analyse
from rastaserver.text.document import Document, Edit, apply_edits

LANGUAGES = ("python", "java")
TASKS_IN_A_MIXTURE = (5, 8, 12)
_ROUNDS = 3
_LONGEST, _FEWEST, _MOST, _MOST_TASKS = 1_000, 5, 8, 48


def clustering_tables(data: Path) -> Iterator[str]:
    model = chosen_model(None, "auto")
    for language in LANGUAGES:
        tasks = _tasks(data, language)
        samples = [sample for task in tasks for sample in task]
        if len(tasks) < min(TASKS_IN_A_MIXTURE):
            continue
        texts = {"as written": [s.code for s in samples], "scrambled": [_scrambled(s) for s in samples]}
        scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        structures = {}
        for names, codes in texts.items():
            programs = {s: analyse(Document(code, language)) for s, code in zip(samples, codes, strict=True)}
            structures[names] = {s: structure_of(model, [Work(each, set())]) for s, each in programs.items()}
            for mixture in _mixtures(tasks):
                truth, own = [sample.task for sample in mixture], [structures[names][s] for s in mixture]
                for method, labels in _clusterings([programs[s] for s in mixture], own, len(set(truth))):
                    scores[method][names].append(adjusted_rand_score(truth, labels))
        mixtures = _ROUNDS * len(TASKS_IN_A_MIXTURE)
        yield f"\n{language}: {len(samples)} submissions, {len(tasks)} tasks, ARI over {mixtures} mixtures\n"
        yield "| Method | Names as written | Scrambled |\n| --- | --- | --- |"
        for method, columns in scores.items():
            yield f"| {method} | {' | '.join(f'{statistics.mean(c):.2f}' for c in columns.values())} |"
        moved = sum(structures["as written"][s] != structures["scrambled"][s] for s in samples)
        yield f"\nMoved by scrambling: {moved} of {len(samples)}"
        yield from _reach(structures["as written"])


def _tasks(data: Path, language: str) -> list[list[Sample]]:
    by_task = defaultdict(list)
    for sample in sorted(clean_programs(data, language), key=lambda each: zlib.crc32(each.code.encode())):
        if len(sample.code) <= _LONGEST:
            by_task[sample.task].append(sample)
    names = sorted(by_task, key=lambda name: zlib.crc32(name.encode()))
    tasks = [by_task[name][:_MOST] for name in names if len(by_task[name]) >= _FEWEST][:_MOST_TASKS]
    return tasks[len(tasks) // 2 :]


def _mixtures(tasks: list[list[Sample]]) -> Iterator[list[Sample]]:
    rng = random.Random(0)
    for size in TASKS_IN_A_MIXTURE * _ROUNDS:
        yield [sample for task in rng.sample(tasks, min(size, len(tasks))) for sample in task]


def _scrambled(sample: Sample) -> str:
    """Each name that the author chose for a variable, function or class becomes a random word."""
    program, rng = analyse(Document(sample.code, sample.language)), random.Random(sample.id)
    names: dict[str, str] = defaultdict(lambda: "".join(rng.choices("bcdfghjklmnpqrstvwxz", k=6)))
    tokens = (program.tokens[index] for index in chosen_tokens(program))
    return apply_edits(sample.code, [Edit(token.start, token.end, names[token.text]) for token in tokens])


def _clusterings(
    programs: list[Program], structures: list[Structure], k: int
) -> Iterator[tuple[str, Sequence[int]]]:
    def k_means(points: Any) -> Any:
        return KMeans(k, n_init=10, random_state=0).fit_predict(points)

    def ours(k: int | None, weight: float) -> list[int]:
        clusters = find_approaches(structures, k, model_weight=weight).clusters
        numbers = {member: n for n, cluster in enumerate(clusters) for member in cluster.members}
        return [numbers.get(index, -1) for index in range(len(structures))]

    for method, embed in {"doc2vec": doc2vec, "FEATHER": feather, "GL2Vec": gl2vec}.items():
        yield method, k_means(normalize(embed(programs)))
    codes = [program.document.text for program in programs]
    yield "TF-IDF of words", k_means(TfidfVectorizer(token_pattern=r"\w+").fit_transform(codes))
    tokens = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", sublinear_tf=True).fit_transform(codes)
    yield "TF-IDF of words and operators, sublinear", k_means(tokens)
    yield (
        "The same in 16 dimensions",
        k_means(normalize(TruncatedSVD(16, random_state=0).fit_transform(tokens))),
    )
    yield "Ours", ours(k, MODEL_WEIGHT)
    yield "Ours, k by the elbow method", ours(None, MODEL_WEIGHT)
    yield "Ours, model alone", ours(k, 1e6)
    yield "Ours, words and phrases alone", ours(k, 0)


def _reach(structures: dict[Sample, Structure]) -> Iterator[str]:
    reached = defaultdict(list)
    for (left, one), (right, other) in itertools.combinations(structures.items(), 2):
        reached[left.task == right.task].append(
            closeness(one.fingerprint, other.fingerprint) >= DEFAULT_CLOSENESS
        )
    for is_same, label in ((True, "the same task"), (False, "different tasks")):
        yield (f"Pairs from {label} close enough: {sum(reached[is_same])} of {len(reached[is_same])}")
