"""Keeping one file's or notebook's diagnostics up to date."""

import asyncio
import itertools
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from model_export.errors import UserError
from rastaserver.feedback import wrong_variable
from rastaserver.feedback.checking import Checking
from rastaserver.feedback.finding import Finding
from rastaserver.languages.neighbourhood import neighbourhood
from rastaserver.languages.program import Program, analyse
from rastaserver.lsp.buffers import Snapshot
from rastaserver.lsp.course_feedback import course_feedback
from rastaserver.lsp.worker import Urgency, Worker
from rastaserver.model.model import Model
from rastaserver.settings import Settings
from rastaserver.text.document import Document, Edit, Span, changed_span

_SHORTEST_WAIT, _LONGEST_WAIT = 0.005, 1.0
_BRISK_STEP = 0.5
"""A machine whose steps take longer waits out the excess after a keystroke, which spares its processor."""
_REST_BEFORE_BACKGROUND = 0.15
_REST_PER_TOKEN = 2e-5
_PAUSE_IN_A_WORD = 1.0
_recency = itertools.count(0, -1)


class Diagnostics:
    def __init__(self, server: LanguageServer, worker: Worker, complain: Callable[[str], None]) -> None:
        self._server, self._worker, self._complain = server, worker, complain
        self.snapshot: Snapshot | None = None
        self.settings = Settings()
        self.findings: list[Finding] = []
        """Those of the present text."""
        self.programs: dict[str, Program] = {}
        """The latest analysis in each language, which may be of an earlier text."""
        self._carried: list[Finding] = []
        """Findings of an earlier text, shown until their windows have been read again."""
        self._published: dict[str, types.PublishDiagnosticsParams] = {}
        self._task: asyncio.Task[None] | None = None
        self._cursor: int | None = None
        """Where the last keystroke left it, until the student pauses."""
        self._step_seconds = 0.0
        self._progressed = asyncio.Event()

    def update(self, snapshot: Snapshot | None, settings: Settings) -> None:
        """None clears everything. Work on the earlier text is dropped."""
        if self._task:
            self._task.cancel()
        is_edit = bool(self.snapshot and snapshot)
        change = (
            changed_span(self.snapshot.source.text, snapshot.source.text)
            if self.snapshot and snapshot
            else None
        )
        keeps = change and settings == self.settings
        self._carried = list(_moved(self.shown, change)) if change and keeps else []
        self.snapshot, self.settings, self.findings = snapshot, settings, []
        self._cursor = change.start + len(change.text) if change and len(change.text) <= 1 else None
        self._progressed.set()
        if snapshot is None:
            self._publish()
            return
        self._task = asyncio.ensure_future(self._check(snapshot, change.start if change else 0, is_edit))

    @property
    def shown(self) -> list[Finding]:
        fresh = {(finding.start, finding.rule) for finding in self.findings}
        carried = (finding for finding in self._carried if (finding.start, finding.rule) not in fresh)
        ripe = itertools.filterfalse(self._may_be_half_typed, [*self.findings, *carried])
        return sorted(ripe, key=lambda finding: finding.start)

    async def confirmed(self, start: int, end: int) -> list[Finding]:
        """The findings that touch the span, once none that is shown there is merely carried over."""
        snapshot = self.snapshot
        while self.snapshot is snapshot:
            touching = [finding for finding in self.shown if finding.start <= end and start <= finding.end]
            if all(finding in self.findings for finding in touching):
                return touching
            self._progressed.clear()
            await self._progressed.wait()
        return []

    def program_of(self, document: Document) -> Program:
        """Call it on the worker."""
        program = self.programs.get(document.language)
        if program is None or program.document != document:
            program = self.programs[document.language] = analyse(document)
        return program

    async def _check(self, snapshot: Snapshot, focus: int, is_edit: bool) -> None:
        if is_edit:
            await asyncio.sleep(min(max(self._step_seconds - _BRISK_STEP, _SHORTEST_WAIT), _LONGEST_WAIT))
        try:
            await self._read(snapshot, focus, is_edit)
            hints = await course_feedback(self._worker, snapshot.source, self.settings, self.program_of)
            self.findings = self.findings + hints
        except UserError as error:
            self._complain(str(error))
        except Exception:
            failure = types.LogMessageParams(types.MessageType.Error, traceback.format_exc())
            self._server.window_log_message(failure)
        if any(map(self._may_be_half_typed, self.findings)):
            self._publish()
            await asyncio.sleep(_PAUSE_IN_A_WORD)
        self._cursor = None
        self._carried = []
        self._progressed.set()
        self._publish()
        for buffer in snapshot.buffers[:1]:
            self._server.protocol.notify(
                "rastaserver/checked", {"uri": buffer.uri, "version": buffer.version}
            )

    async def _read(self, snapshot: Snapshot, focus: int, is_edit: bool) -> None:
        rank, urgency = next(_recency), Urgency.AT_CURSOR
        edited = snapshot.source.document_at(focus)
        if is_edit and edited and await self._preview(edited, focus, rank):
            urgency = Urgency.BACKGROUND
        for document in sorted(snapshot.source.documents, key=lambda each: each is not edited):
            earlier = self.findings
            begin = partial(self._begin, document, self.settings, focus)
            checking = await self._worker.run(begin, urgency, rank)
            while not checking.is_done:
                span, findings, seconds = await self._worker.run(partial(_step, checking), urgency, rank)
                self.findings = earlier + findings
                self._settle(span)
                if not checking.is_done and (is_edit or findings):
                    self._publish()
                if urgency is Urgency.AT_CURSOR:
                    urgency, self._step_seconds = Urgency.BACKGROUND, seconds
                    if is_edit and not checking.is_done:
                        await asyncio.sleep(_REST_BEFORE_BACKGROUND)

    async def _preview(self, document: Document, focus: int, rank: int) -> bool:
        """In a long file, shows the edited window's findings before the whole has been analysed again."""
        earlier, settings = self.programs.get(document.language), self.settings

        def work(model: Model) -> tuple[Span | None, list[Finding], float] | None:
            near = neighbourhood(earlier, document) if earlier else None
            checking = near and Checking(model, analyse(near), settings, focus)
            return _step(checking, model) if checking and not checking.is_done else None

        if earlier is None or not (result := await self._worker.run(work, Urgency.AT_CURSOR, rank)):
            return False
        span, findings, self._step_seconds = result
        self._settle(span)
        self._carried += findings
        self._publish()
        # An analysis cannot be interrupted, so a long one waits for a longer pause in typing.
        await asyncio.sleep(_REST_BEFORE_BACKGROUND + _REST_PER_TOKEN * len(earlier.tokens))
        return True

    def _may_be_half_typed(self, finding: Finding) -> bool:
        """`score` on its way to `scores`, or `1` to `10`."""
        if finding.end != self._cursor or not self.snapshot:
            return False
        word = self.snapshot.source.text[finding.start : finding.end]
        names = (name for program in list(self.programs.values()) for name in program.chosen_names)
        return finding.rule is not wrong_variable.RULE or any(n != word and n.startswith(word) for n in names)

    def _begin(self, document: Document, settings: Settings, focus: int, model: Model) -> Checking:
        return Checking(model, self.program_of(document), settings, focus)

    def _settle(self, read: Span | None) -> None:
        """Drops the carried slips of a window that has been read again."""
        if read:
            self._carried = [
                finding
                for finding in self._carried
                if finding.rule.severity == "hint" or not read.start <= finding.start < read.end
            ]
        self._progressed.set()

    def _publish(self) -> None:
        """Only what differs from what the editor has."""
        wanted = {}
        if snapshot := self.snapshot:
            lists: dict[str, list[types.Diagnostic]] = {buffer.uri: [] for buffer in snapshot.buffers}
            for finding in self.shown:
                lists[snapshot.place(finding.start, finding.end)[0].uri].append(
                    diagnostic_of(snapshot, finding)
                )
            wanted = {
                b.uri: types.PublishDiagnosticsParams(b.uri, lists[b.uri], b.version)
                for b in snapshot.buffers
            }
        for uri in self._published.keys() - wanted.keys():
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        for uri, params in wanted.items():
            if params != self._published.get(uri):
                self._server.text_document_publish_diagnostics(params)
        self._published = wanted


def diagnostic_of(snapshot: Snapshot, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        range=snapshot.place(finding.start, finding.end)[1],
        message=finding.message,
        severity=types.DiagnosticSeverity[finding.rule.severity.capitalize()],
        code=finding.rule.code,
        source="rastaserver",
    )


def _step(checking: Checking, _model: Model) -> tuple[Span | None, list[Finding], float]:
    started = time.perf_counter()
    span = checking.step()
    return span, checking.findings(), time.perf_counter() - started


def _moved(findings: list[Finding], change: Edit) -> Iterator[Finding]:
    """Those that the change did not touch, at their new places."""
    growth = len(change.text) - (change.end - change.start)
    for finding in findings:
        if finding.end < change.start:
            yield finding
        elif finding.start > change.end:
            yield replace(finding, start=finding.start + growth, end=finding.end + growth)
