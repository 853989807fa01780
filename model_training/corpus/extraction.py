"""Turning the files of a package, or of a user's folder, into rows."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from model_training.corpus.archives import read_files
from model_training.corpus.packages import Package
from model_training.corpus.quality import is_foreign, is_short_with_loops, is_worth_learning
from model_training.corpus.r_documents import help_page_examples, vignette_code
from model_training.corpus.rows import LANGUAGES, Kind, Language, Row
from rastaserver.sources import FORMATS

_DOCUMENTS: dict[str, Callable[[str], str]] = {
    ".rd": help_page_examples,
    ".rmd": vignette_code,
    ".qmd": vignette_code,
    ".rnw": vignette_code,
}
_LANGUAGES: dict[str, Language] = {
    suffix: name for name in LANGUAGES for suffix, kind in FORMATS.items() if kind == name
}
_LANGUAGES.update(dict.fromkeys(_DOCUMENTS, "r"))
_TEST = re.compile(r"(^|/)(tests?/|test_[^/]*$)|(Tests?\.(java|php)|_test\.(py|go))$")
_EXAMPLE = re.compile(r"(^|/)_?(example|demo|sample|script|vignette)s?/")


def package_rows(package: Package, archive: Path) -> list[Row]:
    patterns = package.path_patterns()

    def wanted(path: str) -> bool:
        return _LANGUAGES.get(_suffix(path)) == package.language and patterns.match_file(path)

    rows = _rows(archive, package.name, package.kind, wanted)
    return [row for row in rows if not package.only_short_loops or is_short_with_loops(row.code)]


def folder_rows(folder: Path) -> list[Row]:
    """A user's own code counts as teaching code."""
    return list(_rows(folder, folder.resolve().name, "teaching", lambda path: _suffix(path) in _LANGUAGES))


def _rows(source: Path, package: str, usual_kind: Kind, wanted: Callable[[str], bool]) -> Iterator[Row]:
    for path, content in sorted(read_files(source, lambda path: wanted(path) and not is_foreign(path))):
        try:
            code = re.sub(r"\r+\n|\r", "\n", content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            continue
        if extract := _DOCUMENTS.get(_suffix(path)):
            code = extract(code)
        language = _LANGUAGES[_suffix(path)]
        if is_worth_learning(code, language):
            yield Row(language, package, path, _kind(path, usual_kind), code)


def _kind(path: str, usual_kind: Kind) -> Kind:
    if _TEST.search(path):
        return "test"
    if _suffix(path) in _DOCUMENTS or (usual_kind == "library" and _EXAMPLE.search(path)):
        return "example"
    return usual_kind


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
