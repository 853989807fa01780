"""The server's copy of what the editor has open, and snapshots of it in our own terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, unquote

from lsprotocol import types
from pygls.uris import to_fs_path

from rastaserver.languages import LANGUAGES
from rastaserver.sources import source_of
from rastaserver.text.document import Document, Edit, Origin, Position, apply_edits
from rastaserver.text.notebook import Cell, join_cells
from rastaserver.text.source import Source


@dataclass(frozen=True)
class Buffer:
    uri: str
    """As the client last spelled it."""
    version: int
    text: str
    language_id: str


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One file, or all the cells of one notebook."""

    buffers: tuple[Buffer, ...]
    source: Source
    folder: Path | None
    encoding: str

    def offset(self, uri: str, position: types.Position) -> int:
        cell = [key_of(buffer.uri) for buffer in self.buffers].index(key_of(uri))
        return self.source.offset(cell, Position(position.line, position.character), self.encoding)

    def place(self, start: int, end: int) -> tuple[Buffer, types.Range]:
        cell, first = self.source.locate(start, self.encoding)
        _, last = self.source.locate(end, self.encoding)
        return self.buffers[cell], types.Range(types.Position(*first), types.Position(*last))

    def workspace_edit(self, edits: Sequence[Edit]) -> types.WorkspaceEdit:
        """With versions, so that the editor refuses it if the text has moved on."""
        changes: dict[Buffer, list[types.TextEdit]] = {}
        for edit in edits:
            buffer, span = self.place(edit.start, edit.end)
            changes.setdefault(buffer, []).append(types.TextEdit(span, edit.text))
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(
                    types.OptionalVersionedTextDocumentIdentifier(buffer.uri, buffer.version), each
                )
                for buffer, each in changes.items()
            ]
        )


class Buffers:
    """A unit is a file or a notebook, named by its key. Messages about what is not open are ignored."""

    def __init__(self, encoding: str, root: Path | None) -> None:
        self._encoding, self._root = encoding, root
        self._buffers: dict[str, Buffer] = {}
        self._notebooks: dict[str, list[types.NotebookCell]] = {}

    def open(self, item: types.TextDocumentItem) -> None:
        self._buffers[key_of(item.uri)] = Buffer(item.uri, item.version, item.text, str(item.language_id))

    def change(
        self,
        identifier: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
    ) -> None:
        key = key_of(identifier.uri)
        if key not in self._buffers:
            return
        text = self._buffers[key].text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangeWholeDocument):
                text = change.text
                continue
            document, ends = Document(text, ""), (change.range.start, change.range.end)
            start, end = sorted(
                document.offset(Position(at.line, at.character), self._encoding) for at in ends
            )
            text = apply_edits(text, [Edit(start, end, change.text)])
        self._buffers[key] = replace(
            self._buffers[key], uri=identifier.uri, version=identifier.version, text=text
        )

    def close(self, uri: str) -> None:
        self._buffers.pop(key_of(uri), None)

    def open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._notebooks[key_of(params.notebook_document.uri)] = list(params.notebook_document.cells)
        for item in params.cell_text_documents:
            self.open(item)

    def change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        cells, change = self._notebooks.get(key_of(params.notebook_document.uri)), params.change.cells
        if cells is None or change is None:
            return
        if structure := change.structure:
            array = structure.array
            cells[array.start : array.start + array.delete_count] = array.cells or []
            for identifier in structure.did_close or ():
                self.close(identifier.uri)
            for item in structure.did_open or ():
                self.open(item)
        updated = {cell.document: cell for cell in change.data or ()}
        cells[:] = [updated.get(cell.document, cell) for cell in cells]
        for content in change.text_content or ():
            self.change(content.document, content.changes)

    def close_notebook(self, uri: str) -> None:
        for cell in self._notebooks.pop(key_of(uri), ()):
            self.close(cell.document)

    def unit_of(self, uri: str) -> str:
        key = key_of(uri)
        owners = (
            unit for unit, cells in self._notebooks.items() if any(key_of(c.document) == key for c in cells)
        )
        return next(owners, key)

    def snapshot(self, unit: str) -> Snapshot | None:
        """None if the unit is closed or in another language."""
        source: Source | None = None
        buffers: tuple[Buffer, ...] = ()
        if unit in self._notebooks:
            code = (cell for cell in self._notebooks[unit] if cell.kind == types.NotebookCellKind.Code)
            buffers = tuple(buffer for cell in code if (buffer := self._buffers.get(key_of(cell.document))))
            source = join_cells([Cell(buffer.text, buffer.language_id) for buffer in buffers], LANGUAGES)
        elif buffer := self._buffers.get(unit):
            buffers, source = (buffer,), source_of(buffer.text, buffer.language_id, unit)
        if source is None or not buffers:
            return None
        path = to_fs_path(quote(unit, ":/")) if unit.startswith("file:") else None
        if not path:
            return Snapshot(buffers, source, self._root, self._encoding)
        source = source.with_origin(Origin(Path(path), self._get_open_text))
        return Snapshot(buffers, source, Path(path).parent, self._encoding)

    def _get_open_text(self, path: Path) -> str | None:
        """It only reads an immutable buffer, so the worker may call it, and then sees the latest text."""
        buffer = self._buffers.get(key_of(path.as_uri()))
        return buffer.text if buffer else None


def key_of(uri: str) -> str:
    """Editors differ in what they escape, and in the case of a drive letter."""
    return re.sub(r"^file:///[A-Z]:", lambda match: match.group().lower(), unquote(uri))
