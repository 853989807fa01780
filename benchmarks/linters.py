"""pylint, PMD and lintr on the bugs that we are scored on: `python -m benchmarks.linters DATA`.

A linter gets the credit if the faulty line has any message that it lacks in the fixed program, which is more
generous than our own measure. A linter that is not on PATH is skipped. None of them runs the code.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import typer

from model_training.evaluation import samples
from model_training.evaluation.report import share
from rastaserver.languages import LANGUAGES

Messages = set[tuple[str, int, str]]
"""File name, line and rule."""


def main(data: Path, count: int = 100) -> None:
    print("| Linter | Kind | New message on the faulty line | n |\n| --- | --- | --- | --- |")
    for language, (program, name, lint) in _LINTERS.items():
        if not shutil.which(program):
            continue
        clean = samples.shuffled(samples.clean_programs(data, language))[:count]
        kinds = {kind: [samples.planted(each, kind) for each in clean] for kind in _PLANTED}
        real = samples.real_bugs(data, language)
        kinds |= {
            f"real {kind}": [bug for bug in real if bug.kind == kind] for kind in ("variable", "operator")
        }
        for kind, drawn in kinds.items():
            if bugs := [bug for bug in drawn if bug]:
                print(f"| {name} | {kind} | {share(_noticed(bugs, lint))} | {len(bugs)} |", flush=True)


def _noticed(bugs: list[samples.Sample], lint: Callable[[Path], Messages]) -> list[bool]:
    extension = LANGUAGES[bugs[0].language].extensions[0]
    found = []
    for texts in ([bug.code for bug in bugs], [bug.fixed for bug in bugs]):
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(texts):
                Path(folder, f"p{number}{extension}").write_text(text, "utf-8")
            found.append(lint(Path(folder)))
    new = {(name, line) for name, line, _ in found[0] - found[1]}
    return [(f"p{n}{extension}", bug.code.count("\n", 0, bug.start) + 1) in new for n, bug in enumerate(bugs)]


def _output(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, encoding="utf-8").stdout


def _pylint(folder: Path) -> Messages:
    names = [path.name for path in folder.iterdir()]
    report = json.loads(_output(folder, "pylint", "--disable=duplicate-code", "--output-format=json", *names))
    return {(each["path"], each["line"], each["symbol"]) for each in report}


def _pmd(folder: Path) -> Messages:
    rules = "rulesets/java/quickstart.xml"
    report = json.loads(
        _output(folder, "pmd", "check", "--no-progress", "-d", ".", "-R", rules, "-f", "json")
    )
    return {
        (Path(file["filename"]).name, each["beginline"], each["rule"])
        for file in report["files"]
        for each in file["violations"]
    }


def _lintr(folder: Path) -> Messages:
    script = "for (l in lintr::lint_dir('.')) cat(basename(l$filename), l$line_number, l$linter, '\\n')"
    rows = (line.split() for line in _output(folder, "Rscript", "-e", script).splitlines())
    return {(name, int(line), rule) for name, line, rule in rows}


_PLANTED = (samples.PLANTED_VARIABLE, samples.PLANTED_OPERATOR)
_LINTERS = {
    "python": ("pylint", "pylint", _pylint),
    "java": ("pmd", "PMD", _pmd),
    "r": ("Rscript", "lintr", _lintr),
}


if __name__ == "__main__":
    typer.run(main)
