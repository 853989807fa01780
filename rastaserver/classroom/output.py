"""Writing files whole or not at all."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from model_export.errors import UserError


def write_atomically(path: Path, text: str | Iterable[str]) -> None:
    """Bytes of a student's file that were not UTF-8 become question marks."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
            partial = Path(folder, "partial")
            with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
                file.writelines([text] if isinstance(text, str) else text)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        remedy = "Free some space, close any program that has it open, or choose another place"
        raise UserError(
            f"{path} cannot be written: {error.strerror}. {remedy}; then run this again."
        ) from error
