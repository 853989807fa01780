"""The first run, on a computer whose PATH has only what each test puts there."""

import os
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

from tests.editors.files import quoted, write_json, write_program
from tests.editors.needs import need_program
from tests.editors.scenarios import JAVA_AFTER_EMOJI as JAVA
from tests.editors.vscode import BROWSER_TEST, launch
from tests.editors.waiting import PATIENCE_SECONDS, becomes, eventually

pytestmark = [pytest.mark.real_model, BROWSER_TEST]

INSTALL = "rastaserver: Install or Repair Server"
QUESTION = "needs to download"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("first-run")


@pytest.fixture(scope="module")
def editor(vsix, real_bundle, folder, editor_environment):
    """The workspace is trusted, and even so it cannot name the program."""
    for name in ("launcher-needs", "programs", "home"):
        (folder / name).mkdir()
    for name in ("bash", "dirname", "readlink", "uname"):
        (folder / "launcher-needs" / name).symlink_to(need_program(name))
    node = Path(need_program("code-server")).with_name("node")
    (folder / "launcher-needs" / "node").symlink_to(node if node.exists() else need_program("node"))
    write_json(folder / "course" / ".vscode" / "settings.json", {"rastaserver.path": "/bin/false"})
    redirections = "".join(f"{key} = {folder / 'students-own-packages'}\n" for key in ("target", "root"))
    (folder / "home" / ".pip").mkdir()
    (folder / "home" / ".pip" / "pip.conf").write_text(f"[global]\n{redirections}[install]\ndry-run = true\n")
    usual = {"XDG_CACHE_HOME": str(Path.home() / ".cache"), "XDG_CONFIG_HOME": str(Path.home() / ".config")}
    environment = usual | editor_environment
    environment |= {
        "HOME": str(folder / "home"),
        "PATH": os.pathsep.join(str(folder / name) for name in ("programs", "launcher-needs")),
        "PIP_PREFIX": str(folder / "students-own-packages"),
    }
    with launch(folder, vsix, environment, flags=["--disable-workspace-trust"]) as vscode:
        vscode.open(JAVA.name, JAVA.with_word(f"$0{JAVA.wrong}"))
        yield vscode


@pytest.fixture
def programs(editor, folder):
    yield folder / "programs"
    for program in (folder / "programs").iterdir():
        program.unlink()
    editor.clear_notifications()


def private_environment(editor):
    return editor.data / "User" / "globalStorage" / "rastaserver.rastaserver" / "env"


def answer(editor, button):
    editor.notification(QUESTION).get_by_role("button", name=button, exact=True).click()


def test_without_python_it_says_what_to_do(editor, programs):
    assert "apt install python3.14-venv" in editor.notification("needs Python 3.14").inner_text()
    assert editor.status() == "rastaserver: not installed"


def test_nothing_is_installed_without_consent(editor, programs):
    (programs / "python3").symlink_to(sys.executable)
    editor.status_item.click()
    assert "MB" in editor.notification(QUESTION).inner_text()
    answer(editor, "Not Now")
    becomes(editor.page.locator(".notification-toast").count, 0)
    assert not private_environment(editor).exists()


def test_an_nvidia_card_asks_for_the_cuda_extra_and_a_failure_is_explained(editor, programs):
    write_program(programs / "nvidia-smi", "echo GPU 0")
    write_program(
        programs / "uv", 'for last; do :; done; [ "$1" = venv ] || ! echo "offline: ${last##*.}" >&2'
    )
    editor.command(INSTALL)
    answer(editor, "Install")
    assert "offline: whl[cuda]" in editor.notification("could not be installed").inner_text()
    assert editor.status() == "rastaserver: not installed"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("No solution found when resolving dependencies: onnxruntime has no wheels", "has no build of"),
        ("ERROR: No matching distribution found for onnxruntime", "has no build of"),
        ("error: Failed to fetch: dns error", "Check the network"),
        ("error: No interpreter found for Python 3.14", "Install Python 3.14"),
    ],
)
def test_only_a_connection_error_is_attributed_to_the_network(editor, programs, output, cause):
    write_program(programs / "uv", f"echo '{output}' >&2; exit 1")
    editor.command(INSTALL)
    answer(editor, "Install")
    message = editor.notification("could not be installed").inner_text()
    assert cause in message
    assert ("network" in message) == ("dns" in output)


@pytest.mark.parametrize("setup", ["pip", "uv", "other-python-version"])
def test_one_click_leads_to_feedback(editor, programs, folder, setup):
    python, installer = Path(sys.executable).resolve(), "pip" if setup == "pip" else "uv"
    if setup == "other-python-version":
        # The extension's probe sees no 3.14. uv, which the extension installs, finds one without a download.
        write_program(programs / "python3", f'[[ "$*" != *3.14.* ]] && exec {quoted(python)} "$@"')
    else:
        (programs / "python3").symlink_to(python)
    if setup == "uv":
        uv = shutil.which("uv", path=Path(sys.executable).parent) or need_program("uv")
        (programs / "uv").symlink_to(uv)
    editor.command(INSTALL)
    answer(editor, "Install")
    becomes(editor.status, "rastaserver: installing")

    eventually(editor.status, lambda text: text.endswith(("CPU", "not installed")), 8 * PATIENCE_SECONDS)
    assert editor.status() == "rastaserver: CPU"
    becomes(editor.warnings, [JAVA.wrong])

    (packages,) = private_environment(editor).glob("lib/*/site-packages")
    installed = {each.name: each for each in distributions(path=[str(packages)])}
    assert {name for name in installed if name.startswith("onnxruntime")} == {"onnxruntime"}
    assert str(folder / "extensions") in installed["rastaserver"].read_text("direct_url.json")
    assert installed["rastaserver"].read_text("INSTALLER").strip() == installer
    assert not (folder / "students-own-packages").exists()
