import pytest

from tests.editors.neovim import Neovim
from tests.editors.scenarios import JAVA_AFTER_EMOJI, PYTHON, Scenarios
from tests.editors.waiting import becomes

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def editor(tmp_path_factory, server_program):
    with Neovim(tmp_path_factory.mktemp("neovim"), path=server_program, settings={"device": "cpu"}) as neovim:
        yield neovim


class TestNeovim(Scenarios):
    pass


def test_one_server_serves_every_folder(editor):
    for _ in range(2):
        editor.open(PYTHON.name, PYTHON.source)
    assert editor.nvim.exec_lua("return #vim.lsp.get_clients()") == 1


def test_unnamed_buffers_get_their_own_findings_and_fixes(tmp_path, server_program):
    with Neovim(tmp_path, path=server_program) as neovim:
        buffers = {}
        for filetype, bug in (("python", PYTHON), ("java", JAVA_AFTER_EMOJI)):
            buffers[bug] = neovim.open_unnamed(filetype, bug.with_word(f"$0{bug.wrong}"))
            becomes(neovim.warnings, [bug.wrong])
        buffer_count = len(neovim.nvim.buffers)
        for bug, buffer in buffers.items():
            neovim.nvim.current.buffer = buffer
            becomes(neovim.warnings, [bug.wrong])
            neovim.nvim.exec_lua("vim.diagnostic.jump({ count = 1 })")
            neovim.fix(f"Change to `{bug.right}`")
            becomes(neovim.text, bug.with_word(bug.right))
            becomes(neovim.warnings, [])
        assert len(neovim.nvim.buffers) == buffer_count

        neovim.nvim.command("undo")
        neovim.nvim.command(f"write {tmp_path / bug.name}")
        becomes(neovim.warnings, [bug.wrong])


def test_health_reports_the_device_and_the_doctor(editor):
    editor.open(PYTHON.name, PYTHON.source)
    report = editor.health()
    assert "rastaserver: CPU" in report
    assert "doctor found nothing wrong" in report


def test_health_says_how_to_install_a_missing_program(tmp_path):
    with Neovim(tmp_path, path=str(tmp_path / "absent")) as neovim:
        assert "uv tool install" in neovim.health()


def test_settings_reach_the_server_and_its_error_comes_back(tmp_path, server_program):
    with Neovim(tmp_path, path=server_program, settings={"model": "no-such-model"}) as neovim:
        neovim.open(PYTHON.name, PYTHON.source)
        becomes(neovim.status, "rastaserver: error")
        assert "There is no model 'no-such-model'" in neovim.health()
