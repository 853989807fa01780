"""Renames in real code, judged by each language's own tools: `python -m benchmarks.renames CORPUS`.

Most new names are ones that the file already uses, so that the checks against capture are exercised. As a
control, the judge also sees renames that those checks refused, made all the same: it should reject many.
In Java, C and Go, the replacements offered for a wrong variable are compiled too. Exits with 1 if anything
fails. For JavaScript, `node` must find the packages `acorn` and `eslint-scope`.
"""

import gzip
import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.programs import LANGUAGES as TRAINED_ON
from benchmarks.rename_judges import Change, Judge, Sample
from benchmarks.rename_judges.java import JavaJudge, java_judge
from benchmarks.rename_judges.listings import TypedJudge, listing_judge
from benchmarks.rename_judges.python import PythonJudge
from benchmarks.rename_judges.r import r_judge
from model_export.errors import UserError
from model_training.corpus.rows import LANGUAGES, read_rows
from model_training.sources import read_exercises
from rastaserver.feedback.renaming import is_available, obstacle, rename
from rastaserver.languages.bindings import Binding
from rastaserver.languages.program import Program, analyse
from rastaserver.languages.sites import variable_sites
from rastaserver.languages.windows import cut, window_of
from rastaserver.text.document import Document, Edit, apply_edits

_FRESH_NAME = "freshName"
_CONTROL_SHARE = 0.1
_NEARBY = 1_500


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    bindings: Counter[str] = field(default_factory=Counter)
    offered: Counter[str] = field(default_factory=Counter)
    obstacles: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)


def main(
    corpus: Annotated[Path, typer.Argument(help="A folder made by `rastaserver-train corpus`.")],
    data: Annotated[Path | None, typer.Option(help="A folder of clean-LANGUAGE.jsonl.gz files.")] = None,
    language: Annotated[list[str] | None, typer.Option(help="Only these languages.")] = None,
    renames: Annotated[int, typer.Option(help="For each language and source.")] = 1_000,
    replacements: Annotated[int, typer.Option(help="Replacements to compile, for each source.")] = 300,
    per_file: int = 8,
    seed: int = 0,
) -> None:
    failed = False
    for name in language or LANGUAGES:
        for source, samples in _sources(corpus, data, name):
            rng = random.Random(seed)
            tally = Tally()
            with _judge(name, samples) as judge:
                for sample in rng.sample(samples, len(samples)):
                    program = analyse(Document(sample.code, name))
                    renamable = _count_offers(program, tally)
                    if tally.counts["renames"] >= renames or not renamable or not judge.load(sample):
                        continue
                    tally.counts["files judged"] += 1
                    for binding in rng.sample(renamable, min(per_file, len(renamable))):
                        _try_rename(program, binding, sample, judge, tally, rng)
                    if (
                        isinstance(judge, JavaJudge | TypedJudge)
                        and tally.counts["replacements"] < replacements
                    ):
                        _try_replacements(program, sample, judge, tally, rng)
            _report(f"{name}, {source}: {len(samples):,} files", tally)
            failed |= bool(tally.faults)
    raise typer.Exit(int(failed))


def _sources(corpus: Path, data: Path | None, language: str) -> Iterator[tuple[str, list[Sample]]]:
    yield "packages", [Sample(row.code, row.path, row.package) for row in read_rows(corpus, language, "test")]
    if language not in TRAINED_ON:
        yield "exercises", [Sample(code, f"exercise {n}") for n, code in enumerate(read_exercises(language))]
    elif data:
        with gzip.open(data / f"clean-{language}.jsonl.gz", "rt", encoding="utf-8") as lines:
            yield "coursework", [Sample(row["code"], row["id"]) for row in map(json.loads, lines)]


def _judge(language: str, samples: Sequence[Sample]) -> AbstractContextManager[Judge]:
    if language == "java":
        return java_judge(samples)
    if language == "python":
        return nullcontext(PythonJudge())
    return r_judge() if language == "r" else listing_judge(language)


def _category(binding: Binding) -> str:
    if binding.kind in ("function", "method"):
        return "functions and methods"
    if binding.kind == "parameter":
        return "parameters"
    if binding.scope.kind in ("module", "class"):
        return "top-level variables" if binding.scope.kind == "module" else "fields"
    return "local variables"


def _count_offers(program: Program, tally: Tally) -> list[Binding]:
    renamable = []
    for binding in program.bindings:
        category, reason = _category(binding), obstacle(program, binding)
        if binding.kind in ("import", "class"):
            continue
        tally.bindings[category] += 1
        if reason is None:
            tally.offered[category] += 1
            renamable.append(binding)
        elif category == "local variables":
            tally.obstacles[reason.partition("` ")[2]] += 1
    return renamable


def _try_rename(
    program: Program, binding: Binding, sample: Sample, judge: Judge, tally: Tally, rng: random.Random
) -> None:
    """With the first name nearby that is accepted; those within the binding's scope are tried first."""
    scope = binding.scope
    near = [use for use in program.occurrences if scope.start - _NEARBY < use.start < scope.end + _NEARBY]
    rng.shuffle(near)
    near.sort(key=lambda use: not scope.start <= use.start < scope.end)
    names = [name for name in dict.fromkeys(use.name for use in near) if name != binding.name]
    name = next((name for name in names if is_available(program, binding, name)), _FRESH_NAME)
    if edits := rename(program, binding, name):
        tally.counts["renames"] += 1
        tally.counts["renames to a name in the file"] += name != _FRESH_NAME
        if fault := judge.fault(Change(apply_edits(sample.code, edits), binding.name, name)):
            tally.counts["RENAMES THAT FAIL"] += 1
            tally.faults.append(f"{_place(program, sample, binding.start)} {binding.name} -> {name}: {fault}")
    if names and names[0] != name and rng.random() < _CONTROL_SHARE:
        forced = apply_edits(sample.code, [Edit(use.start, use.end, names[0]) for use in binding.occurrences])
        tally.counts["refused renames, forced"] += 1
        tally.counts["of those, rejected by the judge"] += bool(
            judge.fault(Change(forced, binding.name, names[0]))
        )


def _try_replacements(
    program: Program, sample: Sample, judge: JavaJudge | TypedJudge, tally: Tally, rng: random.Random
) -> None:
    if isinstance(judge, TypedJudge) and judge.compile_error(sample.code):
        return
    sites = [site for body in cut(program) for site in variable_sites(program, window_of(program, body))]
    for site in rng.sample(sites, min(3, len(sites))):
        at, name = site.occurrence, rng.choice(site.alternatives).name
        tally.counts["replacements"] += 1
        if error := judge.compile_error(apply_edits(sample.code, [Edit(at.start, at.end, name)])):
            tally.counts["REPLACEMENTS THAT FAIL"] += 1
            tally.faults.append(f"{_place(program, sample, at.start)} {name} for {at.name}: {error}")


def _place(program: Program, sample: Sample, offset: int) -> str:
    return f"{sample.path}:{program.document.position(offset).line + 1}"


def _report(title: str, tally: Tally) -> None:
    print(title)
    for label, count in tally.counts.items():
        print(f"  {label}: {count:,}")
    print(f"  faults: {len(tally.faults)}", *tally.faults, sep="\n    ")
    for category, count in sorted(tally.bindings.items()):
        print(f"  offered for {tally.offered[category] / count:.1%} of {count:,} {category}")
    for reason, count in tally.obstacles.most_common():
        print(f"    withheld from {count:,} locals: each {reason}")


if __name__ == "__main__":
    try:
        typer.run(main)
    except UserError as error:
        raise SystemExit(f"error: {error}") from error
