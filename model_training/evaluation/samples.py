"""The programs to be scored: clean ones, real bugs, and bugs planted in the clean ones."""

import gzip
import random
import re
import textwrap
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from model_export.errors import UserError
from model_training.corpus.rows import read_rows
from model_training.mutants import Slip, plant
from model_training.sources import read_exercises
from rastaserver.languages.program import Program, analyse
from rastaserver.languages.sites import choice_sites, variable_sites
from rastaserver.languages.windows import cut, window_of
from rastaserver.text.document import Document, Position

CLEAN, PLANTED_VARIABLE, PLANTED_OPERATOR = "clean", "planted variable", "planted operator"
FUNCTIONS, LONG_FILES, SCRIPTS = "package functions", "long package files", "package scripts"
EXERCISES, SHORT_FILES = "model-written exercises", "short package files"
_TIDYVERSE = re.compile(r"%>%|\|>|\b(?:ggplot|mutate|summari[sz]e|group_by|tibble|pivot_\w+)\(")


class Sample(msgspec.Struct, frozen=True):
    id: str
    language: str
    source: str
    task: str
    """Samples of one task or package stay together in cross-validation."""
    code: str
    kind: str = CLEAN
    start: int = 0
    wrong: str = ""
    right: str = ""

    @property
    def fixed(self) -> str:
        return self.code[: self.start] + self.right + self.code[self.start + len(self.wrong) :]


class _Clean(msgspec.Struct):
    id: str
    source: str
    code: str
    task: str = ""


class _Bug(msgspec.Struct):
    id: str
    source: str
    buggy: str
    fixed: str
    kind: str
    line: int
    column: int
    wrong: str
    right: str


def clean_programs(folder: Path, language: str) -> list[Sample]:
    rows = read_data(folder, f"clean-{language}", _Clean)
    return [Sample(row.id, language, row.source, row.task or row.id, row.code) for row in rows]


def real_bugs(folder: Path, language: str) -> list[Sample]:
    """Each has the task of its fixed twin, where that is among the clean programs."""
    tasks = {sample.code: sample.task for sample in clean_programs(folder, language)}
    return [
        Sample(
            *(row.id, language, row.source, tasks.get(row.fixed, row.id), row.buggy, row.kind),
            *(Document(row.buggy, language).offset(Position(row.line, row.column)), row.wrong, row.right),
        )
        for row in read_data(folder, f"bugs-{language}", _Bug)
    ]


def package_programs(corpus: Path, language: str, most: int) -> list[Sample]:
    """From unseen packages: functions, long files and, for R, scripts (half of them tidyverse)."""
    rows = shuffled(read_rows(corpus, language, "test"))
    files = [Sample(f"{row.package}/{row.path}", language, row.kind, row.package, row.code) for row in rows]
    mature = [each for each in files if each.source == "library" and 300 <= each.code.count("\n") <= 1_200]
    samples = [msgspec.structs.replace(each, source=LONG_FILES) for each in mature[: most // 40]]
    sources = [each for each in files if each.source in ("library", "teaching")][:most]
    samples += shuffled([function for each in sources for function in shuffled(list(_functions(each)))[:5]])[
        :most
    ]
    scripts = [
        each for each in files if language == "r" and each.source == "example" and each.code.count("\n") >= 5
    ]
    if not read_rows(corpus, language, "train"):
        samples += _untrained_programs(language, files)
    for is_tidy in (True, False):
        chosen = [each for each in scripts if bool(_TIDYVERSE.search(each.code)) == is_tidy][:250]
        samples += [msgspec.structs.replace(each, source=SCRIPTS) for each in chosen]
    return samples


def planted(sample: Sample, kind: str) -> Sample | None:
    """A site drawn evenly from the whole program, and one of its legal alternatives drawn evenly."""
    program, rng = analyse(Document(sample.code, sample.language)), random.Random(f"{sample.id} {kind}")
    sites = list(_sites(program, kind))
    if not sites:
        return None
    at, alternatives = rng.choice(sites)
    slip, token = Slip(at, rng.choice(alternatives)), program.tokens[at]
    mutant = plant(program, [slip])
    if mutant is None:
        return None
    changes = {"code": mutant.document.text, "start": token.start, "wrong": slip.text, "right": token.text}
    return msgspec.structs.replace(sample, id=f"{sample.id} {kind}", kind=kind, **changes)


def shuffled[Item](items: list[Item]) -> list[Item]:
    """The same order on every run, so that a smaller sample is part of a larger one."""
    return random.Random(0).sample(items, len(items))


def fold_of(sample: Sample, folds: int) -> int:
    return zlib.crc32(sample.task.encode()) % folds


def _untrained_programs(language: str, files: list[Sample]) -> list[Sample]:
    """For a language that the corpus does not train on, even its exercises are unseen."""
    short = [each for each in files if each.source != "test" and each.code.count("\n") <= 200]
    return [
        *(
            Sample(f"exercise {n}", language, EXERCISES, str(n), code)
            for n, code in enumerate(read_exercises(language))
        ),
        *(msgspec.structs.replace(each, source=SHORT_FILES, task=each.id) for each in short[:60]),
    ]


def _sites(program: Program, kind: str) -> Iterator[tuple[int, list[str]]]:
    for window in (window_of(program, body) for body in cut(program)):
        if kind == PLANTED_VARIABLE:
            for site in variable_sites(program, window):
                yield program.token_index(site.occurrence.start), [each.name for each in site.alternatives]
            continue
        for choice in choice_sites(program, window):
            text = program.tokens[choice.token].text
            if choice.alternatives and text != "=" and (text in ("and", "or") or not text[0].isalnum()):
                yield choice.token, list(choice.alternatives)


def _functions(file: Sample) -> Iterator[Sample]:
    """Those of 40 to 180 tokens, each by itself."""
    program = analyse(Document(file.code, file.language))
    for scope in dict.fromkeys(each.scope.owner for each in program.occurrences):
        size = program.token_index(scope.end) - program.token_index(scope.start)
        if scope.kind == "function" and 40 <= size <= 180:
            start = program.document.line_span(program.document.position(scope.start).line).start
            code = textwrap.dedent(file.code[start : scope.end]) + "\n"
            if not any(line.broken for line in analyse(Document(code, file.language)).lines):
                yield Sample(f"{file.id}:{start}", file.language, FUNCTIONS, file.task, code)


def read_data[Item](folder: Path, name: str, row: type[Item]) -> list[Item]:
    for path, read in ((folder / f"{name}.jsonl.gz", gzip.decompress), (folder / f"{name}.jsonl", bytes)):
        if path.exists():
            try:
                return msgspec.json.Decoder(row).decode_lines(read(path.read_bytes()))
            except (OSError, EOFError, msgspec.DecodeError) as error:
                raise UserError(f"Cannot read {path}: {error}") from error
    return []
