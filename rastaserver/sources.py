"""Reading a file, or an editor's buffer, as a source in one of our languages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pathspec import GitIgnoreSpec

from model_export.errors import UserError
from rastaserver.languages import LANGUAGES
from rastaserver.settings import load_settings
from rastaserver.text.decoding import DEFAULT_ENCODING, decode, select_encoding
from rastaserver.text.literate import read_literate
from rastaserver.text.notebook import read_notebook
from rastaserver.text.source import Source

MAX_FILE_BYTES = 2_000_000
MAX_NOTEBOOK_BYTES = 100_000_000

ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta", "activate.R", "autoload.php", "modules.txt")
"""Files whose folder holds other people's code."""
_LIBRARY = re.compile(
    r"node_modules|.*[.-]min\.js|site_libs|(bootstrap|jquery|header-attrs|htmlwidgets)-[\d.]+|quarto-html"
)
"""Names of other people's JavaScript, also what rendering a report leaves beside it."""
_LITERATE = frozenset({"rmd", "rmarkdown", "quarto"})
FORMATS = {
    **{extension: name for name, language in LANGUAGES.items() for extension in language.extensions},
    **{".rmd": "rmd", ".qmd": "quarto", ".ipynb": "notebook"},
}


def source_of(text: str, language_id: str, name: str = "") -> Source | None:
    """None if neither the editor's language identifier nor the file's name is one of ours."""
    by_name = FORMATS.get(Path(name).suffix.lower(), "")
    if language_id.lower() in _LITERATE or by_name in _LITERATE:
        return read_literate(text, LANGUAGES)
    language = language_id.lower() or by_name
    return Source.script(text, language) if language in LANGUAGES else None


def find_sources(path: Path, ignored: tuple[tuple[Path, GitIgnoreSpec], ...] = ()) -> Iterator[Path]:
    """A file as it is; a folder's files of our kinds, less hidden ones, environments and what git ignores."""
    if not path.is_dir():
        yield path
        return
    try:
        children = sorted(path.iterdir())
        if (rules := path / ".gitignore").is_file():
            ignored = (
                *ignored,
                (path, GitIgnoreSpec.from_lines(rules.read_text("utf-8", "replace").splitlines())),
            )
    except OSError, ValueError:
        yield path  # Reading it reports the error.
        return
    for child in children:
        slash = "/" * child.is_dir()
        if (
            child.name.startswith(".")
            or is_library(child.name)
            or any(s.match_file(f"{child.relative_to(f)}{slash}") for f, s in ignored)
        ):
            continue
        if (
            slash
            and not child.is_symlink()
            and not any((child / mark).exists() for mark in ENVIRONMENT_MARKS)
        ):
            yield from find_sources(child, ignored)
        elif not slash and child.suffix.lower() in FORMATS:
            yield child


def is_library(name: str) -> bool:
    return _LIBRARY.fullmatch(name) is not None


def read_source(path: Path, encoding: str | None = None) -> Source:
    """`encoding` overrides the setting. The errors do not repeat the path."""
    kind = FORMATS.get(path.suffix.lower())
    limit = size_limit(path.name)
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise UserError("it is neither a file nor a folder that can be searched")
        if kind is None:
            raise UserError(f"this kind of file is not supported; these are: {', '.join(FORMATS)}")
        if size > limit:
            raise UserError(f"it is too large: {size:,} bytes, and the limit is {limit:,}")
        return decode_source(
            path.read_bytes(), path.name, encoding or load_settings(path.parent, {}).encoding
        )
    except OSError as error:
        raise UserError(f"it cannot be read: {error.strerror}") from error


def size_limit(name: str) -> int:
    return MAX_NOTEBOOK_BYTES if FORMATS.get(Path(name).suffix.lower()) == "notebook" else MAX_FILE_BYTES


def decode_source(data: bytes, name: str, encoding: str = DEFAULT_ENCODING) -> Source:
    """`encoding` applies unless the file names its own. A notebook is JSON, and so always Unicode."""
    kind = FORMATS[Path(name).suffix.lower()]
    if kind == "notebook":
        return read_notebook(decode(data), LANGUAGES)
    encoding = select_encoding(data, encoding, kind in LANGUAGES and LANGUAGES[kind].has_coding_line)
    source = source_of(decode(data, encoding), "", name)
    assert source is not None
    return replace(source, documents=tuple(replace(each, encoding=encoding) for each in source.documents))
