"""An editor in miniature, driving the real server over stdio with the real model."""

import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types

from rastaserver.text.document import Document, Edit, Position, apply_edits

SERVE = [sys.executable, "-m", "rastaserver", "serve", "--stdio"]
PATIENCE = 60


class Editor:
    def __init__(self, client):
        self.client, self.encoding = client, "utf-16"
        self.texts, self.versions = {}, {}
        self.published, self.checked, self.statuses = [], [], []
        self._news = asyncio.Event()
        features = client.protocol.fm.features
        features.pop(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        for method, log in (
            (types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, self.published),
            ("rastaserver/checked", self.checked),
            ("rastaserver/status", self.statuses),
        ):
            client.feature(method)(self._logger(log))

    def _logger(self, log):
        def record(params):
            log.append(params)
            self._news.set()

        return record

    async def start(self, encoding="utf-16", root=None, **settings):
        self.encoding = encoding
        capabilities = types.ClientCapabilities(
            general=types.GeneralClientCapabilities(position_encodings=[encoding]),
            workspace=types.WorkspaceClientCapabilities(
                workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True)
            ),
        )
        options = {key.replace("_", "-"): value for key, value in settings.items()}
        params = types.InitializeParams(
            capabilities, root_uri=root and root.as_uri(), initialization_options=options
        )
        return (await self.client.initialize_session(params)).capabilities

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                self._news.clear()
                await self._news.wait()

    async def settled(self, uri):
        """The diagnostics, once the present version has been checked."""
        await self.until(
            lambda: (uri, self.versions[uri]) in [(each.uri, each.version) for each in self.checked]
        )
        self.checked[:] = [each for each in self.checked if each.uri != uri]
        return self.diagnostics(uri)

    def diagnostics(self, uri):
        return list(next(each for each in reversed(self.published) if each.uri == uri).diagnostics)

    def item(self, uri, text, language):
        self.texts[uri], self.versions[uri] = text, 1
        return types.TextDocumentItem(uri, language, 1, text)

    def open(self, text, language="python", uri="untitled:Untitled-1"):
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(self.item(uri, text, language)))
        return uri

    def close(self, uri):
        self.client.text_document_did_close(
            types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
        )

    def change(self, uri, start, end, text):
        change = types.TextDocumentContentChangePartial(self.range(uri, start, end), text)
        self.texts[uri] = apply_edits(self.texts[uri], [Edit(start, end, text)])
        self.versions[uri] += 1
        return types.VersionedTextDocumentIdentifier(self.versions[uri], uri), [change]

    def type(self, uri, start, end, text):
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(*self.change(uri, start, end, text))
        )

    def configure(self, **settings):
        values = {key.replace("_", "-"): value for key, value in settings.items()}
        self.client.workspace_did_change_configuration(
            types.DidChangeConfigurationParams({"rastaserver": values})
        )

    def range(self, uri, start, end):
        document = Document(self.texts[uri], "")
        return types.Range(*(types.Position(*document.position(at, self.encoding)) for at in (start, end)))

    def span(self, uri, span):
        document = Document(self.texts[uri], "")
        return tuple(
            document.offset(Position(at.line, at.character), self.encoding) for at in (span.start, span.end)
        )

    async def actions(self, uri, span, **context):
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(uri), span, types.CodeActionContext([], **context)
        )
        return list(await self.client.text_document_code_action_async(params) or ())

    def result_of(self, action):
        """Each document's text after the action, whose versions must be current."""
        results = {}
        for change in action.edit.document_changes:
            uri = change.text_document.uri
            assert change.text_document.version == self.versions[uri]
            edits = [Edit(*self.span(uri, edit.range), edit.new_text) for edit in change.edits]
            results[uri] = apply_edits(self.texts[uri], edits)
        return results

    def at(self, uri, offset):
        return types.TextDocumentIdentifier(uri), self.range(uri, offset, offset).start

    async def complete(self, uri, offset):
        result = await self.client.text_document_completion_async(
            types.CompletionParams(*self.at(uri, offset))
        )
        return [item.label for item in result.items] if result else []


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=SERVE))
async def client(lsp_client: pytest_lsp.LanguageClient, real_bundle):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
async def editor(client):
    return Editor(client)
