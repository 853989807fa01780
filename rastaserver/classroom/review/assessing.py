"""Assessing a whole class. Each result is saved as it arrives, so an interrupted run goes on where it was."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import msgspec

from model_export.bundle import Bundle
from model_export.progress import Progress
from rastaserver import __version__
from rastaserver.classroom.output import write_atomically
from rastaserver.classroom.review.assessment import Assessment, Assignment, Files, assess
from rastaserver.classroom.submissions import Submission
from rastaserver.feedback.checking import FILES_READ_AHEAD, read_ahead
from rastaserver.model.model import Model

Runner = Callable[[Assignment, Mapping[str, Files]], Iterator[tuple[str, Assessment]]]
"""Yields each key's assessment, in any order."""


def assess_class(
    submissions: list[Submission],
    assignment: Assignment,
    bundle: Bundle,
    run: Runner,
    cache: Path,
    progress: Progress,
) -> list[Assessment]:
    common = _key(__version__, model_identity(bundle), assignment)
    files = [[file.source.documents for file in submission.files] for submission in submissions]
    keys = [_key(common, own) for own in files]
    done = {key: saved for key in set(keys) if (saved := _load(cache / f"{key}.json"))}
    if pending := {key: own for key, own in zip(keys, files, strict=True) if key not in done}:
        earlier = sum(key in done for key in keys)
        message = f"Reading {len(keys) - earlier} submissions" + (
            f" ({earlier} done before)" if earlier else ""
        )
        progress(message, 0)
        for count, (key, assessment) in enumerate(run(assignment, pending), 1):
            write_atomically(cache / f"{key}.json", msgspec.json.encode(assessment).decode())
            done[key] = assessment
            progress(message, count / len(pending))
    return [done[key] for key in keys]


def on_this_machine(bundle: Bundle, device: str) -> Runner:
    def run(assignment: Assignment, pending: Mapping[str, Files]) -> Iterator[tuple[str, Assessment]]:
        model = Model(bundle, device)
        every = list(pending.values())
        for number, (key, files) in enumerate(pending.items()):
            if number % FILES_READ_AHEAD == 0:
                coming = every[number : number + FILES_READ_AHEAD]
                read_ahead(model, (each for own in coming for documents in own for each in documents))
            yield key, assess(model, assignment, files)

    return run


def model_identity(bundle: Bundle) -> str:
    """The same wherever the bundle is installed, whatever it is called and whether or not it suits a GPU."""
    manifest = bundle.manifest
    sums = sorted(each.sha256 for name, each in manifest.files.items() if not name.startswith("fp16"))
    return _key(sums if "int8" in manifest.precisions else manifest.files, manifest.thresholds)


def _key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _load(path: Path) -> Assessment | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Assessment)
    except OSError, msgspec.DecodeError:
        return None
