"""Programs that no model of ours was trained on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from model_training.corpus.rows import read_rows
from model_training.evaluation.samples import clean_programs, shuffled

LANGUAGES = ("python", "java", "r")
"""Those that the default model was trained on."""


def groups(
    corpus: Path, data: Path | None, languages: Sequence[str] | None = None
) -> Iterator[tuple[str, str, list[str]]]:
    """Language, source, and the programs in a fixed random order."""
    for language in languages or LANGUAGES:
        yield language, "packages", mature_files(corpus, language)
        if data:
            yield language, "clean programs", [each.code for each in shuffled(clean_programs(data, language))]


def student_programs(corpus: Path, data: Path, language: str) -> list[str]:
    """In a fixed random order. R has few, so its packages' example scripts are added."""
    rows = read_rows(corpus, language, "test") if language == "r" else []
    scripts = [row.code for row in rows if row.kind == "example"]
    return shuffled([each.code for each in clean_programs(data, language)] + scripts)


def mature_files(corpus: Path, language: str) -> list[str]:
    rows = read_rows(corpus, language, "test")
    return shuffled(
        [row.code for row in rows if row.kind in ("library", "teaching") and len(row.code) < 40_000]
    )


def joined(files: list[str], count: int) -> str:
    """About `count` lines: Python files end to end, cut before a definition."""
    lines = "".join(files).splitlines(keepends=True)
    end = next(n for n in range(count, len(lines)) if lines[n].startswith(("def ", "class ", "    def ")))
    return "".join(lines[:end])
