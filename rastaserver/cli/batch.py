"""Checking many files, where one bad file stops no other."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from model_export.errors import UserError
from model_export.terminal import terminal_progress
from rastaserver.feedback.checking import FILES_READ_AHEAD, check, read_ahead
from rastaserver.feedback.finding import Finding
from rastaserver.feedback.skipped_lines import LineRange, find_skipped_lines
from rastaserver.feedback.stored import StoredFindings
from rastaserver.feedback.surprise import Surprise, surprises
from rastaserver.languages.program import analyse
from rastaserver.model.model import Model
from rastaserver.model.store import obtain_bundle
from rastaserver.settings import Settings, load_settings
from rastaserver.sources import find_sources, read_source
from rastaserver.text.document import Origin
from rastaserver.text.source import Source

Job = tuple[Source, Settings]


@dataclass(frozen=True)
class Result:
    path: Path
    source: Source
    findings: list[Finding]
    surprises: list[Surprise] | None
    skipped_lines: list[LineRange]


def check_paths(
    paths: list[Path], options: Mapping[str, Any], heatmap: bool, model_name: str | None, device: str
) -> tuple[list[Result], int]:
    """The results, and how many paths could not be checked. Each of those gets a line on standard error."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True, emoji=False)
    failures = []

    def fail(path: Path, reason: object) -> None:
        failures.append(path)
        console.print(f"{path}: not checked: {reason}")

    jobs: dict[Path, Job] = {}
    skipped_lines: dict[Path, list[LineRange]] = {}
    for argument in paths:
        found = list(find_sources(argument))
        if not found:
            fail(argument, "the folder holds no files in a supported language")
        for path in found:
            try:
                jobs[path], skipped_lines[path] = _prepare_job(path, options)
            except UserError as error:
                fail(path, error)
    if not jobs:
        return [], len(failures)
    with terminal_progress() as report:
        bundle = obtain_bundle(model_name, report)
    stored = StoredFindings(bundle)
    known = {path: stored.load(*job) for path, job in jobs.items()}
    results = {
        path: Result(path, jobs[path][0], findings, None, skipped_lines[path])
        for path, findings in known.items()
        if findings is not None and not heatmap
    }
    # A device that is asked for by name fails loudly, even when nothing is left to compute.
    if (pending := [path for path in jobs if path not in results]) or device not in ("auto", "cpu"):
        model = Model(bundle, device)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            for number, path in enumerate(progress.track(pending, description="Checking")):
                if number % FILES_READ_AHEAD == 0:
                    coming = pending[number : number + FILES_READ_AHEAD]
                    read_ahead(model, (document for each in coming for document in jobs[each][0].documents))
                source, settings = jobs[path]
                try:
                    findings = stored.get(source, settings, partial(check, model, source, settings))
                    shading = surprises(model, source) if heatmap else None
                    results[path] = Result(path, source, findings, shading, skipped_lines[path])
                except UserError as error:
                    fail(path, error)
    return [results[path] for path in jobs if path in results], len(failures)


def _prepare_job(path: Path, options: Mapping[str, Any]) -> tuple[Job, list[LineRange]]:
    """Code that is past a limit or misread is refused here, before any model is fetched or loaded."""
    settings = load_settings(path.parent, options)
    source = read_source(path, settings.encoding).with_origin(Origin(path))
    return (source, settings), find_skipped_lines(source, [analyse(each) for each in source.documents])
