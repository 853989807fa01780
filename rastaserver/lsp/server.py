"""The language server's entry point, and the table of what it answers.

State changes only on the main loop. The model lives on one worker thread, which gets immutable snapshots.
Everything heavy is imported after `initialize` has been answered.
"""

import asyncio
import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO

from lsprotocol import types
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer

from rastaserver import __version__
from rastaserver.lsp.capabilities import APPLY_EDIT_COMMAND
from rastaserver.lsp.protocol import StrictProtocol
from rastaserver.lsp.transport import read_messages
from rastaserver.lsp.watchdog import exit_with_process

if TYPE_CHECKING:
    from rastaserver.lsp.session import Session

RENAME_KIND = "refactor.rename"
COMPLETION_TRIGGERS = (".",)

_NOTIFICATIONS = {
    types.INITIALIZED: "start",
    types.TEXT_DOCUMENT_DID_OPEN: "open",
    types.TEXT_DOCUMENT_DID_CHANGE: "change",
    types.TEXT_DOCUMENT_DID_CLOSE: "close",
    types.NOTEBOOK_DOCUMENT_DID_OPEN: "open_notebook",
    types.NOTEBOOK_DOCUMENT_DID_CHANGE: "change_notebook",
    types.NOTEBOOK_DOCUMENT_DID_CLOSE: "close_notebook",
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: "configure",
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: "check_all",
}
_REQUESTS = {
    types.TEXT_DOCUMENT_HOVER: ("hover", None),
    types.TEXT_DOCUMENT_CODE_ACTION: (
        "code_actions",
        types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix, RENAME_KIND]),
    ),
    types.TEXT_DOCUMENT_COMPLETION: (
        "completions",
        types.CompletionOptions(trigger_characters=COMPLETION_TRIGGERS),
    ),
    types.TEXT_DOCUMENT_INLINE_COMPLETION: ("inline_completions", types.InlineCompletionOptions()),
    "rastaserver/surprise": ("surprise", None),
}


class Server(LanguageServer):
    protocol: StrictProtocol
    initialization_options: Any = None

    def report_server_error(self, error: Exception, source: Any) -> None:
        """A client's bad message is nothing that a student could act on, so it only goes to the log."""
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, str(error)))

    @cached_property
    def session(self) -> Session:
        from rastaserver.lsp.session import Session

        return Session(self, self.initialization_options)


def serve(client_process_id: int | None = None) -> None:
    exit_with_process(client_process_id)
    logging.getLogger("pygls").setLevel(logging.ERROR)  # It warns of every cancellation that comes too late.
    stdin, stdout = _claim(0, "rb", os.open(os.devnull, os.O_RDONLY)), _claim(1, "wb", 2)
    notebooks = types.NotebookDocumentFilterWithNotebook(notebook="jupyter-notebook")
    sync = types.NotebookDocumentSyncOptions([notebooks])
    server = Server("rastaserver", __version__, protocol_cls=StrictProtocol, notebook_document_sync=sync)
    shut_down = []

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.initialization_options = params.initialization_options
        exit_with_process(params.process_id)

    @server.feature(types.SHUTDOWN)
    def shutdown(_params: None) -> None:
        shut_down.append(True)

    for method, name in _NOTIFICATIONS.items():
        # pygls's own copy of a document goes wrong at a form feed, so it keeps none.
        server.protocol.fm.builtin_features.pop(method, None)
        server.feature(method)(_notification(server, name))
    for method, (name, options) in _REQUESTS.items():
        server.feature(method, options)(_request(server, name))

    @server.command("rastaserver.search")
    async def search(*arguments: Any) -> list[types.Location]:
        from rastaserver.lsp.search import search

        return await search(server, arguments)

    @server.command(APPLY_EDIT_COMMAND)
    async def apply_edit(edit: types.WorkspaceEdit) -> None:
        await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))

    server.protocol.set_writer(StdoutWriter(stdout))
    with suppress(BrokenPipeError, KeyboardInterrupt, SystemExit):
        asyncio.new_event_loop().run_until_complete(read_messages(stdin, server.protocol.handle_body))
    # Without waiting for a pass or a download that nobody needs any more.
    sys.stderr.flush()
    os._exit(0 if shut_down else 1)


def _claim(descriptor: int, mode: str, stand_in: int) -> BinaryIO:
    """A private handle on a standard stream, so that no library can print into the protocol."""
    private: BinaryIO = os.fdopen(os.dup(descriptor), mode)  # type: ignore[assignment]
    os.dup2(stand_in, descriptor)
    return private


def _notification(server: Server, name: str) -> Callable[[Any], None]:
    def handle(params: Any) -> None:
        getattr(server.session, name)(params)

    return handle


def _request(server: Server, name: str) -> Callable[[Any], Any]:
    async def handle(params: Any) -> Any:
        from rastaserver.lsp import requests

        return await requests.answer(getattr(requests, name), server.session, params)

    return handle
