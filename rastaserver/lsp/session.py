"""The state of one connection, and what the editor's notifications do to it."""

import asyncio
import os
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from model_export.errors import UserError
from rastaserver.lsp.buffers import Buffers
from rastaserver.lsp.configuration import SECTION, extract_settings
from rastaserver.lsp.diagnostics import Diagnostics
from rastaserver.lsp.loading import Loader
from rastaserver.lsp.worker import Urgency, Worker
from rastaserver.settings import FILE_NAMES, Settings, load_settings, validated

# While a course's file cannot be read, nothing that it may have turned off is offered.
_NOTHING = Settings(wrong_variable=False, unusual_code=False, unclear_name=False, completion=False)


class Session:
    def __init__(self, server: LanguageServer, options: Any) -> None:
        self._server = server
        root = server.workspace.root_path
        encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
        self._buffers = Buffers(encoding, Path(root) if root else None)
        self.loader = Loader(server)
        self.worker = Worker(self.loader.load)
        self._units: dict[str, Diagnostics] = {}
        self._personal: dict[str, Any] = {}
        self._complaints: set[str] = set()
        self._tasks: set[asyncio.Future[Any]] = set()
        self.capabilities = server.client_capabilities
        initial = extract_settings(options)
        self._was_configured = initial is not None
        self._initial: dict[str, Any] = {}
        """The valid `initializationOptions`, which later settings override key by key."""
        self._apply(initial or {})
        self._initial = self._personal

    def unit(self, uri: str) -> Diagnostics | None:
        return self._units.get(self._buffers.unit_of(uri))

    def start(self, _params: types.InitializedParams) -> None:
        workspace = self.capabilities.workspace
        if (
            workspace
            and workspace.did_change_watched_files
            and workspace.did_change_watched_files.dynamic_registration
        ):
            watchers = [types.FileSystemWatcher(f"**/{name}") for name in FILE_NAMES]
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = types.Registration("settings", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self._server.client_register_capability(types.RegistrationParams([registration]))
        if workspace and workspace.configuration and not self._was_configured:
            self._spawn(self._pull_settings())
        self._spawn(self._preload())

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._buffers.open(params.text_document)
        self._check(params.text_document.uri)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._buffers.change(params.text_document, params.content_changes)
        self._check(params.text_document.uri)

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._buffers.close(params.text_document.uri)
        self._check(params.text_document.uri)

    def open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._buffers.open_notebook(params)
        self._check(params.notebook_document.uri)

    def change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        self._buffers.change_notebook(params)
        self._check(params.notebook_document.uri)

    def close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._buffers.close_notebook(params.notebook_document.uri)
        self._check(params.notebook_document.uri)

    def configure(self, params: types.DidChangeConfigurationParams) -> None:
        workspace = self.capabilities.workspace
        if (values := extract_settings(params.settings)) is not None:
            self._was_configured = True
            self._apply(values)
        elif workspace and workspace.configuration and (params.settings is None or not self._was_configured):
            self._spawn(self._pull_settings())

    def check_all(self, _params: object = None) -> None:
        self._complaints.clear()
        for unit in list(self._units):
            self._check_unit(unit)

    def complain(self, message: str) -> None:
        """Once, not on every keystroke."""
        if message not in self._complaints:
            self._complaints.add(message)
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Error, f"rastaserver: {message}")
            )

    def _check(self, uri: str) -> None:
        self._check_unit(self._buffers.unit_of(uri))

    def _check_unit(self, key: str) -> None:
        snapshot = self._buffers.snapshot(key)
        if snapshot is None:
            if unit := self._units.pop(key, None):
                unit.update(None, _NOTHING)
            return
        try:
            settings = load_settings(snapshot.folder, self._personal)
        except UserError as error:
            self.complain(str(error))
            settings = _NOTHING
        if key not in self._units:
            self._units[key] = Diagnostics(self._server, self.worker, self.complain)
        self._units[key].update(snapshot, settings)

    def _apply(self, values: dict[str, Any]) -> None:
        """Invalid `values` leave the previous settings in force."""
        try:
            self._personal = validated(self._initial | values, "the editor's settings")
        except UserError as error:
            self.complain(str(error))
        choice = (
            self._personal.get("model") or os.environ.get("RASTASERVER_MODEL"),
            self._personal.get("device", "auto"),
        )
        if choice != self.loader.choice:
            self.loader.choice = choice
            self.worker.reload()
        self.check_all()

    async def _pull_settings(self) -> None:
        items = [types.ConfigurationItem(section=SECTION)]
        for values in (
            await self._server.workspace_configuration_async(types.ConfigurationParams(items)) or ()
        ):
            if isinstance(values, dict):
                self._apply(extract_settings(values if SECTION in values else {SECTION: values}) or {})

    async def _preload(self) -> None:
        with suppress(UserError):  # The loader has reported it, and so will the first check.
            await self.worker.run(lambda model: None, Urgency.BACKGROUND)
            await self.worker.run(lambda model: model.vocabulary.warm_up(), Urgency.BACKGROUND, 1)
            await self.worker.run(lambda model: model.warm_up(), Urgency.BACKGROUND, 1)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
