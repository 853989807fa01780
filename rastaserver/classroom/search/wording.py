"""Functions and queries as the encoder reads them. Tuning and search both use it."""

import re

from rastaserver.classroom.search.functions import Function
from rastaserver.languages import LANGUAGES

_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_FILLER = re.compile(r"[\s;{}]+")
# "in Python" helps on the web, but here it only favours the functions that happen to say so.
# A short name such as "go" or "c" may be an ordinary word, so it needs its preposition.
_NAMES = "|".join(LANGUAGES), "|".join(name for name in LANGUAGES if len(name) > 2)
_LANGUAGE = re.compile(r"\b(?:(?:in|with|using|for) (?:{})|{})\d?\b".format(*_NAMES), re.IGNORECASE)

# In characters. The encoder reads less than their sum, and long documentation must leave room for the code.
_DOCUMENTATION_READ = 300
_CODE_READ = 1_000


def function_text(function: Function) -> str:
    title = " ".join(words_of(f"{function.owner} {function.name}"))
    documentation = _FILLER.sub(" ", function.documentation.replace("*", ""))[:_DOCUMENTATION_READ]
    code = _FILLER.sub(" ", function.code)[:_CODE_READ]
    return _HUMP.sub(" ", f"{title}: {documentation} {code}")


def query_text(query: str) -> str:
    return _HUMP.sub(" ", _LANGUAGE.sub("", query).strip() or query)


def words_of(text: str) -> list[str]:
    """In lower case, with identifiers split into their words."""
    return _WORD.findall(_HUMP.sub(" ", text).lower())
