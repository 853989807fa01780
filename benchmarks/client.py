"""A bare language client that adds as little as it can to what is timed."""

import itertools
import json
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

from rastaserver.text.document import Document

SERVE = (sys.executable, "-m", "rastaserver", "serve")
Message = dict[str, Any]


class Client:
    def __init__(self, command: Sequence[str] = SERVE, **start: object) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._numbers = itertools.count(1)
        threading.Thread(target=self._read, daemon=True).start()
        self.request("initialize", {"processId": None, "rootUri": None, "capabilities": {}, **start})
        self.notify("initialized", {})

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_error: object) -> None:
        self.process.kill()
        self.process.wait()

    def notify(self, method: str, params: Message, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method: str, params: Message) -> int:
        number = next(self._numbers)
        self.notify(method, params, id=number)
        return number

    def request(self, method: str, params: Message) -> Any:
        number = self.ask(method, params)
        return self.wait(lambda message: message.get("id") == number and "method" not in message).get(
            "result"
        )

    def wait(self, is_wanted: Callable[[Message], bool]) -> Message:
        while not is_wanted(message := self._inbox.get(timeout=180)):
            pass
        return message

    def arrived(self) -> list[Message]:
        return [self._inbox.get() for _ in range(self._inbox.qsize())]

    def wait_for(self, method: str, uri: str, version: int) -> None:
        wanted = {"uri": uri, "version": version}.items()
        self.wait(lambda message: message.get("method") == method and wanted <= message["params"].items())

    def open(self, uri: str, text: str, language: str = "python", version: int = 1) -> None:
        item = {"uri": uri, "languageId": language, "version": version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def close(self, uri: str) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def _read(self) -> None:
        assert self.process.stdout
        length = 0
        while line := self.process.stdout.readline():
            if line.startswith(b"Content-Length:"):
                length = int(line.split()[1])
            elif not line.strip():
                self._inbox.put(json.loads(self.process.stdout.read(length)))


def position(text: str, offset: int) -> Message:
    """In code points, so the text should be ASCII."""
    line, column = Document(text, "").position(offset)
    return {"line": line, "character": column}
