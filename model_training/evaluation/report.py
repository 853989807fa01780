"""The table of results, by language, source and kind."""

import math
from collections.abc import Iterator, Sequence

from model_training.evaluation.observations import UNUSUAL, WRONG, Observation
from model_training.evaluation.samples import CLEAN, FUNCTIONS, LONG_FILES, PLANTED_VARIABLE
from model_training.evaluation.thresholds import BUGGY_SHARE, lowest_score
from rastaserver.feedback.finding import Finding

Judged = tuple[Observation, list[Finding]]
"""A sample's observation, and what is shown of it."""
HEADER = "| Language | Source | Kind | Measure | Result (95% interval) | n |\n" + "| --- " * 6 + "|"
_ALL = "all programs"


def rows(language: str, judged: Sequence[Judged]) -> Iterator[str]:
    """Markdown. "all programs" leaves out packages' functions and long files."""
    sources = sorted({each.sample.source for each, _ in judged})
    for source in (_ALL, *sources):
        wanted = set(sources) - {FUNCTIONS, LONG_FILES} if source == _ALL else {source}
        group = [pair for pair in judged if pair[0].sample.source in wanted]
        for kind in sorted({each.sample.kind for each, _ in group}):
            some = [pair for pair in group if pair[0].sample.kind == kind]
            for measure, result in measures(source, kind, some, group):
                yield f"| {language} | {source} | {kind} | {measure} | {result} | {len(some)} |"


def share(outcomes: Sequence[bool]) -> str:
    """With Wilson's interval."""
    count, z = len(outcomes), 1.96
    if not count:
        return "no data"
    p = sum(outcomes) / count
    centre, spread = p + z * z / (2 * count), z * math.sqrt(p * (1 - p) / count + z * z / (4 * count * count))
    low, high = (max(centre + sign * spread, 0) / (1 + z * z / count) for sign in (-1, 1))
    return f"{p:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def measures(
    source: str, kind: str, some: Sequence[Judged], group: Sequence[Judged]
) -> Iterator[tuple[str, str]]:
    if source == LONG_FILES:
        count, lines = (
            sum(len(shown) for _, shown in some),
            sum(each.sample.code.count("\n") for each, _ in some),
        )
        yield "findings per 1,000 lines", f"{1000 * count / lines:.2f} ({count} in {lines:,})"
    elif kind == CLEAN:
        yield "with a warning", share([bool(_warnings(shown)) for _, shown in some])
        yield "with any finding", share([bool(shown) for _, shown in some])
    elif kind in ("variable", PLANTED_VARIABLE):
        yield "fixed", share([any(map(each.is_fix, _warnings(shown))) for each, shown in some])
        if kind == "variable":
            yield "top candidate is the fix", share([each.is_fix(each.best(WRONG)) for each, _ in some])
        if source == FUNCTIONS:
            lowest = lowest_score([each for each, _ in group], WRONG, 0.02)
            fixed = [
                bool((best := each.best(WRONG)) and best.score >= lowest and each.is_fix(best))
                for each, _ in some
            ]
            yield "fixed with 2% of clean functions flagged", share(fixed)
        if source == _ALL:
            yield "precision of warnings if 1 file in 10 has one", _precision(some, group)
    else:
        yield "flagged", share([any(map(each.is_on_bug, shown)) for each, shown in some])
        if kind == "operator":
            yield (
                "top candidate is on the token",
                share([each.is_on_bug(each.best(UNUSUAL)) for each, _ in some]),
            )


def _warnings(shown: list[Finding]) -> list[Finding]:
    return [finding for finding in shown if finding.rule.code == WRONG]


def _precision(buggy: Sequence[Judged], group: Sequence[Judged]) -> str:
    clean = [shown for each, shown in group if each.sample.kind == CLEAN]
    right = BUGGY_SHARE * sum(any(map(each.is_fix, _warnings(shown))) for each, shown in buggy) / len(buggy)
    warned = BUGGY_SHARE * sum(len(_warnings(shown)) for _, shown in buggy) / len(buggy)
    warned += (1 - BUGGY_SHARE) * sum(len(_warnings(shown)) for shown in clean) / max(len(clean), 1)
    return f"{right / warned:.0%}" if clean and warned else "no data"
