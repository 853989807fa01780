"""Drawing files from the corpus, and windows from files, with a bias towards what looks like coursework."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from model_export.errors import UserError
from model_training.corpus.rows import LANGUAGES, Row, read_rows
from rastaserver.languages.forms import TEXT, Form
from rastaserver.languages.program import Program, analyse
from rastaserver.text.document import Document

_LANGUAGE_SHARES = {"python": 0.46, "java": 0.33, "r": 0.21}
_OTHER_LANGUAGES_SHARE = 0.1
_KIND_SHARES = {"exercise": 0.34, "teaching": 0.32, "example": 0.1, "test": 0.06, "library": 0.18}
_LONGEST_FILE = 30_000


class Sources:
    def __init__(self, corpus: Path, languages: Sequence[str] = LANGUAGES, form: Form = TEXT) -> None:
        self.form = form
        self._files: dict[str, dict[str, list[list[str]]]] = {}
        for language in languages:
            packages: dict[tuple[str, str], list[str]] = defaultdict(list)
            for row in _short_rows(corpus, language, "train"):
                packages[row.kind, row.package].append(row.code)
            if packages and (exercises := read_exercises(language)):
                packages["exercise", ""] = exercises
            for (kind, _), codes in packages.items():
                self._files.setdefault(language, {}).setdefault(kind, []).append(codes)
        if not self._files:
            raise UserError(f"{corpus} has no {' or '.join(languages)} code to train on.")

    def draw(self, rng: random.Random) -> tuple[Program, range, str]:
        """A program, the body of one of its windows, and the kind of its source."""
        shares = [_LANGUAGE_SHARES.get(name, _OTHER_LANGUAGES_SHARE) for name in self._files]
        language = rng.choices(list(self._files), shares)[0]
        kinds = self._files[language]
        kind = rng.choices(list(kinds), [_KIND_SHARES[name] for name in kinds])[0]
        drawn: list[tuple[Program, range, str]] = []
        while len(drawn) < (1 if kind == "exercise" else 2):
            codes = rng.choices(kinds[kind], [len(codes) ** 0.5 for codes in kinds[kind]])[0]
            program = analyse(Document(rng.choice(codes), language))
            bodies = self.form.cut(program)
            if bodies:
                some = rng.sample(bodies, min(len(bodies), 3))
                drawn.append((program, max(some, key=lambda body: _likeness(program, body)), kind))
        return max(drawn, key=lambda each: _likeness(each[0], each[1]))


def sample_programs(corpus: Path, languages: Sequence[str], split: str, characters: int) -> Iterator[Program]:
    """Files drawn evenly, up to so many characters in all, shared equally by the languages that have any."""
    groups = [rows for language in languages if (rows := _short_rows(corpus, language, split))]
    for rows in groups:
        room = characters // len(groups)
        for row in random.Random(0).sample(rows, len(rows)):
            if room > 0:
                yield analyse(Document(row.code, row.language))
                room -= len(row.code)


def read_exercises(language: str) -> list[str]:
    """Short model-written programs in the manner of students."""
    file = files("model_training").joinpath("exercises", f"{language}.txt")
    text = file.read_text("utf-8") if file.is_file() else ""
    return [program.strip() + "\n" for program in text.split("\n=====") if program.strip()]


def _short_rows(corpus: Path, language: str, split: str) -> list[Row]:
    return [row for row in read_rows(corpus, language, split) if len(row.code) <= _LONGEST_FILE]


def _likeness(program: Program, body: range) -> float:
    """Coursework uses its own variables, in loops, far more than other people's members."""
    score = 0.0
    for token in program.tokens[body.start : body.stop]:
        occurrence = program.occurrence_at.get(token.start)
        if occurrence and occurrence.binding and occurrence.reads and occurrence.name != "self":
            score += 2 if occurrence.loop else 1
        score -= 0.5 * (token.text == ".")
    return score / (len(body) + 40)
