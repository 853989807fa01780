"""The quality of suggested names and of `unclear-name`: `python -m benchmarks.names CORPUS --data FOLDER`."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import typer

from benchmarks.programs import groups
from model_training.coursework import renamed
from model_training.evaluation.report import share
from model_training.evaluation.scoring import FUNCTIONS, VARIABLES, hidden_bindings, subtoken_f1
from rastaserver.cli.options import ModelOption, chosen_model
from rastaserver.feedback.checking import check
from rastaserver.feedback.naming import suggest_names
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.source import Source

_HINTS = Settings(wrong_variable=False, unusual_code=False)
_SHORT_FILE = 1_200
"""In tokens. Hints need a pass over the whole file."""


def main(
    corpus: Path,
    data: Path | None = None,
    count: int = 100,
    model: ModelOption = None,
    language: list[str] | None = None,
) -> None:
    loaded = chosen_model(model, "auto")
    print("| Language | Source | Measure | Result | n |\n| --- | --- | --- | --- | --- |")
    for name, source, codes in groups(corpus, data, language):
        for measure, result, n in _measures(
            loaded, name, codes, count if source == "packages" else count // 2, source
        ):
            print(f"| {name} | {source} | {measure} | {result} | {n} |", flush=True)


def _measures(
    model: Model, language: str, codes: list[str], count: int, source: str
) -> Iterator[tuple[str, str, int]]:
    for what, kinds, n in (("variables", VARIABLES, count), ("functions", FUNCTIONS, count // 2)):
        results = [
            (name, list(suggest_names(model, program, binding)) or [""])
            for program, binding, name in itertools.islice(hidden_bindings(language, codes, kinds), n)
        ]
        yield (
            f"{what}, subtoken F1",
            f"{mean(subtoken_f1(names[0], name) for name, names in results):.2f}",
            len(results),
        )
        yield f"{what}, top-5 exact", share([name in names for name, names in results]), len(results)
    yield from _hint_measures(model, language, codes, count // 3 if source == "packages" else count // 2)


def _hint_measures(
    model: Model, language: str, codes: list[str], count: int
) -> Iterator[tuple[str, str, int]]:
    short = (
        each for each in hidden_bindings(language, codes, VARIABLES) if len(each[0].tokens) <= _SHORT_FILE
    )
    noticed, hints, bindings = [], 0, 0
    for program, binding, name in itertools.islice(short, count):
        findings = check(model, Source.script(program.document.text, language), _HINTS)
        noticed.append(any(finding.start == binding.start for finding in findings))
        hints += len(
            check(model, Source.script(renamed(program, {binding: name}).document.text, language), _HINTS)
        )
        bindings += sum(each.kind in VARIABLES + FUNCTIONS for each in program.bindings)
    yield "variables renamed to temp2 that get a hint", share(noticed), len(noticed)
    yield "bindings that get a hint as they are", f"{hints / bindings:.1%}", bindings


if __name__ == "__main__":
    typer.run(main)
