"""Turning a file's bytes into text. The encoding is named by the file or the user, and is never guessed."""

import codecs
import re
import tokenize

from model_export.errors import UserError
from rastaserver.text.document import Document

DEFAULT_ENCODING = "UTF-8"
UNDECODED = re.compile("[\udc80-\udcff]")
"""What a byte that is not valid in the encoding becomes. It does no harm in a comment."""

ENCODING_REMEDY = "save the file as UTF-8, or name its encoding with the `encoding` setting or --encoding"
# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "UTF-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "UTF-16",
    (codecs.BOM_UTF8,): "UTF-8",
}
_CODING_LINES_BYTES = 2_000


def select_encoding(data: bytes, default: str = DEFAULT_ENCODING, has_coding_line: bool = False) -> str:
    """That of the byte-order mark, else of Python's `coding` line if `has_coding_line`, else `default`."""
    marked = next((name for marks, name in _BYTE_ORDER_MARKS.items() if data.startswith(marks)), None)
    return marked or (has_coding_line and _read_coding_line(data)) or default


def decode(data: bytes, encoding: str | None = None) -> str:
    """With no `encoding`, the byte-order mark decides. The mark is not part of the result."""
    encoding = encoding or select_encoding(data)
    try:
        text = data.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    except UnicodeError as error:
        raise UserError(f"it is not valid {encoding} ({error})") from error
    if "\0" in text:
        raise UserError(f"it is not text, or it is UTF-16 without a byte-order mark; {ENCODING_REMEDY}")
    return text


def decode_strictly(data: bytes) -> str:
    """For files in which every character matters. The `encoding` setting does not apply to them."""
    text = decode(data)
    if match := UNDECODED.search(text):
        line = Document(text, "").position(match.start()).line + 1
        raise UserError(f"line {line} is not valid {select_encoding(data)}; save the file as UTF-8")
    return text


def is_text_encoding(name: str) -> bool:
    try:
        "#".encode(name).decode(name, "surrogateescape")
    except LookupError, ValueError:
        return False
    return True


def _read_coding_line(data: bytes) -> str | None:
    # tokenize would refuse a byte that is not UTF-8 in the first two lines, or a null byte.
    head = re.sub(rb"[^\x01-\x7f]", b"", data[:_CODING_LINES_BYTES]).splitlines(keepends=True)
    try:
        encoding, lines = tokenize.detect_encoding(iter(head).__next__)
        b"#".decode(encoding, "surrogateescape")
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise UserError(
            f"its `coding` line names no encoding that Python can read it in ({error})"
        ) from error
    return encoding if re.search(rb"#.*coding[:=]", b"".join(lines)) else None
