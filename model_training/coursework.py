"""Making corpus code look like coursework: scripts, beginners' names, unfinished files."""

import random
import re

from model_training.scripts import as_script
from rastaserver.languages.bindings import VARIABLE_KINDS, Binding
from rastaserver.languages.forms import Form
from rastaserver.languages.program import Program, analyse
from rastaserver.languages.sites import variable_pieces
from rastaserver.languages.windows import window_of
from rastaserver.text.document import Document, Edit, apply_edits

_ACCUMULATORS = ("ans", "res", "cnt", "tmp", "now", "cur", "total", "result", "num", "val", "lst", "temp")


def as_coursework(
    program: Program, body: range, kind: str, form: Form, rng: random.Random
) -> tuple[Program, range]:
    if kind != "exercise" and rng.random() < 0.4 and (script := as_script(program, body, rng)):
        program, body = script, rng.choice(form.cut(script))
    if rng.random() < (0.35 if kind == "exercise" else 0.5):
        program = renamed(program, _beginners_names(program, body, rng))
    if rng.random() < 0.1:
        end = program.tokens[rng.choice(body[len(body) // 2 :])].end
        unfinished = analyse(Document(program.document.text[:end], program.language.name))
        program, body = unfinished, form.cut(unfinished)[-1]
    return program, body


def renamed(program: Program, names: dict[Binding, str]) -> Program:
    """Unchanged if the new names would alter the tokens' number."""
    edits = [Edit(o.start, o.end, name) for binding, name in names.items() for o in binding.occurrences]
    result = edited(program, edits)
    return result if len(result.tokens) == len(program.tokens) else program


def edited(program: Program, edits: list[Edit]) -> Program:
    return analyse(Document(apply_edits(program.document.text, edits), program.language.name))


def variables_in(program: Program, body: range) -> list[Binding]:
    return [
        binding
        for binding in variable_pieces(program, window_of(program, body))
        if binding.kind in VARIABLE_KINDS and binding.name not in ("self", "cls", "_", "args")
    ]


def _beginners_names(program: Program, body: range, rng: random.Random) -> dict[Binding, str]:
    start, end = program.tokens[body.start].start, program.tokens[body.stop - 1].end
    taken = {o.name for o in program.occurrences if start - 1500 < o.start < end + 1500}
    taken |= program.language.keywords
    capitals = rng.random() < 0.25
    names = {}
    for binding in variables_in(program, body):
        words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", binding.name)] or ["x"]
        options = [words[0][0], words[-1][0], "".join(word[0] for word in words), words[-1][:3]]
        rng.shuffle(options)
        is_counter = any(write.steps_loop for write in binding.writes)
        if is_counter and rng.random() < 0.7:
            options = list("ijkl")
        elif len(binding.name) <= 2:
            options = [binding.name.swapcase() if rng.random() < 0.3 else rng.choice("abcdkmnpqstuvxyz")]
            options = options if rng.random() < 0.4 else []
        elif len(binding.writes) > 1 and rng.random() < 0.35:
            options.insert(0, rng.choice(_ACCUMULATORS))
        elif capitals and len(binding.writes) == 1 and not is_counter:
            options = [option.upper() for option in options]
        if name := next((option for option in options if option not in taken), None):
            names[binding] = name
            taken.add(name)
    return names
