"""The comparison's table and plots."""

import math
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, variance

from matplotlib.figure import Figure

from model_training.comparison.exam import Scores
from model_training.comparison.variants import BASELINE

_MEASURES = {
    "loss": "Perplexity",
    "naming": "Naming F1",
    "search": "Search MRR",
    "wrong variable": "Wrong variable",
}
_OWN_TOKENS = ("causal-lstm", "rastaberta", "all-languages", "stripped", "default")
"""They predict other tokens than the baseline, or from other context: perplexity does not compare."""


def table(results: dict[str, Scores], latencies: dict[str, float], titles: dict[str, str]) -> Iterator[str]:
    yield f"| Model | Parameters | {' | '.join(_MEASURES.values())} | ms for 100 tokens |"
    yield "| --- " * (len(_MEASURES) + 3) + "|"
    for name, scores in results.items():
        cells = [
            f"{_value(scores, each):.{2 if each == 'loss' else 3}f}{_mark(results, name, each)}"
            for each in _MEASURES
        ]
        size = f"{scores.parameters / 1e6:.2f}M" if scores.parameters else ""
        yield f"| {titles[name]} | {size} | {' | '.join(cells)} | {latencies[name]:.2f} |"
    counts = ", ".join(f"{title} {len(scores.answers[each])}" for each, title in _MEASURES.items())
    yield f"\nQuestions: {counts}. ≈ is within the noise of the baseline. † does not compare with it."


def draw(
    results: dict[str, Scores], latencies: dict[str, float], titles: dict[str, str], picture: Path
) -> None:
    figure, labels = Figure(figsize=(14, 5), layout="constrained"), [titles[name] for name in results]
    *panels, last = figure.subplots(1, len(_MEASURES) + 1, sharey=True)
    for axes, (measure, title) in zip(panels, _MEASURES.items(), strict=True):
        values = [_value(scores, measure) for scores in results.values()]
        errors = [2 * _error(scores.answers[measure]) for scores in results.values()]
        if measure == "loss":
            errors = [error * value for error, value in zip(errors, values, strict=True)]
        colours = ["silver" if _mark(results, name, measure) == " †" else "C0" for name in results]
        axes.barh(labels, values, xerr=errors, color=colours, log=measure == "loss")
        axes.set_title(title)
    last.barh(labels, [latencies[name] for name in results], log=True)
    last.set_title("ms for 100 tokens")
    last.invert_yaxis()
    figure.savefig(picture, dpi=80)


def _mark(results: dict[str, Scores], name: str, measure: str) -> str:
    """Noise is twice the standard error of a difference, from the seeds and from the questions together."""
    if measure == "loss" and name in _OWN_TOKENS:
        return " †"
    seeds = [
        each.answers[measure] for key, each in results.items() if key == BASELINE or key.startswith("seed-")
    ]
    if len(seeds) < 2 or name == BASELINE or name.startswith("seed-"):
        return ""
    usual = [fmean(answers) for answers in zip(*seeds, strict=True)]
    differences = [own - each for own, each in zip(results[name].answers[measure], usual, strict=True)]
    between_seeds = variance(map(fmean, seeds)) * (1 + 1 / len(seeds))
    return " ≈" * (abs(fmean(differences)) < 2 * math.sqrt(between_seeds + _error(differences) ** 2))


def _value(scores: Scores, measure: str) -> float:
    mean = fmean(scores.answers[measure])
    return math.exp(mean) if measure == "loss" else mean


def _error(answers: list[float]) -> float:
    return math.sqrt(variance(answers) / len(answers))
