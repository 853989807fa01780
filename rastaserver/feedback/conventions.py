"""How a file spells its names."""

import re
from collections import Counter
from collections.abc import Callable

from rastaserver.languages.bindings import VARIABLE_KINDS, Binding
from rastaserver.languages.program import Program

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_STYLES: dict[str, Callable[[list[str]], str]] = {
    "snake": "_".join,
    "dotted": ".".join,
    "camel": lambda words: words[0] + "".join(word.capitalize() for word in words[1:]),
    "constant": lambda words: "_".join(words).upper(),
}


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def speller(program: Program, binding: Binding) -> Callable[[str], str]:
    """Respells any name as this file would for this binding. Without a precedent, the model's style stays."""
    style = _style_in(program, binding)
    private = (
        binding.name[: len(binding.name) - len(binding.name.lstrip("_"))] if binding.name.strip("_") else ""
    )
    return lambda name: private + _STYLES[style or _style_of(name) or "snake"](words_of(name))


def _style_in(program: Program, binding: Binding) -> str | None:
    if (binding.name.isupper() and len(words_of(binding.name)[0]) > 1) or {
        "static",
        "final",
    } <= binding.modifiers:
        return "constant"
    votes: Counter[str] = Counter()
    for other in program.bindings:
        style = _style_of(other.name)
        if style and other.kind not in ("class", "import"):
            votes[style] += 3 if (other.kind in VARIABLE_KINDS) == (binding.kind in VARIABLE_KINDS) else 1
    return votes.most_common(1)[0][0] if votes else None


def _style_of(name: str) -> str | None:
    name = name.strip("_.")
    if len(words_of(name)) < 2 or not name[0].islower():
        return None
    return "snake" if "_" in name else "dotted" if "." in name else "camel"
