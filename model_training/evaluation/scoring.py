"""Measures of a model itself, apart from the findings that are shown."""

import math
import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Protocol

from model_export.engine import Prediction
from model_training.coursework import edited, renamed
from model_training.examples import masked_tokens
from rastaserver.feedback.conventions import words_of
from rastaserver.languages.bindings import Binding
from rastaserver.languages.forms import Form
from rastaserver.languages.program import Program, analyse
from rastaserver.model.vocabulary import Vocabulary
from rastaserver.text.document import Document, Edit

VARIABLES, FUNCTIONS = ("variable", "parameter"), ("function", "method")


class Predictor(Protocol):
    vocabulary: Vocabulary

    def predict(self, ids: Sequence[int], positions: Sequence[int]) -> Prediction: ...


def windows_of(form: Form, vocabulary: Vocabulary, programs: Iterable[Program]) -> list[list[int]]:
    """In a fixed random order."""
    encoded = (
        vocabulary.encode(form.window(each, body).pieces) for each in programs for body in form.cut(each)
    )
    windows = [each.ids for each in encoded if len(each.ids) > 2]
    return random.Random(0).sample(windows, len(windows))


def losses(model: Predictor, windows: Iterable[list[int]], is_causal: bool = False) -> list[float]:
    """Each window's mean, over a fixed 15% of its tokens."""
    rng = random.Random(0)
    examples = (masked_tokens(model.vocabulary, ids, rng, is_causal) for ids in windows)
    return [
        -float(
            model.predict(each.ids, each.positions).log_probs[range(len(each.targets)), each.targets].mean()
        )
        for each in examples
    ]


def perplexity(each_loss: Iterable[float]) -> float:
    return math.exp(fmean(each_loss))


def subtoken_f1(suggested: str, true: str) -> float:
    first, second = set(words_of(suggested)), set(words_of(true))
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def hidden_bindings(
    language: str, codes: list[str], kinds: Collection[str]
) -> Iterator[tuple[Program, Binding, str]]:
    """One binding of each file in turn, renamed to `temp2`, with its real name."""
    rng = random.Random(0)
    for code in codes * 3:
        program = analyse(Document(code, language))
        bindings = [
            each
            for each in program.bindings
            if each.kind in kinds
            and each.name not in ("self", "cls", "main", "args")
            and each.name[0].isalpha()
        ]
        if bindings and "temp2" not in code:
            binding = rng.choice(bindings)
            hidden = renamed(program, {binding: "temp2"})
            if binding.kind in FUNCTIONS:  # Calls through an object are no occurrences, but name it too.
                same = (each for each in program.tokens if each.text == binding.name)
                hidden = edited(program, [Edit(each.start, each.end, "temp2") for each in same])
            at = program.token_index(binding.start)
            twins = (each for each in hidden.bindings if each.name == "temp2")
            if twin := next((each for each in twins if hidden.token_index(each.start) == at), None):
                yield hidden, twin, binding.name
