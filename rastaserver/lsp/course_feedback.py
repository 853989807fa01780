"""Showing the feedback that a course ships, as hints on similar code."""

from collections.abc import Callable
from pathlib import Path

from rastaserver.feedback.finding import Finding
from rastaserver.languages.program import Program
from rastaserver.lsp.worker import Urgency, Worker
from rastaserver.settings import Settings
from rastaserver.text.document import Document
from rastaserver.text.source import Source


async def course_feedback(
    worker: Worker, source: Source, settings: Settings, program_of: Callable[[Document], Program]
) -> list[Finding]:
    """It needs no model pass, but the worker owns the analyses."""
    if settings.hints is None:
        return []
    path = Path(settings.hints)

    def work(_model: object) -> list[Finding]:
        from rastaserver.classroom.comments.hints import find_hints

        return [hint for document in source.documents for hint in find_hints(path, program_of(document))]

    return await worker.run(work, Urgency.BACKGROUND)
