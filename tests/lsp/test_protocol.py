"""Clients that differ from VS Code in framing, capabilities, configuration and lifetime."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from rastaserver.lsp.configuration import extract_settings
from tests.lsp.conftest import SERVE
from tests.lsp.test_lifecycle import GRADES, receive, send

URI = "untitled:grades"
DOCUMENT = {"uri": URI, "languageId": "python", "version": 1, "text": GRADES}
BUG_POSITION = {"line": 7, "character": 23}


@contextmanager
def start_server(*arguments, **initialize_params):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*SERVE, *arguments], **pipes) as server:
        try:
            request(server, "initialize", {"capabilities": {}, **initialize_params})
            yield server
        finally:
            server.kill()


def wait_for_message(server, **expected):
    while not expected.items() <= (message := receive(server)).items():
        assert message.get("method") != "window/showMessage", message
    return message


def request(server, method, params):
    send(server, id=method, method=method, params=params)
    return wait_for_message(server, id=method)["result"]


def open_document(server):
    send(server, method="textDocument/didOpen", params={"textDocument": DOCUMENT})
    wait_for_message(server, method="rastaserver/checked")


def request_fixes(server):
    span = {"start": BUG_POSITION, "end": BUG_POSITION}
    params = {
        "textDocument": {"uri": URI},
        "range": span,
        "context": {"diagnostics": [], "only": ["quickfix"]},
    }
    return request(server, "textDocument/codeAction", params)


@pytest.fixture
def tiny_options(tiny_bundle):
    return {"initializationOptions": {"model": str(tiny_bundle.path)}}


def test_every_spelling_of_the_header_is_answered(tiny_options):
    headers = [
        "content-length: %d\r\n\r\n",
        "Content-Length:%d\r\n\r\n",
        "CONTENT-LENGTH: \t%d \r\n\r\n",
        "Content-Length: %d\n\n",
        "\r\nContent-Length: %d\r\n\r\n",
        "content-type: application/vscode-jsonrpc; charset=utf8\r\nContent-Length: %d\r\nX-Trace: 1\r\n\r\n",
        'Content-Length: many\r\n\r\n{"lost": 1}Content-Length: %d\r\n\r\n',
    ]
    with start_server(**tiny_options) as server:
        for index, header in enumerate(headers):
            body = json.dumps({"jsonrpc": "2.0", "id": index, "method": "unknown/method"})
            server.stdin.write((header % len(body) + body).encode())
            server.stdin.flush()
            assert wait_for_message(server, id=index)["error"]["code"] == -32601


def test_an_invalid_message_gets_an_error_and_the_server_continues(tiny_options):
    with start_server(**tiny_options) as server:
        for message in ({"jsonrpc": "1.0", "method": "shutdown"}, {"method": 5}, {}):
            send(server, id=3, **message)
            assert wait_for_message(server, id=3)["error"]["code"] == -32600
        assert request(server, "shutdown", None) is None


@pytest.mark.parametrize("source", ["initialize", "argument"])
def test_the_server_exits_with_the_client_process(tiny_options, source):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as client:
        arguments = [f"--clientProcessId={client.pid}"] if source == "argument" else []
        with start_server(*arguments, processId=None if arguments else client.pid, **tiny_options) as server:
            assert server.poll() is None
            client.kill()
            assert server.wait(timeout=60) == 1


def test_a_client_process_in_another_container_is_not_watched(tiny_options):
    with start_server(processId=2**31 - 2, **tiny_options) as server:
        open_document(server)
        assert request(server, "shutdown", None) is None


@pytest.mark.parametrize(
    ("configuration", "expected"),
    [
        ({}, None),
        ([], None),
        ({"python": {"analysis": {}}, "completion": {"enable": True}}, None),
        ({"python.pythonPath": "/bin/python", "logLevel": "debug"}, None),
        ({"rastaserver": {"completion": False}, "pylsp": {}}, {"completion": False}),
        ({"completion": False, "pylsp": {"plugins": {}}}, {"completion": False}),
        ({"rastaserver.completion": False}, {"completion": False}),
        ({"completoin": False}, {"completoin": False}),
    ],
)
def test_settings_are_extracted_from_a_shared_configuration(configuration, expected):
    assert extract_settings(configuration) == expected


@pytest.mark.real_model
def test_initialization_options_last_until_their_key_is_sent_again(real_bundle):
    with start_server(initializationOptions={"wrong-variable": False}) as server:
        for settings in (
            {},
            None,
            {"pylsp": {}},
            {"rastaserver": {}},
            {"rastaserver": {"completion": False}},
        ):
            send(server, method="workspace/didChangeConfiguration", params={"settings": settings})
        open_document(server)
        assert request_fixes(server) == []
        send(server, method="workspace/didChangeConfiguration", params={"settings": {"wrong-variable": None}})
        wait_for_message(server, method="rastaserver/checked")
        assert request_fixes(server)


@pytest.mark.real_model
def test_a_minimal_client_gets_plain_text_and_unversioned_edits(real_bundle):
    with start_server(capabilities={"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}) as server:
        open_document(server)
        hover = request(
            server, "textDocument/hover", {"textDocument": {"uri": URI}, "position": BUG_POSITION}
        )
        assert hover["contents"]["kind"] == "plaintext"
        assert hover["contents"]["value"].startswith("Is this the variable that you meant? Another")
        assert "```" not in hover["contents"]["value"] and "price * price" in hover["contents"]["value"]
        edit = request_fixes(server)[0]["edit"]
        assert list(edit) == ["changes"] and edit["changes"][URI][0]["newText"] == "score"


@pytest.mark.real_model
def test_a_client_without_code_action_literals_gets_commands(real_bundle):
    capabilities = {"textDocument": {"codeAction": {}}, "workspace": {"applyEdit": True}}
    with start_server(capabilities=capabilities) as server:
        open_document(server)
        command = request_fixes(server)[0]
        send(server, id=2, method="workspace/executeCommand", params=command)
        edit = wait_for_message(server, method="workspace/applyEdit")["params"]["edit"]
        assert edit["changes"][URI][0]["newText"] == "score"


@pytest.mark.real_model
def test_metadata_with_a_jsonrpc_key_is_only_data(real_bundle):
    metadata = {"jsonrpc": "2.0", "id": 1, "method": "initialize"}
    cells = [{"kind": 2, "document": URI, "metadata": metadata}]
    notebook = {"uri": "untitled:notebook", "notebookType": "jupyter-notebook", "version": 1, "cells": cells}
    with start_server() as server:
        params = {"notebookDocument": notebook | {"metadata": metadata}, "cellTextDocuments": [DOCUMENT]}
        send(server, method="notebookDocument/didOpen", params=params)
        wait_for_message(server, method="rastaserver/checked")
        assert request_fixes(server)
