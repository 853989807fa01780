import sys

import pytest_lsp
from lsprotocol import types

from tests.classroom.coursework import CLASS, LOOP, SORT, comment_on, run, write_feedback, write_files
from tests.lsp.conftest import Editor


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "rastaserver", "serve"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


async def test_the_server_shows_what_a_course_ships(client, tmp_path, tiny_bundle):
    folder = write_files(tmp_path / "class", CLASS)
    project = write_files(tmp_path / "project", {"rastaserver.toml": 'hints = "hints.json"'})
    feedback = write_feedback(tmp_path / "feedback.json", comment_on(folder, "Ada Byron", "Try `max`."))
    run("feedback", feedback, folder, "--out", tmp_path / "out", "--hints", project / "hints.json")
    editor = Editor(client)
    await editor.start(
        root=project,
        model=str(tiny_bundle.path),
        wrong_variable=False,
        unusual_code=False,
        unclear_name=False,
    )

    uri = editor.open(LOOP, uri=(project / "hw.py").as_uri())
    (hint,) = await editor.settled(uri)
    assert (hint.code, hint.severity) == ("course-feedback", types.DiagnosticSeverity.Hint)
    assert hint.message.endswith("Try `max`.")
    assert [action.title for action in await editor.actions(uri, hint.range, only=["quickfix"])] == [
        "Ignore course-feedback on this line"
    ]
    editor.type(uri, 0, len(LOOP), SORT)
    assert await editor.settled(uri) == []
