"""Loading the model on the worker, and telling the editor how that goes."""

import asyncio
import time
import uuid

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from model_export.errors import UserError
from rastaserver.model.model import Model, load_model

_RETRY_SECONDS = 30


class Loader:
    def __init__(self, server: LanguageServer) -> None:
        self._server, self._loop = server, asyncio.get_running_loop()
        self.choice: tuple[str | None, str] = (None, "auto")
        """The model and the device."""
        self.is_preparing = False
        """A download or a build is under way, so nobody should wait for an answer."""
        self._failure: tuple[tuple[str | None, str], float, UserError] | None = None
        self._token: str | None = None
        self._last_report: tuple[str, int | None] | None = None

    def load(self) -> Model:
        choice = self.choice
        if self._failure and self._failure[0] == choice and time.monotonic() < self._failure[1]:
            raise self._failure[2]
        self._loop.call_soon_threadsafe(self._status, "loading", "Loading the model")
        try:
            model = load_model(*choice, self._progress)
        except UserError as error:
            self._failure = (choice, time.monotonic() + _RETRY_SECONDS, error)
            self._loop.call_soon_threadsafe(self._status, "error", str(error))
            raise
        self._loop.call_soon_threadsafe(self._status, "ready", model.manifest.name, model.runtime.provider)
        return model

    def _progress(self, message: str, fraction: float | None) -> None:
        report = (message, None if fraction is None else int(100 * fraction))
        if report != self._last_report:
            self._last_report = report
            self._loop.call_soon_threadsafe(self._report, *report)

    def _report(self, message: str, percentage: int | None) -> None:
        self._status("preparing", message if percentage is None else f"{message} ({percentage}%)")
        progress, window = self._server.work_done_progress, self._server.client_capabilities.window
        if not (window and window.work_done_progress):
            if not percentage:
                self._server.window_log_message(types.LogMessageParams(types.MessageType.Info, message))
        elif self._token is None:
            token = self._token = str(uuid.uuid4())
            progress.create(token, lambda *_: self._begin(token, message))
        elif self._token in progress.tokens:
            progress.report(self._token, types.WorkDoneProgressReport(message=message, percentage=percentage))

    def _begin(self, token: str, message: str) -> None:
        progress = self._server.work_done_progress
        progress.begin(token, types.WorkDoneProgressBegin("rastaserver", message=message, percentage=0))
        if token != self._token:
            progress.end(token, types.WorkDoneProgressEnd())

    def _status(self, state: str, message: str, provider: str | None = None) -> None:
        self.is_preparing = state == "preparing"
        if self._token and not self.is_preparing:
            if self._token in self._server.work_done_progress.tokens:
                self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
            self._token = None
        self._server.protocol.notify(
            "rastaserver/status", {"state": state, "message": message, "provider": provider}
        )
