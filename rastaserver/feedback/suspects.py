"""Scoring the few sites that are worth masked passes of their own.

The heads say where to look. How improbable the written word is, and how probable its repair, say most about
whether it is a slip. The weights are those of a logistic regression on planted slips, rounded.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rastaserver.feedback.comparing import compare
from rastaserver.feedback.reading import Reading, Suspect

_MOST_SURPRISE = 12.0
_LENIENCY = 1.5
_REPLACEMENTS, _NEARLY_AS_GOOD = 3, 1.5


class Weights(NamedTuple):
    """Of the heads' log-odds, the written word's surprise, and the repair's log-probability."""

    heads: float
    surprise: float
    repair: float
    least_odds: float
    """Below this, a masked pass hardly ever finds a slip."""


@dataclass(frozen=True)
class Verdict:
    site: int
    score: float
    rivals: list[str]
    """Best first."""
    expected: str
    """What the model would write there, of everything that it could."""


def examine(
    reading: Reading, suspects: Sequence[Suspect], weights: Weights, lowest_score: float
) -> Iterator[Verdict]:
    """`lowest_score` only saves passes: a score that reaches it is the same whatever it is."""
    least_odds = weights.least_odds + 0.75 * reading.handicap
    for rank, suspect in enumerate(suspects):
        most = weights.heads * suspect.odds + weights.surprise * _MOST_SURPRISE - reading.handicap
        if suspect.odds < least_odds:
            is_wanted = lowest_score == -math.inf and (rank == 0 or suspect.odds > least_odds - _LENIENCY)
            most = min(most, 0) if is_wanted else -math.inf
        if most > lowest_score and (verdict := _judge(reading, suspect, weights)):
            yield replace(verdict, score=min(verdict.score - reading.handicap, most))


def _judge(reading: Reading, suspect: Suspect, weights: Weights) -> Verdict | None:
    written = reading.window.pieces[suspect.piece].text.strip()
    compared = compare(reading, suspect.piece, [written, *filter(None, suspect.rivals)])
    if compared is None:
        return None
    (own, *others), guess = compared
    if not others:
        # Any rare name is improbable, so a call is odd only as far as the model is sure of another.
        others, weights = [guess.expected_log_prob], weights._replace(surprise=weights.surprise / 3, repair=1)
    elif written.isdecimal():
        # Numbers often come from the assignment's text, which the model has not read.
        weights = weights._replace(surprise=weights.surprise * 2 / 3)
    merits = {
        rival: weights.heads * odds + log_prob
        for (rival, odds), log_prob in zip(suspect.rivals.items(), others, strict=True)
    }
    ranked = sorted(merits, key=lambda rival: -merits[rival])[:_REPLACEMENTS]
    repair = others[list(merits).index(ranked[0])]
    score = (
        weights.heads * suspect.rivals[ranked[0]]
        + weights.surprise * min(-own, _MOST_SURPRISE)
        + weights.repair * repair
    )
    # However odd the word is, a repair that the model likes no better is none.
    score += min(repair - own - 1, 0)
    rivals = [rival for rival in ranked if merits[rival] > merits[ranked[0]] - _NEARLY_AS_GOOD]
    return Verdict(suspect.site, score, rivals, guess.expected)
