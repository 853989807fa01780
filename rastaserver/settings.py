"""Settings: a course's file first, then the editor's."""

import difflib
import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from model_export.errors import UserError
from rastaserver.text.decoding import DEFAULT_ENCODING, UNDECODED, decode, is_text_encoding
from rastaserver.text.document import LINE_BREAK

FILE_NAMES = ("rastaserver.toml", "pyproject.toml")
_PERSONAL = ("model", "device")


class Settings(msgspec.Struct, frozen=True, rename="kebab"):
    wrong_variable: bool = True
    unusual_code: bool = True
    unclear_name: bool = True
    completion: bool = True
    inline_completion: bool = False
    min_confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    """None: the model's own threshold for each finding and language."""
    keep_names: frozenset[str] = frozenset()
    starter: str | None = None
    """The course's starter code, a file or a folder. Its names are kept too."""
    hints: str | None = None
    """A file from `rastaserver feedback --hints`, whose comments the server shows on similar code."""
    encoding: str = DEFAULT_ENCODING
    """Of source files that have neither a byte-order mark nor a `coding` line."""
    model: str | None = None
    device: str = "auto"

    def __post_init__(self) -> None:
        if not is_text_encoding(self.encoding):
            raise ValueError(
                f"`encoding` must name an encoding, such as shift_jis or cp1252, not {self.encoding!r}"
            )

    def shows(self, code: str) -> bool:
        return bool(getattr(self, code.replace("-", "_")))


def load_settings(folder: Path | None, personal: Mapping[str, Any]) -> Settings:
    """For files in `folder`. What the course turns off stays off, and the names that it keeps stay kept."""
    course = _course_settings(folder) if folder else {}
    merged = {**course, **validated(personal, "the editor's settings")}
    merged |= {key: False for key, value in course.items() if value is False}
    merged["keep-names"] = [*course.get("keep-names", ()), *merged.get("keep-names", ())]
    return msgspec.convert(merged, Settings)


def validated(values: Mapping[str, Any], origin: str) -> dict[str, Any]:
    """Without the keys that are unset."""
    keys = Settings.__struct_encode_fields__
    for key in values:
        if key not in keys:
            nearest = difflib.get_close_matches(key, keys, 1, 0)[0]
            raise UserError(f"{origin}: there is no setting `{key}`. Did you mean `{nearest}`?")
    chosen = {key: value for key, value in values.items() if value not in (None, "")}
    try:
        msgspec.convert(chosen, Settings)
    except msgspec.ValidationError as error:
        raise UserError(f"{origin}: {str(error).replace('$.', '')}") from error
    return chosen


def _course_settings(folder: Path) -> dict[str, Any]:
    """From the nearest file that has any, in the folder or above it."""
    folder = folder.resolve()
    for path in (parent / name for parent in (folder, *folder.parents) for name in FILE_NAMES):
        values = _read(path)
        if values is None:
            continue
        if forbidden := [key for key in _PERSONAL if key in values]:
            raise UserError(f"{path}: a project cannot set `{forbidden[0]}`. Set it in your editor instead.")
        values = validated(values, str(path))
        for key in {"starter", "hints"} & values.keys():
            values[key] = str(path.parent / values[key])
        return values
    return {}


def _read(path: Path) -> dict[str, Any] | None:
    is_ours = path.name == FILE_NAMES[0]
    try:
        data = path.read_bytes() if path.is_file() else None
        # Another tool's broken file is not ours to complain about.
        if data is None or not (is_ours or b"rastaserver" in data.replace(b"\0", b"")):
            return None
        table = tomllib.loads(LINE_BREAK.sub("\n", decode(data)))
    except (OSError, UserError, RecursionError, tomllib.TOMLDecodeError) as error:
        raise UserError(f"{path} cannot be read: {error}") from error
    tools = table.get("tool")
    values = table if is_ours else tools.get("rastaserver") if isinstance(tools, dict) else None
    if values is not None and not isinstance(values, dict):
        raise UserError(f"{path}: `tool.rastaserver` must be a table.")
    if UNDECODED.search(json.dumps(values, ensure_ascii=False, default=str)):
        raise UserError(f"{path}: a setting is not valid UTF-8; save the file as UTF-8.")
    return values
