"""The error responses that the specification asks for, where pygls would leave a client waiting."""

import json
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol


class StrictProtocol(LanguageServerProtocol):
    _has_started = False

    def handle_body(self, body: bytes) -> None:
        """Only the outermost object is a message: metadata inside it may have a `jsonrpc` key too."""
        try:
            data = json.loads(body)
        except ValueError, RecursionError:
            self.refuse(None, types.ErrorCodes.ParseError, "The message is not valid JSON.")
            return
        request_id = data.get("id") if isinstance(data, dict) else None
        if not _is_valid_message(data):
            self.refuse(request_id, types.ErrorCodes.InvalidRequest, "This is no JSON-RPC 2.0 message.")
            return
        if "method" in data:
            data.setdefault("params", None)  # Optional in JSON-RPC, but not in pygls.
        try:
            self.handle_message(self.structure_message(data))
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self.refuse(request_id, types.ErrorCodes.InvalidParams, "The parameters are malformed.")
            self._server.report_server_error(error, JsonRpcException)

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if method in (None, types.EXIT) or not (objection := self._objection(method)):
            self._has_started |= method == types.INITIALIZE
            super().handle_message(message)
        elif hasattr(message, "id"):
            self.refuse(message.id, *objection)

    def refuse(self, number: Any, code: types.ErrorCodes, reason: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": number, "error": {"code": code, "message": reason}})

    def _objection(self, method: str) -> tuple[types.ErrorCodes, str] | None:
        if self._shutdown:
            return types.ErrorCodes.InvalidRequest, "The server has been shut down."
        if method == types.INITIALIZE and self._has_started:
            return types.ErrorCodes.InvalidRequest, "The server is initialized already."
        if method != types.INITIALIZE and not self._has_started:
            return types.ErrorCodes.ServerNotInitialized, "The first request must be `initialize`."
        return None


def _is_valid_message(data: Any) -> bool:
    if not isinstance(data, dict) or data.get("jsonrpc") != StrictProtocol.VERSION:
        return False
    has_kind = (
        isinstance(data["method"], str) if "method" in data else bool({"result", "error"} & data.keys())
    )
    return has_kind and isinstance(data.get("id"), int | str | None)
