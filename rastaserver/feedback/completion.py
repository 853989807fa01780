"""Completing the word at the cursor, from one masked pass that does not depend on what is typed of it."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rastaserver.feedback.completion_candidates import SEARCH_RADIUS, Candidates
from rastaserver.feedback.completion_context import CompletionContext, Role, get_context, is_at_line_end
from rastaserver.languages.forms import TEXT
from rastaserver.languages.program import Program
from rastaserver.model.model import Model
from rastaserver.model.prompts import MASKS_FOR_A_LINE, completion_prompt, node_prompt
from rastaserver.model.vocabulary import Vocabulary
from rastaserver.text.document import Document, Span

MOST_COMPLETIONS = 20
_NEAR = 200
"""In characters."""
_RECENCY = 3.0
# How much each source of candidates is trusted, beside the model's probability.
_TRUST = {
    **{"variable": 1.0, "function": 1.0, "member": 1.0, "keyword": 0.6, "text": 0.35},
    **{"module": 0.5, "builtin": 0.25, "library member": 0.25, "prediction": 0.2},
}
_LATER_TOKENS = 0.5
"""The weight of a word's later tokens: their masks were filled without seeing the first."""
_MIN_PREDICTION_PROBABILITY = 0.5
_MAX_LIBRARY_WORDS, _LIBRARY_FIRST_TOKENS = 150, 30
_MAX_TYPED_WORD_ODDS = {Role.EXPRESSION: 0.3, Role.MEMBER: 0.05}
"""Of the typed word against the best longer one, for it to count as unfinished. Unseen members are common."""


@dataclass(frozen=True)
class Completion:
    text: str
    kind: str
    """One of the keys of _TRUST."""
    probability: float


def complete(
    model: Model, document: Document, offset: int, program: Program, *, while_typing: bool = False
) -> list[Completion]:
    """Best first. `program` may be of a slightly older text, which saves analysing on every keystroke.

    An editor may accept the first completion on Enter. So there is none `while_typing` if the word may be
    complete as typed.
    """
    context = get_context(document, offset)
    if context is None:
        return []
    prefix, candidates = context.prefix, Candidates(document, context, program)
    kinds, (library_words, library_kind) = candidates.list_document_words(), candidates.list_library_words()
    is_real_word = prefix in kinds or prefix in library_words or candidates.is_out_of_scope_word(prefix)
    is_guarded = while_typing and bool(prefix) and offset == context.word.end
    if is_guarded and (is_real_word or _is_free_name(context, candidates)):
        return []
    slots = predict_at(model, document, context.word)
    firsts = model.vocabulary.word_start_log_probs(slots[0])
    kinds = (
        dict.fromkeys(_select_library_words(model.vocabulary, firsts, library_words, prefix), library_kind)
        | kinds
    )
    predicted = _predict_whole_word(model.vocabulary, firsts, slots)
    # A name of this document that is not a candidate is out of scope.
    if (
        predicted
        and not candidates.members
        and (context.role is Role.MEMBER or predicted not in program.chosen_names)
    ):
        kinds.setdefault(predicted, "prediction")
    kinds = {name: kind for name, kind in kinds.items() if name.startswith(prefix)}
    score = partial(_score_words, model.vocabulary, firsts, slots, document, context, program)
    is_open_ended = is_guarded and not candidates.members and is_at_line_end(document, offset)
    if is_open_ended and _may_be_unknown_word(context, score(kinds | {prefix: "prediction"})):
        return []
    scores = score(kinds)
    total = sum(scores.values())
    best = sorted(scores, key=lambda name: (name != prefix, -scores[name], name))[:MOST_COMPLETIONS]
    return [Completion(name, kinds[name], scores[name] / total) for name in best]


def predict_at(model: Model, document: Document, hidden: Span) -> NDArray[np.float32]:
    """Log-probabilities for the tokens that belong in place of the span."""
    line_end = document.line_span(document.position(hidden.start).line).end
    # A single mask would tell the model that the line ends after one token.
    end, masks = (line_end, MASKS_FOR_A_LINE) if is_at_line_end(document, hidden.end) else (hidden.end, 1)
    if model.form is TEXT:
        prompt = completion_prompt(model.vocabulary, document.code, hidden.start, end, masks)
    else:
        prompt = node_prompt(model.vocabulary, model.form, document, hidden)
    return model.predict_again(tuple(prompt.ids), tuple(prompt.masks))[:, : len(model.vocabulary.texts)]


def _is_free_name(context: CompletionContext, candidates: Candidates) -> bool:
    """Whether any word is valid here: a new name, or one from a module that we know nothing about."""
    return context.role is Role.DECLARATION or (context.is_imported and not candidates.members)


def _may_be_unknown_word(context: CompletionContext, scores: dict[str, float]) -> bool:
    """Whether the prefix may be a name that we cannot see, such as a column or one that is defined later.

    One letter often is, and so are the first words of a longer name. Otherwise the model decides.
    """
    prefix, max_odds = context.prefix, _MAX_TYPED_WORD_ODDS[context.role]
    best = max(scores, key=scores.__getitem__)
    rest = best.removeprefix(prefix)
    is_at_word_boundary = rest[:1] in ("", ".", "_") or (rest[0].isupper() and prefix[-1].islower())
    return len(prefix) == 1 or is_at_word_boundary or scores[prefix] > max_odds * scores[best]


def _select_library_words(
    vocabulary: Vocabulary, firsts: NDArray[np.float32], words: frozenset[str], prefix: str
) -> list[str]:
    """Scoring thousands of words is slow, so a long list is cut to those that start with a likely token."""
    matching = [word for word in words if word.startswith(prefix)]
    if len(matching) <= _MAX_LIBRARY_WORDS:
        return matching
    tokens = vocabulary.starting_with(prefix)
    likeliest = tokens[np.argsort(-firsts[tokens])[:_LIBRARY_FIRST_TOKENS]]
    starts = tuple(vocabulary.texts[token].strip() for token in likeliest)
    matching = [word for word in matching if word.startswith(starts)]
    ranks = {
        word: next(rank for rank, start in enumerate(starts) if word.startswith(start)) for word in matching
    }
    return sorted(matching, key=lambda word: (word not in starts, ranks[word], len(word), word))[
        :_MAX_LIBRARY_WORDS
    ]


def _predict_whole_word(
    vocabulary: Vocabulary, firsts: NDArray[np.float32], slots: NDArray[np.float32]
) -> str | None:
    """The model's own word, if its tokens and its end are jointly likely. One mask cannot show an end."""
    tokens = [int(firsts.argmax())]
    probability = math.exp(firsts[tokens[0]])
    for slot in slots[1:]:
        token = int(slot.argmax())
        if not vocabulary.continues_word[token]:
            probability *= 1 - np.exp(slot) @ vocabulary.continues_word
            word = vocabulary.text(tokens).strip()
            # A spelling that the tokenizer would not give is a chance meeting of fragments.
            is_whole = len(tokens) in {len(vocabulary.ids(word)), len(vocabulary.ids(f" {word}"))}
            return word if is_whole and probability >= _MIN_PREDICTION_PROBABILITY else None
        tokens.append(token)
        probability *= math.exp(slot[token])
    return None


def _score_words(
    vocabulary: Vocabulary,
    firsts: NDArray[np.float32],
    slots: NDArray[np.float32],
    document: Document,
    context: CompletionContext,
    program: Program,
    kinds: dict[str, str],
) -> dict[str, float]:
    """Words that open with the same token share its probability."""
    groups: dict[int, dict[str, float]] = defaultdict(dict)
    trusts, nearness = {}, _nearness(document, context.word, program)
    ends = np.log(np.maximum(1 - np.exp(slots[1:]) @ vocabulary.continues_word, 1e-4))
    gap = " " if document.text.endswith(" ", 0, context.word.start) else ""
    for name, kind in kinds.items():
        first, *rest = vocabulary.word_ids(gap + name)
        later = sum(max(slot[token], -8) for slot, token in zip(slots[1:], rest, strict=False))
        later += ends[len(rest)] if len(rest) < len(ends) else 0
        trusts[name] = _TRUST[kind] * (1 + _RECENCY * nearness.get(name, 0))
        groups[vocabulary.word_start(first)][name] = trusts[name] ** 2 * math.exp(_LATER_TOKENS * later)
    scores: dict[str, float] = {}
    for first, group in groups.items():
        probability = math.exp(max(firsts[first], -40)) / sum(group.values())
        scores |= {name: probability * trusts[name] * share for name, share in group.items()}
    return scores


def _nearness(document: Document, word: Span, program: Program) -> dict[str, float]:
    """Names recur close together, and the model is shown only the nearest few lines."""
    nearness: dict[str, float] = defaultdict(float)
    pattern = program.language.name_pattern
    for match in pattern.finditer(
        document.code, max(word.start - SEARCH_RADIUS, 0), word.end + SEARCH_RADIUS
    ):
        if match.start() != word.start:
            nearness[match.group()] += 1 / (1 + abs(match.start() - word.start) / _NEAR)
    return {name: math.sqrt(total) for name, total in nearness.items()}
