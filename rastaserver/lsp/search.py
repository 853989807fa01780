"""The command `rastaserver.search`: a query, then any URIs to search in place of the workspace's folders.

It has a model and a thread of its own, so indexing never holds up findings or completion.
"""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from model_export.errors import UserError
from rastaserver.classroom.search.encoder import Encoder
from rastaserver.classroom.search.index import Hit, Index, readable
from rastaserver.lsp.buffers import Snapshot
from rastaserver.lsp.server import Server
from rastaserver.model.store import obtain_search_bundle
from rastaserver.sources import find_sources

_TOP = 20

_thread = ThreadPoolExecutor(1, "search")


async def search(server: Server, arguments: Sequence[Any]) -> list[types.Location]:
    """Best first. An open document is searched as the editor has it, saved or not."""
    if not arguments or not all(isinstance(each, str) and each.strip() for each in arguments):
        raise JsonRpcInvalidParams("rastaserver.search takes a query, and then any URIs to search.")
    loop, workspace, cancelled = asyncio.get_running_loop(), server.workspace, threading.Event()
    query, *roots = arguments
    roots = roots or list(workspace.folders) or [workspace.root_uri or ""]
    files = await loop.run_in_executor(_thread, _files_in, roots)
    snapshots = {
        uri: unit.snapshot for uri in (*roots, *files) if (unit := server.session.unit(uri)) and unit.snapshot
    }

    def progress(_message: str, _fraction: float | None) -> None:
        if cancelled.is_set():
            raise CancelledError

    def find() -> list[Hit]:
        closed = (path for uri, path in files.items() if uri not in snapshots)
        sources = {Path(path).as_uri(): source for path, source in readable(closed, lambda *_: None)}
        sources |= {uri: each.source for each, uri in {each: uri for uri, each in snapshots.items()}.items()}
        return Index(Encoder(obtain_search_bundle(None, progress)), sources, progress).search(query, _TOP)

    try:
        hits = await loop.run_in_executor(_thread, find)
    except UserError as error:
        server.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"rastaserver: {error}"))
        return []
    finally:
        cancelled.set()
    encoding = types.PositionEncodingKind(workspace.position_encoding).value
    return [_location(hit, snapshots.get(hit.path), encoding) for hit in hits]


def _files_in(roots: list[str]) -> dict[str, Path]:
    paths = (Path(path).absolute() for uri in roots if uri.startswith("file:") and (path := to_fs_path(uri)))
    return {file.as_uri(): file for path in paths for file in find_sources(path)}


def _location(hit: Hit, snapshot: Snapshot | None, encoding: str) -> types.Location:
    """The cells of a closed notebook have no URIs, so the location is then the notebook's start."""
    if snapshot:
        buffer, span = snapshot.place(hit.entry.start, hit.entry.end)
        return types.Location(buffer.uri, span)
    ends = (0, 0) if hit.source.cells else (hit.entry.start, hit.entry.end)
    return types.Location(
        hit.path, types.Range(*(types.Position(*hit.source.locate(at, encoding)[1]) for at in ends))
    )
