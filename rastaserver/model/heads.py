"""The trained heads on top of the encoder's early exit.

The arithmetic uses only what numpy and torch spell alike, so training and serving run this same code.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rastaserver.languages.evidence import FEATURE_COUNT, Evidence
from rastaserver.languages.program import Program
from rastaserver.languages.sites import ChoiceSite, VariableSite, variable_pieces
from rastaserver.languages.windows import Window
from rastaserver.model.vocabulary import Encoded

Array = Any
"""A numpy array when serving, a torch tensor when training."""
Weights = Mapping[str, Array]

# The order is part of the trained weights: add at the end. The empty text stands for "something else".
REPAIRS = (
    *("", "<", "<=", ">", ">=", "==", "!=", "+", "-", "*", "/", "//", "%", "**", "%%", "%/%"),
    *("=", "+=", "-=", "*=", "++", "--", "and", "or", "&&", "||", "&", "|", "0", "1", "2"),
    *("True", "False", "true", "false", "TRUE", "FALSE", "min", "max", "nrow", "ncol"),
    *("break", "continue", "next"),
)
LONGEST_NAME = 5
_REPAIR_INDEX = {text: index for index, text in enumerate(REPAIRS)}
_WIDTH = 64
_SITE, _QUERY, _KEY = (slice(n * _WIDTH, (n + 1) * _WIDTH) for n in range(3))
_WRONG, _SURPRISE, _MISNAMED, _REPAIR = range(3 * _WIDTH, 3 * _WIDTH + 4)
_ABSENT = -1e4


def weight_shapes(hidden: int) -> dict[str, tuple[int, ...]]:
    return {
        "mean": (hidden,),
        "scale": (hidden,),
        "projection": (hidden, _REPAIR + len(REPAIRS)),
        "projection_bias": (_REPAIR + len(REPAIRS),),
        "evidence": (FEATURE_COUNT, _WIDTH),
        "current_evidence": (FEATURE_COUNT, _WIDTH),
        "affinity": (_WIDTH, _WIDTH),
        "verdict": (_WIDTH,),
        "direct_evidence": (FEATURE_COUNT,),
        "name_length": (hidden, LONGEST_NAME),
        "name_length_bias": (LONGEST_NAME,),
    }


@dataclass(frozen=True)
class VariableInputs:
    """Axes: sites, candidates (the current variable first), and features or pieces."""

    pieces: Array
    evidence: Array
    pooling: Array
    prior: Array


@dataclass(frozen=True)
class ChoiceInputs:
    """Axes: sites, and candidates (what is there now first)."""

    pieces: Array
    repairs: Array
    prior: Array


def project(weights: Weights, states: Array, encoded: Encoded) -> Array:
    """One row for each piece. It depends on the window's text alone, so it is what gets cached."""
    last = len(encoded.ids) - 1
    firsts = [min(start, last) for start in encoded.starts[:-1]]
    lasts = [max(end - 1, 0) for end in encoded.starts[1:]]
    standard = ((states[firsts] + states[lasts]) / 2 - weights["mean"]) * weights["scale"]
    standard = standard / ((standard * standard).mean(-1)[:, None] + 1e-6) ** 0.5
    return standard @ weights["projection"] + weights["projection_bias"]


def variable_inputs(
    program: Program, window: Window, sites: Sequence[VariableSite], evidence: Evidence
) -> VariableInputs:
    shape = (len(sites), 1 + max(len(site.alternatives) for site in sites))
    described = np.zeros((*shape, FEATURE_COUNT), np.float32)
    pooling = np.zeros((*shape, len(window.pieces)), np.float32)
    pieces = variable_pieces(program, window)
    for row, site in enumerate(sites):
        described[row, : 1 + len(site.alternatives)] = evidence.describe(site)
        for column, binding in enumerate((site.current, *site.alternatives)):
            pooling[row, column, pieces[binding]] = 1
        pooling[row, 0, site.piece] = 0
    pooling /= np.maximum(pooling.sum(-1, keepdims=True), 1)
    prior = _prior([len(site.alternatives) for site in sites])
    return VariableInputs(np.array([site.piece for site in sites]), described, pooling, prior)


def variable_logits(weights: Weights, projected: Array, inputs: VariableInputs) -> Array:
    """For each site, logits over which candidate was meant."""
    at = projected[inputs.pieces]
    affinity = at[:, None, _QUERY] * (inputs.pooling @ projected[:, _KEY])
    hidden = (
        (at[:, _SITE] + inputs.evidence[:, 0] @ weights["current_evidence"])[:, None]
        + inputs.evidence @ weights["evidence"]
        + affinity @ weights["affinity"]
    )
    is_current = inputs.evidence[:, :, 0]
    return (
        (hidden * (hidden > 0)) @ weights["verdict"]
        + inputs.evidence @ weights["direct_evidence"]
        + affinity.sum(-1) / _WIDTH**0.5
        - is_current * at[:, _WRONG, None]
        + inputs.prior
    )


def choice_candidates(site: ChoiceSite) -> tuple[str, ...]:
    return tuple(text for text in site.alternatives if text in _REPAIR_INDEX) or ("",)


def choice_inputs(sites: Sequence[ChoiceSite]) -> ChoiceInputs:
    candidates = [choice_candidates(site) for site in sites]
    prior = _prior([len(texts) for texts in candidates])
    repairs = np.zeros((*prior.shape, len(REPAIRS)), np.float32)
    for row, texts in enumerate(candidates):
        repairs[row, range(1, len(texts) + 1), [_REPAIR_INDEX[text] for text in texts]] = 1
    return ChoiceInputs(np.array([site.piece for site in sites]), repairs, prior)


def choice_logits(projected: Array, inputs: ChoiceInputs) -> Array:
    at = projected[inputs.pieces]
    return (inputs.repairs * (at[:, None, _REPAIR:] + at[:, _SURPRISE, None, None])).sum(-1) + inputs.prior


def misnamed_logit(projected: Array, pieces: list[int]) -> Array:
    """Whether the variable at these pieces has a name that belongs to something else."""
    return projected[pieces, _MISNAMED].mean() - 3


def name_length_logits(weights: Weights, mask_states: Array) -> Array:
    """Over 1 to LONGEST_NAME tokens, from a pass with one mask at each occurrence of the name."""
    return mask_states.mean(0) @ weights["name_length"] + weights["name_length_bias"]


def _prior(counts: list[int]) -> NDArray[np.float32]:
    """Slips are rare, and no likelier where there are more alternatives."""
    prior = np.full((len(counts), 1 + max(counts)), _ABSENT, np.float32)
    prior[:, 0] = 3
    for row, count in enumerate(counts):
        prior[row, 1 : 1 + count] = -np.log(count)
    return prior
