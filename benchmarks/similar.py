"""How well `rastaserver similar` tells copies from honest work, and how long a large class takes.

python -m benchmarks.similar DATA
"""

import ast
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import typer

from model_training.evaluation.samples import read_data
from rastaserver.classroom.similar.comparison import Comparison
from rastaserver.classroom.submissions import Class, Submission, SubmittedFile
from rastaserver.text.source import Source

_SMALLEST_CLASS = 10
_COPIES = 5
_LARGE_CLASS = 500


def main(data: Path) -> None:
    _plagiarism(data)
    _honest_classes(data)
    codes = [row["code"] for row in read_data(data, "clean-python", dict[str, Any])][:_LARGE_CLASS]
    started = time.process_time()
    count = sum(1 for _ in _compare(codes, "python").pairs(0))
    print(
        f"{len(codes)} submissions, {count:,} pairs: {time.process_time() - started:.1f} s of processor time"
    )


def _plagiarism(data: Path) -> None:
    """In the data set's own classes most are copies, so a class with one copy at a time is measured too."""
    whole, alone, copied, honest = [], [], [], []
    for task, rows in _by_task(read_data(data, "plagiarism-java", dict[str, Any])).items():
        original, copies, others = (
            [row["code"] for row in rows if row["role"] == role]
            for role in ("original", "plagiarised", "independent")
        )
        scores = _scores_of_first([*original, *others, *copies], "java")
        whole.append(_auc(scores[len(others) :], scores[: len(others)]))
        singles = [_scores_of_first([*original, *others, copy], "java") for copy in copies[::3]]
        alone.append(np.mean([_auc(each[-1:], each[:-1]) for each in singles]))
        independent = _compare([*original, *others], "java")
        least = independent.remarkable_score()
        copied += [each[-1] >= least for each in singles]
        honest += [pair.score >= least for pair in independent.pairs(0)]
        print(f"{task}: AUC {whole[-1]:.3f} in the whole class, {alone[-1]:.3f} with one copy at a time")
    print(f"Mean AUC: {np.mean(whole):.3f} in the whole class, {np.mean(alone):.3f} with one copy at a time")
    print(f"Listed by default: {_listed(copied)} copies, {_listed(honest)} independent pairs")


def _honest_classes(data: Path) -> None:
    """Accepted Python programs by task, each class with disguised copies of a few random members."""
    rng, honest, copied, firsts = random.Random(0), [], [], []
    for rows in _by_task(read_data(data, "clean-python", dict[str, Any])).values():
        codes = [row["code"] for row in rows]
        if len(codes) < _SMALLEST_CLASS:
            continue
        rng.shuffle(codes)
        copies = [_disguised(code, rng) for code in codes[:_COPIES]]
        comparison = _compare([*codes, *copies], "python")
        pairs, least = list(comparison.pairs(0)), comparison.remarkable_score()
        for source in range(_COPIES):
            scores = {pair.left: pair.score for pair in pairs if pair.right == len(codes) + source}
            copied.append(scores[source] >= least)
            firsts.append(scores[source] == max(scores.values()))
        honest.append(np.mean([pair.score >= least for pair in pairs if pair.right < len(codes)]))
    print(f"Python: a disguised copy is nearest to its source in {sum(firsts)} of {len(firsts)}")
    print(f"Listed by default: {_listed(copied)} copies, {np.mean(honest):.1%} of a class's other pairs")


def _disguised(code: str, rng: random.Random) -> str:
    tree = ast.parse(code)
    stored = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    stored |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in stored:
            node.id += "_2"
        elif isinstance(node, ast.arg):
            node.arg += "_2"
    rng.shuffle(tree.body)
    return ast.unparse(tree)


def _compare(codes: Sequence[str], language: str) -> Comparison:
    files = [SubmittedFile(str(index), Source.script(code, language)) for index, code in enumerate(codes)]
    return Comparison(Class([Submission(file.path, file.path, [file]) for file in files], [], []))


def _scores_of_first(codes: Sequence[str], language: str) -> list[float]:
    return [pair.score for pair in sorted(_compare(codes, language).pairs(0, only=0))]


def _by_task(rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    tasks = defaultdict(list)
    for row in rows:
        tasks[row["task"]].append(row)
    return tasks


def _auc(positives: Sequence[float], negatives: Sequence[float]) -> float:
    return float(np.mean(np.sign(np.subtract.outer(positives, negatives))) + 1) / 2


def _listed(listed: Sequence[bool]) -> str:
    return f"{sum(listed)} of {len(listed)}"


if __name__ == "__main__":
    typer.run(main)
