"""Which files are worth learning from."""

import ast
import re
import warnings

import tree_sitter

from model_training.corpus.rows import Language
from rastaserver.languages import LANGUAGES

_FOREIGN = re.compile(
    r"(^|/)(\.[^/]+|_?vendor(ed)?|third_?party|node_modules|site-packages|venv|renv|build|generated)/"
    r"|(^|/)(setup\.py|conf\.py|conftest\.py|(package|module)-info\.java|(import-standalone|compat)-[^/]*)$"
)
_GENERATED = re.compile(
    r"do not (edit|modify)|(auto|automatically |mechanically |machine)-?generated|@generated"
    r"|(file|code) (is |was )?generated|^\W*generated (by|from)",
    re.IGNORECASE | re.MULTILINE,
)
_BENCHMARKS = re.compile(r"quixbugs|condefects|\brefactory\b|\bir-plag|mceval", re.IGNORECASE)
_NO_LOGIC = re.compile(r"\s*($|#|//|/?\*|(import|from|package)\s)")
_LOOP = re.compile(r"^\s*(for|while)\b", re.MULTILINE)


def is_foreign(path: str) -> bool:
    """Whether the path is that of vendored code, build output or packaging boilerplate."""
    return _FOREIGN.search(path) is not None


def is_worth_learning(code: str, language: Language) -> bool:
    """Whether the code is handwritten, well formed, more than a stub, and from no evaluation set."""
    lines = _logic_lines(code)
    return (
        len(lines) >= 3
        and max(map(len, lines)) <= 500
        and not _GENERATED.search(code[:2000])
        and not _BENCHMARKS.search(code)
        and _parses(code, language)
    )


def is_short_with_loops(code: str) -> bool:
    """Whether the code has the size of an exercise, and at least one loop in every 30 lines."""
    length = len(_logic_lines(code))
    return length <= 250 and len(_LOOP.findall(code)) * 30 >= length


def _logic_lines(code: str) -> list[str]:
    return [line for line in code.split("\n") if not _NO_LOGIC.match(line)]


def _parses(code: str, language: Language) -> bool:
    if language != "python":
        return not tree_sitter.Parser(LANGUAGES[language].grammar).parse(code.encode()).root_node.has_error
    # Python's own parser, because tree-sitter also accepts Python 2.
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except SyntaxError, ValueError, RecursionError:
        return False
    return True
