"""`rastaserver names` and `rastaserver complete`, which act at a place in a file."""

import json
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from model_export.errors import UserError
from rastaserver.cli.options import DeviceOption, EncodingOption, ModelOption, chosen_model

if TYPE_CHECKING:
    from rastaserver.languages.program import Program

_PLACE = re.compile(r"(?P<path>.+?)(?::cell ?(?P<cell>\d{1,9}))?:(?P<line>\d{1,9}):(?P<column>\d{1,9})")

Place = Annotated[
    str, typer.Argument(metavar="FILE:LINE:COL", help="Counted from 1. In a notebook: FILE:cell3:LINE:COL.")
]


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def names(
    place: Place,
    format: Format = Format.TEXT,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Suggest names for a variable, parameter or function, best first."""
    from rastaserver.feedback.naming import suggest_names
    from rastaserver.feedback.renaming import obstacle

    _, program, offset = program_at(place, encoding)
    occurrence = program.occurrence_around(offset)
    binding = occurrence.binding if occurrence else None
    if binding is None or binding.kind in ("import", "class"):
        raise UserError(f"{place}: no variable, parameter or function that this file defines is there.")
    if reason := obstacle(program, binding):
        print(f"Take care when you rename `{binding.name}`: {reason}", file=sys.stderr)
    _print("name", suggest_names(chosen_model(model, device), program, binding), format)


def complete(
    place: Place,
    format: Format = Format.TEXT,
    encoding: EncodingOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Complete the word at a cursor, best first."""
    from rastaserver.feedback.completion import complete
    from rastaserver.settings import load_settings

    path, program, offset = program_at(place, encoding)
    if not load_settings(path.parent, {}).completion:
        raise UserError("this project's settings turn completion off.")
    completions = complete(chosen_model(model, device), program.document, offset, program)
    _print("text", {each.text: each.probability for each in completions}, format)


def program_at(place: str, encoding: str | None) -> tuple[Path, Program, int]:
    from rastaserver.languages.program import analyse
    from rastaserver.sources import read_source
    from rastaserver.text.document import Origin, Position

    match = _PLACE.fullmatch(place)
    if not match:
        raise UserError(f"`{place}` is not a place. Write FILE:LINE:COL, as in main.py:12:5.")
    path, cell = Path(match["path"]), int(match["cell"] or 1) - 1
    position = Position(int(match["line"]) - 1, int(match["column"]) - 1)
    try:
        source = read_source(path, encoding).with_origin(Origin(path))
        if bool(source.cells) != bool(match["cell"]):
            raise UserError("name a cell in a notebook, and only there, as in work.ipynb:cell3:2:5")
        exists = min(cell, *position) >= 0 and cell < max(len(source.cells), 1)
        offset = source.offset(cell, position) if exists else 0
        if source.locate(offset) != (cell, position):
            raise UserError("the file has no such place; lines and columns count from 1")
        document = source.document_at(offset)
        if document is None:
            raise UserError("that place is not in code")
        return path, analyse(document), offset
    except UserError as error:
        raise UserError(f"{place}: {error}.") from error


def _print(key: str, ranked: dict[str, float], format: Format) -> None:
    if format is Format.JSON:
        print(json.dumps([{key: text, "confidence": round(p, 6)} for text, p in ranked.items()], indent=2))
    else:
        print(*ranked, sep="\n", end="\n" * bool(ranked))
