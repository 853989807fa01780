"""Fitting one language's confidences and thresholds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from model_training.evaluation.observations import LEAST_SCORE, UNUSUAL, WRONG, Observation
from model_training.evaluation.samples import (
    CLEAN,
    EXERCISES,
    FUNCTIONS,
    LONG_FILES,
    PLANTED_OPERATOR,
    PLANTED_VARIABLE,
    SHORT_FILES,
)
from rastaserver.feedback.calibration import UNCALIBRATED, Calibration

BUGGY_SHARE = 0.1
"""Confidence is the chance of being right if this share of files holds a slip."""
# Of clean files. The promises are 3% with a warning and 10% with anything; the margin is for sampling error.
_FLAGGED = {WRONG: 0.024, UNUSUAL: 0.05}
# No source of many tasks may pass the promises either, or a quiet one would excuse noise on the others.
_FLAGGED_IN_A_SOURCE, _MANY_TASKS = {WRONG: 0.03, UNUSUAL: 0.07}, 30
# Packages' functions are not like coursework, but guard a language that has few clean programs.
_FLAGGED_FUNCTIONS = 0.05
_LEAST_CONFIDENCE = {WRONG: 0.2, UNUSUAL: 0.1}
_LEAST_WITHOUT_STUDENTS = 3.0
"""About the score that real students' programs call for, which are less tidy than any stand-in for them."""
_KINDS = {WRONG: (PLANTED_VARIABLE, "variable"), UNUSUAL: (PLANTED_OPERATOR, "operator")}


def fit(observations: Sequence[Observation]) -> dict[str, Calibration]:
    programs = [each for each in observations if each.sample.source not in (FUNCTIONS, LONG_FILES)]
    functions = [each for each in observations if each.sample.source == FUNCTIONS]
    sources: dict[str, list[Observation]] = defaultdict(list)
    for each in programs:
        sources[each.sample.source].append(each)
    varied = [own for own in sources.values() if len({each.sample.task for each in own}) >= _MANY_TASKS]
    least = _LEAST_WITHOUT_STUDENTS if sources.keys() <= {EXERCISES, SHORT_FILES} else LEAST_SCORE
    calibrations = {}
    for code, share in _FLAGGED.items():
        limits = [(programs, share), (functions, _FLAGGED_FUNCTIONS)]
        limits += [(source, _FLAGGED_IN_A_SOURCE[code]) for source in varied]
        lowest = max(least, *(lowest_score(group, code, most) for group, most in limits))
        curve = _curve(programs, code)
        calibrations[code] = replace(curve, threshold=max(curve.confidence(lowest), _LEAST_CONFIDENCE[code]))
    return calibrations


def lowest_score(observations: Sequence[Observation], code: str, share: float) -> float:
    """The lowest at which at most `share` of the clean samples are flagged."""
    bests = [each.best(code) for each in observations if each.sample.kind == CLEAN]
    scores = sorted((best.score for best in bests if best), reverse=True)
    allowed = int(share * len(bests))
    return scores[allowed] + 1e-3 if allowed < len(scores) else LEAST_SCORE


def _curve(observations: Sequence[Observation], code: str) -> Calibration:
    """Logistic regression of being right on the score, by Newton's method."""
    rows = []
    for kinds, share in (((CLEAN,), 1 - BUGGY_SHARE), (_KINDS[code], BUGGY_SHARE)):
        group = [each for each in observations if each.sample.kind in kinds]
        for each in group:
            is_right = each.is_fix if code == WRONG else each.is_on_bug
            found = (
                finding
                for finding in each.candidates
                if finding.rule.code == code and finding.score >= LEAST_SCORE
            )
            rows += [(finding.score, 1, is_right(finding), share / len(group)) for finding in found]
    if len({row[2] for row in rows}) < 2:
        return UNCALIBRATED[code]
    table = np.array(rows, float)
    inputs, right, weights = table[:, :2], table[:, 2], table[:, 3] / table[:, 3].mean()
    line = np.zeros(2)
    for _ in range(30):
        chance = 1 / (1 + np.exp(-inputs @ line))
        curvature = inputs.T * (weights * chance * (1 - chance)) @ inputs + 0.1 * np.eye(2)
        line += np.linalg.solve(curvature, inputs.T @ (weights * (right - chance)) - 0.1 * line)
    return Calibration(round(max(float(line[0]), 0.05), 4), round(float(line[1]), 4), 1)
