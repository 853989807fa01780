"""Keeping text as text in spreadsheets and Markdown."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rastaserver.classroom.output import write_atomically
from rastaserver.text.document import LINE_BREAK

# Also after a separator of another locale, where a spreadsheet may start a new cell.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~$]|^[-+=]")
_CODE_SPAN = re.compile(r"(`[^`|]+`)(?!`)")
_FENCE = re.compile(r"\s*```+\w*\s*")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """The byte-order mark makes Excel read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return "\ufeff" + text.getvalue()


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    write_atomically(path, csv_text(rows))


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def markdown_comment(text: str) -> str:
    """Code in backticks or between fences is shown as code, and nothing else has any effect."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    lines, in_code = [], False
    for line in LINE_BREAK.split(text.strip()):
        if _FENCE.fullmatch(line):
            in_code = not in_code
            lines.append(fence)
        elif in_code:
            lines.append(line)
        else:
            indent = "\xa0" * (len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip()))
            parts = _CODE_SPAN.split(line.strip())
            # A span that touches a stray backtick would not be read as one.
            is_clean = not any("`" in part for part in parts[::2])
            escaped = "".join(p if n % 2 and is_clean else markdown_text(p) for n, p in enumerate(parts))
            lines.append(f"{indent}{escaped}  " if escaped else "")
    return "\n".join([*lines, *[fence] * in_code]).rstrip(" ")
