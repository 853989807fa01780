"""Rewriting syntax that is newer than a grammar into older syntax of the same length and the same scoping.

Only the parser sees the result: tokens are read from the document.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rastaserver.text.document import Edit

_NOT_LINE_BREAK = re.compile(r"[^\r\n]")


@dataclass(frozen=True)
class Rewrite:
    pattern: str
    replace: Callable[[str], str] = lambda old: _NOT_LINE_BREAK.sub(" ", old)
    """Maps the group named `old` to text of equal length. By default, to spaces."""

    def find_edits(self, source: str) -> Iterator[tuple[int, Edit]]:
        """Each edit, after the offset where its match starts."""
        for match in re.finditer(self.pattern, source):
            if (new := self.replace(match["old"])) != match["old"]:
                yield match.start(), Edit(*match.span("old"), new)


def build_bracket_pattern(opener: str, closer: str, max_depth: int = 5) -> str:
    """A regular expression for balanced brackets that are nested up to `max_depth` levels."""
    opener, closer = re.escape(opener), re.escape(closer)
    inner = "(?!)"
    for _ in range(max_depth):
        inner = f"{opener}(?:[^{opener}{closer};]{{1,2000}}+|{inner})*+{closer}"
    return inner
