"""Predicting a binding's name from its use, with every occurrence hidden.

A name of n tokens is predicted under n masks, and a head says how likely each n is, so that
P(name) = P(n) * P(first token | n) * P(the other tokens | the first, n).
"""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rastaserver.feedback.conventions import speller, words_of
from rastaserver.feedback.renaming import is_available
from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program
from rastaserver.model import heads
from rastaserver.model.model import Model
from rastaserver.model.prompts import Excerpt, naming_excerpt, naming_prompt

MOST_SUGGESTIONS = 5
_LENGTHS_WITHOUT_HEAD = np.log([0.5, 0.2, 0.2, 0.05, 0.05])
_MOST_PASSES = 3
_UNLIKELY = 0.005
_REFINING = 1.0
"""In favour of asking again with the first token known, since masks are filled independently."""
_FAVOUR = 3
"""For each further word of a name, and for its being made of the words around it."""
_BEAM = 8

Spellings = dict[tuple[int, ...], float]
"""Token sequences with their log-probabilities."""


def suggest_names(model: Model, program: Program, binding: Binding) -> dict[str, float]:
    """Names that are free to be used, best first, with their probabilities."""
    return available(program, binding, predict_names(model, program, binding))


def available(program: Program, binding: Binding, names: dict[str, float]) -> dict[str, float]:
    """Not even an outer name that the binding would only hide."""
    taken = {binding.name}.union(
        *(scope.bindings for scope in binding.scope.chain() if scope.kind != "class")
    )
    free = (name for name in names if name not in taken and is_available(program, binding, name))
    return {name: names[name] for name, _ in zip(free, range(MOST_SUGGESTIONS), strict=False)}


def predict_names(model: Model, program: Program, binding: Binding, enough: float = 0) -> dict[str, float]:
    """Best first, in the file's convention. Lengths that are less likely than `enough` are not tried."""
    excerpt = naming_excerpt(model.form, program, binding)
    if not excerpt.hidden:
        return {}
    key = (tuple(piece.text for piece in excerpt.pieces), tuple(excerpt.hidden), enough)
    spellings = model.remember(key, lambda: _spellings(model, excerpt, enough))
    spell = speller(program, binding)
    pieces = (piece for index, piece in enumerate(excerpt.pieces) if index not in excerpt.hidden)
    nearby = {word for piece in pieces if piece.token is not None for word in words_of(piece.text)}
    names: dict[str, float] = defaultdict(float)
    for ids, log_prob in spellings.items():
        text = model.vocabulary.text(ids).strip()
        words = words_of(text)
        # A spelling that the tokenizer would not give is a chance meeting of fragments.
        is_whole = len(ids) in {len(model.vocabulary.ids(f" {text}")), len(model.vocabulary.ids(text))}
        last = model.vocabulary.texts[ids[-1]]
        if len(ids) == 2 and text.isalpha() and len(last) > 3 and last in nearby:
            text = f"{text.removesuffix(last)}_{last}"  # `lastname`, beside a `first_name`.
        if is_whole and words and text[-1].isalnum() and len(set(words)) == len(words):
            names[spell(text)] += math.exp(log_prob)
    return _favouring_specific(names, nearby)


def _favouring_specific(names: dict[str, float], nearby: set[str]) -> dict[str, float]:
    """A specific name has many near-equals to share its probability with, and `run` has none."""
    favoured = {}
    for name, probability in names.items():
        words = words_of(name)
        merit = min(len(words) - 1, 2) + sum(word in nearby for word in words) / len(words)
        favoured[name] = probability * _FAVOUR**merit
    scale = sum(names.values()) / (sum(favoured.values()) or 1)
    return {name: scale * favoured[name] for name in sorted(favoured, key=lambda name: -favoured[name])}


def _spellings(model: Model, excerpt: Excerpt, enough: float) -> Spellings:
    slots, states = _slots(model, excerpt, 1, ())
    lengths = _LENGTHS_WITHOUT_HEAD
    if model.can("naming"):
        logits = heads.name_length_logits(model.heads, states)
        lengths = logits - np.logaddexp.reduce(logits)
    spellings = _beam({(): float(lengths[0])}, slots, 3 * _BEAM)
    # Each further pass takes the likeliest question: a length, or the rest of a name with a given opening.
    questions: dict[tuple[int, tuple[int, ...]], float] = {
        (length, ()): float(log_prob) for length, log_prob in enumerate(lengths[1:], 2)
    }
    for _ in range(_MOST_PASSES - 1):
        length, known = max(questions, key=lambda key: questions[key] + _REFINING * len(key[1]))
        log_prob = questions.pop((length, known))
        if log_prob < math.log(max(enough / _FAVOUR, _UNLIKELY)):
            break
        slots, _ = _slots(model, excerpt, length, known)
        if known:
            spellings = {
                ids: each for ids, each in spellings.items() if (len(ids), ids[:1]) != (length, known)
            }
            spellings |= _beam({known: log_prob}, slots, _BEAM)
        else:
            openings = _beam({(): log_prob}, slots[:1], _BEAM)
            questions |= {(length, opening): each for opening, each in openings.items()}
            spellings |= _beam(openings, slots[1:], _BEAM)
    return spellings


def _slots(
    model: Model, excerpt: Excerpt, length: int, known: tuple[int, ...]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Log-probabilities for each mask of the name, agreed over its occurrences; and the masks' states."""
    vocabulary = model.vocabulary
    prompt = naming_prompt(vocabulary, excerpt, length, known)
    prediction = model.predict(prompt.ids, prompt.masks)
    log_probs = prediction.log_probs.reshape(-1, length - len(known), prediction.log_probs.shape[-1])
    log_probs = log_probs[:, :, : len(vocabulary.texts)].copy()
    if not known:
        log_probs[:, 0] = vocabulary.word_start_log_probs(log_probs[:, 0])
    slots = log_probs.mean(0)
    slots[0 if known else 1 :, ~vocabulary.continues_name] = -np.inf
    return slots - np.log(np.exp(slots).sum(1, keepdims=True) + 1e-30), prediction.states


def _beam(beam: Spellings, slots: NDArray[np.float32], width: int) -> Spellings:
    for slot in slots:
        best = np.argpartition(-slot, width)[:width]
        longer = _extended(beam, {int(token): float(slot[token]) for token in best})
        beam = dict(sorted(longer, key=lambda item: -item[1])[:width])
    return beam


def _extended(beam: Spellings, tokens: dict[int, float]) -> Iterator[tuple[tuple[int, ...], float]]:
    for ids, log_prob in beam.items():
        for token, token_log_prob in tokens.items():
            if token_log_prob > -math.inf:
                yield (*ids, token), log_prob + token_log_prob
