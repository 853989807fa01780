"""Reading who submitted what from the names that course platforms give to files and folders."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from rastaserver.classroom.entries import Entry

_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<head>.+?)_attempt_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_CANVAS = re.compile(
    r"(?P<name>[^\W\d_][^_]*?)(?P<late>_(?:LATE|late))?_(?P<id>[1-9]\d+)_(?P<attempt>[1-9]\d{3,})_(?P<file>.+)"
)
_GRADESCOPE = re.compile(r"submission_(?P<id>\d+)")
_RECEIPT = re.compile(r"Name: *(?P<name>[^\r\n]{1,200}?) *\((?P<id>[^()\r\n]+)\)")
_CANVAS_REPEAT = re.compile(r"-\d{1,2}(?=\.\w+$)")


@dataclass(frozen=True)
class Upload:
    """One top-level file or folder of an export."""

    name: str
    id: str = ""
    """The platform's own identifier for the student, if it gives one."""
    attempt: str = ""
    """Later attempts sort later."""
    slot: str = ""
    """A later attempt replaces the earlier ones in the same slot."""
    file: str = ""
    """The student's own name for the file."""
    is_late: bool = False


class Roster:
    """The names in Gradescope's metadata file and in Blackboard's receipts."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._gradescope: dict[str, Any] = {}
        self._receipts: dict[str, re.Match[str]] = {}
        for entry in entries:
            if not entry.record or len(entry.parts) > 1:
                continue
            if entry.parts[0] == "submission_metadata.yml":
                self._gradescope = _yaml_table(entry.record)
            elif (
                (named := _BLACKBOARD.fullmatch(entry.parts[0]))
                and not named["file"]
                and (receipt := _RECEIPT.match(entry.record))
            ):
                self._receipts[named["head"]] = receipt

    def upload(self, name: str, is_folder: bool) -> Upload:
        if match := _MOODLE.fullmatch(name):
            return Upload(match["name"], match["id"], file=match["file"] or "")
        if match := _BLACKBOARD.fullmatch(name):
            receipt = self._receipts.get(match["head"])
            user = receipt["id"] if receipt else match["head"].split("_", 1)[-1]
            return Upload(
                receipt["name"] if receipt else user, user, match["attempt"], file=match["file"] or ""
            )
        if match := _CANVAS.fullmatch(name):
            slot = _CANVAS_REPEAT.sub("", match["file"])
            attempt = match["attempt"].zfill(20)
            return Upload(match["name"], match["id"], attempt, slot, match["file"], bool(match["late"]))
        if _GRADESCOPE.fullmatch(name) and is_folder:
            return self._from_metadata(name)
        path = PurePosixPath(name)
        return Upload(name if is_folder and path.suffix.lower() != ".zip" else path.stem, file=name)

    def _from_metadata(self, folder: str) -> Upload:
        try:
            record = self._gradescope[folder]
            people = record[":submitters"]
            names = [person[":name"] for person in people]
            ids = [person.get(":sid") or person.get(":email") or "" for person in people]
            return Upload(" and ".join(names) or folder, "+".join(ids) or folder, folder[11:].zfill(20))
        except KeyError, TypeError, AttributeError:
            return Upload(folder)


def is_platform_name(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (_MOODLE, _BLACKBOARD, _CANVAS, _GRADESCOPE))


def _yaml_table(text: str) -> dict[str, Any]:
    import yaml

    try:
        # The base loader builds only strings, lists and tables, and passes over Ruby's tags.
        table = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError, RecursionError:
        return {}
    return table if isinstance(table, dict) else {}
