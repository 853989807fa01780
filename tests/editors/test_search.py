import pytest

from rastaserver.model.store import obtain_search_bundle
from tests.editors.needs import need_program
from tests.editors.neovim import Neovim
from tests.editors.scenarios import PYTHON
from tests.editors.vscode import launch
from tests.editors.waiting import eventually

pytestmark = pytest.mark.real_model

QUERY = "read settings from disk"


@pytest.fixture
def course(tmp_path):
    obtain_search_bundle()
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "a.py").write_text("def double(x):\n    return 2 * x\n")
    (tmp_path / "course" / "z.py").write_text(
        "import json\n\ndef load(path):\n    return json.load(open(path))\n"
    )
    return tmp_path / "course"


def test_neovim_fills_the_quickfix_list_best_first(request, tmp_path):
    need_program("nvim")
    course = request.getfixturevalue("course")
    with Neovim(tmp_path, path=request.getfixturevalue("server_program")) as editor:
        editor.open(PYTHON.name, PYTHON.source)
        editor.nvim.chdir(str(course))
        editor.nvim.command(f"RastaserverSearch {QUERY}")
        found = eventually(editor.nvim.funcs.getqflist)
        assert [(item["lnum"], item["text"]) for item in found] == [
            (3, "def load(path):"),
            (1, "def double(x):"),
        ]


def test_vscode_opens_the_chosen_function(vsix, course, server_program, editor_environment):
    with launch(course.parent, vsix, editor_environment, {"rastaserver.path": server_program}) as editor:
        editor.open(PYTHON.name, PYTHON.source)
        editor.wait_until_ready()
        editor.command("rastaserver: Find Function by Description")
        editor.page.get_by_text("What does the function do?").first.wait_for()
        editor.type(QUERY + "\n")
        best = editor.page.locator(".quick-input-list .monaco-list-row.focused", has_text="z.py:3")
        assert "def load(path):" in best.inner_text()
        editor.page.keyboard.press("Enter")
        editor.page.locator('.tab.active[data-resource-name="z.py"]').wait_for()
