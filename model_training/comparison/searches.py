"""Search examples. R has only a few hundred documented functions, so most queries are made of keywords."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from model_training.search.pairs import Pair
from rastaserver.classroom.search.functions import Function
from rastaserver.classroom.search.wording import words_of
from rastaserver.languages.forms import Form
from rastaserver.languages.program import analyse
from rastaserver.model.vocabulary import Vocabulary
from rastaserver.text.document import Document

_QUERY_TOKENS, _FUNCTION_TOKENS = 24, 48
_QUERIES_OF_A_FUNCTION, _OPENING = 4, 150


@dataclass(frozen=True)
class Search:
    ids: list[int]
    query: list[int]


def search(form: Form, vocabulary: Vocabulary, pair: Pair) -> Search:
    return Search(_function_ids(form, vocabulary, pair.function), _query_ids(vocabulary, pair.description))


def training_searches(
    form: Form,
    vocabulary: Vocabulary,
    pairs: Sequence[Pair],
    functions: Sequence[Function],
    rng: random.Random,
) -> Iterator[Search]:
    """A keyword query mixes words of a function's name and opening with words of some other description."""
    for pair in pairs:
        yield from [search(form, vocabulary, pair)] * _QUERIES_OF_A_FUNCTION
    for function in functions if pairs else ():
        ids, groups = _function_ids(form, vocabulary, function), (function.name, function.code[:_OPENING])
        for _ in range(_QUERIES_OF_A_FUNCTION):
            words = []
            for own in map(words_of, (*groups, rng.choice(pairs).description)):
                words += rng.sample(own, min(len(own), rng.randint(1, 3)))
            yield Search(ids, _query_ids(vocabulary, " ".join(rng.sample(words, len(words)))))


def _function_ids(form: Form, vocabulary: Vocabulary, function: Function) -> list[int]:
    program = analyse(Document(function.code, function.language))
    return vocabulary.encode(form.render(program, [range(min(len(program.tokens), _FUNCTION_TOKENS))])).ids


def _query_ids(vocabulary: Vocabulary, query: str) -> list[int]:
    return [vocabulary.cls_id, *vocabulary.tokenise(f" {query.lower()}")[:_QUERY_TOKENS], vocabulary.sep_id]
