import json
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types

from tests.lsp.conftest import SERVE

pytestmark = pytest.mark.real_model

GRADES = (Path(__file__).parents[2] / "examples" / "grades.py").read_text()
AVERAGE = "def average_{}(scores):\n    total = 0\n    for score in scores:\n        total += score\n    return total / len(scores)\n"
CORRECT = "\n".join(AVERAGE.format(number) for number in range(800))
LONG = CORRECT.replace("+= score", "+= scores", 1)


async def test_closing_during_analysis_clears_the_findings_for_good(editor):
    await editor.start()
    uri = editor.open(LONG)
    await editor.until(lambda: editor.published)
    editor.close(uri)
    await editor.settled(editor.open(GRADES, uri="untitled:next"))
    assert editor.diagnostics(uri) == [] and all(each.uri != uri for each in editor.checked)
    assert editor.statuses[-1].state == "ready"


async def test_an_edit_is_answered_first_where_it_was_made(editor):
    await editor.start()
    uri = editor.open(CORRECT)
    at = editor.texts[uri].rindex("score\n")
    editor.type(uri, at, at + len("score"), "scores")
    await editor.until(lambda: any(each.version == 2 for each in editor.published))
    first = next(each for each in editor.published if each.version == 2)
    assert [editor.span(uri, each.range)[0] for each in first.diagnostics] == [at]


async def test_what_is_not_ours_or_not_open_is_ignored(editor):
    await editor.start()
    prose = editor.open("hello", "plaintext", "untitled:prose")
    assert await editor.complete(prose, 2) == []
    editor.close(prose)
    editor.type(prose, 0, 0, "late")
    editor.close("untitled:never")
    assert await editor.settled(editor.open(GRADES)) and editor.client.messages == []


async def test_a_missing_model_is_reported_once_and_another_can_be_chosen(editor):
    await editor.start(model="no-such-model")
    uri = editor.open(GRADES)
    assert await editor.settled(uri) == []
    editor.type(uri, 0, 0, "\n")
    await editor.settled(uri)
    [message] = editor.client.messages
    assert "no-such-model" in message.message and message.type == types.MessageType.Error
    editor.configure(model=None)
    assert await editor.settled(uri)


def send(server, **message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive(server):
    header = server.stdout.readline()
    assert header.startswith(b"Content-Length: "), header
    while server.stdout.readline().strip():
        pass
    return json.loads(server.stdout.read(int(header.split()[1])))


def test_every_request_is_answered_whatever_its_order_or_shape(tiny_bundle):
    place = {"textDocument": {"uri": "untitled:a"}, "position": {"line": 9, "character": 9}}
    start = {"capabilities": {}, "initializationOptions": {"model": str(tiny_bundle.path)}}
    item = {"uri": "untitled:a", "languageId": "python", "version": 1, "text": "x = 1"}

    def error_of(**request):
        if request:
            send(server, id=7, **request)
        while "method" in (message := receive(server)):
            assert message["method"] != "window/showMessage"
        assert message["id"] == (7 if request else None)
        return message.get("error", {}).get("code")

    pipe, codes = subprocess.PIPE, types.ErrorCodes
    with subprocess.Popen(SERVE, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
        send(server, method="textDocument/didOpen", params={"textDocument": item})
        assert error_of(method="textDocument/hover", params=place) == codes.ServerNotInitialized
        assert error_of(method="initialize", params=start) is None
        assert error_of(method="initialize", params=start) == codes.InvalidRequest
        assert error_of(method="textDocument/completion", params=place) is None
        assert error_of(method="textDocument/completion", params={"position": 3}) == codes.InvalidParams
        assert error_of(method="rastaserver/surprise", params={}) == codes.InvalidParams
        assert error_of(method="textDocument/rename", params=place | {"newName": "y"}) == codes.MethodNotFound
        for body, code in ((b"{{{", codes.ParseError), (b"[1]", codes.InvalidRequest)):
            server.stdin.write(b"Content-Length: 3\r\n\r\n" + body)
            server.stdin.flush()
            assert error_of() == code
        send(server, method="textDocument/didOpen", params={"textDocument": item})
        assert error_of(method="textDocument/completion", params=place) is None
        assert error_of(method="shutdown") is None
        assert error_of(method="textDocument/hover", params=place) == codes.InvalidRequest
        send(server, method="exit")
        assert server.wait(timeout=60) == 0


NOISY = """
import os, rastaserver.feedback.checking as checking
step = checking.Checking.step
def noisy(self):
    print("noise", flush=True)
    os.write(1, b"noise from C")
    return step(self)
checking.Checking.step = noisy
from rastaserver.lsp.server import serve
serve()
"""


def test_noise_and_bad_messages_do_no_harm_and_the_server_ends_with_the_editor(real_bundle):
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", NOISY], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as server:
        send(
            server, id=1, method="initialize", params={"capabilities": {}, "processId": None, "rootUri": None}
        )
        send(server, method="initialized", params={})
        send(server, method="textDocument/didOpen", params={"textDocument": 7})
        server.stdin.write(b"Content-Length: 3\r\n\r\n{{{")
        item = {"uri": "untitled:a", "languageId": "python", "version": 1, "text": LONG}
        send(server, method="textDocument/didOpen", params={"textDocument": item})
        while (message := receive(server)).get("method") != "textDocument/publishDiagnostics":
            pass
        assert message["params"]["diagnostics"][0]["code"] == "wrong-variable"
        server.stdin.close()
        assert server.wait(timeout=60) == 1
