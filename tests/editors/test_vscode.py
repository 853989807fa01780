import json
import os
import re
import signal
from pathlib import Path

import pytest
from filelock import FileLock

from tests.editors.files import quoted, write_json, write_program
from tests.editors.scenarios import PYTHON, R, Scenarios
from tests.editors.vscode import BROWSER_TEST, launch
from tests.editors.waiting import becomes, eventually

HEATMAP = '[class*="TextEditorDecorationType"]'

pytestmark = [pytest.mark.real_model, BROWSER_TEST]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("vscode")


@pytest.fixture(scope="module")
def machine_settings(vsix, folder, server_program):
    """The configured program is the real server, behind a script that records its id and what it is sent."""
    script = folder / "my programs" / "rastaserver"
    record = f"echo $$ >{quoted(folder / 'pid')} && exec < <(tee {quoted(folder / 'sent')})"
    write_program(script, f'[ "$1" = serve ] && {record}\nexec {quoted(server_program)} "$@"')
    return {"rastaserver.path": str(script), "rastaserver.device": "cpu"}


@pytest.fixture(scope="module")
def editor(vsix, folder, machine_settings, editor_environment):
    """In Restricted Mode, on a workspace that tries to choose the program, the model and the device."""
    chosen = {"path": "/bin/false", "model": "from-the-workspace", "device": "cuda", "keepNames": ["df"]}
    settings = {f"rastaserver.{key}": value for key, value in chosen.items()}
    write_json(folder / "course" / ".vscode" / "settings.json", settings)
    with launch(folder, vsix, editor_environment, machine_settings) as vscode:
        yield vscode


@pytest.fixture
def slipped(editor):
    editor.open(PYTHON.name, PYTHON.with_word(f"$0{PYTHON.wrong}"))
    becomes(editor.warnings, [PYTHON.wrong])
    return editor


class TestVSCode(Scenarios):
    pass


def test_suggestions_open_while_typing_and_tab_accepts_the_first(editor):
    editor.open(PYTHON.name, PYTHON.source)
    editor.wait_until_ready()
    editor.press_keys("hei")
    eventually(editor.list_suggestions, lambda words: words[:1] == [PYTHON.right])
    editor.page.keyboard.press("Tab")
    becomes(editor.text, PYTHON.with_word(PYTHON.right))


def test_a_notebook_is_fixed_and_renamed_across_its_cells(editor):
    def notebook(*sources):
        blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        cells = [blank | {"source": source} for source in sources]
        metadata = {"language_info": {"name": "python"}}
        return json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": metadata, "cells": cells})

    def sources():
        editor.page.keyboard.press("Control+s")
        return ["".join(cell["source"]) for cell in json.loads(editor.text() or notebook())["cells"]]

    function, _, call = PYTHON.source.strip().partition("\n\n\n")
    editor.show("area.ipynb", notebook(function.replace("$0", PYTHON.wrong), call))
    becomes(editor.warnings, [PYTHON.wrong])
    editor.page.locator(".notebook-editor .squiggly-warning").click(force=True)
    editor.fix(f"Change to `{PYTHON.right}`")
    becomes(editor.warnings, [])

    editor.page.locator(".notebook-editor .view-line", has_text="def").click(position={"x": 70, "y": 8})
    old, new = re.findall(r"`(.+?)`", editor.accept_first_name())
    assert old == "rectangle_area"
    becomes(sources, [cell.replace(old, new) for cell in (function.replace("$0", PYTHON.right), call)])


def test_only_what_the_user_set_is_sent_and_a_workspace_chooses_no_model(slipped, folder):
    initialize, _ = json.JSONDecoder().raw_decode((folder / "sent").read_text().partition("\n\n")[2])
    settings = initialize["params"]["initializationOptions"]["rastaserver"]
    assert {key: value for key, value in settings.items() if value is not None} == {
        "device": "cpu",
        "keep-names": ["df"],
    }
    assert slipped.status() == "rastaserver: CPU"
    assert "Restricted Mode" in slipped.page.locator(".statusbar").inner_text()


def test_a_changed_setting_takes_effect_at_once(slipped, machine_settings):
    try:
        slipped.configure(machine_settings | {"rastaserver.wrongVariable": False})
        becomes(slipped.warnings, [])
    finally:
        slipped.configure(machine_settings)
    becomes(slipped.warnings, [PYTHON.wrong])


def test_a_guess_is_no_part_of_fix_all_or_auto_fix(slipped):
    slipped.type_in_palette(">Fix")
    commands = slipped.page.locator(".quick-input-list")
    assert "Fix All" not in eventually(commands.inner_text, lambda text: "Auto Fix" in text)

    slipped.page.keyboard.press("Escape")
    slipped.page.keyboard.press("Shift+Alt+Period")

    menu_or_refusal = ".action-widget .monaco-list-row.action, .monaco-editor-overlaymessage"
    slipped.page.locator(menu_or_refusal).first.wait_for()
    assert slipped.text() == PYTHON.with_word(PYTHON.wrong)


def test_the_heatmap_shades_the_slip_until_it_is_toggled_off(slipped):
    slipped.status_item.click()
    slipped.page.locator(".quick-input-list").get_by_text("Toggle Surprise Heatmap").click()
    eventually(lambda: slipped.marked(HEATMAP), lambda words: PYTHON.wrong in words)
    slipped.command("rastaserver: Toggle Surprise Heatmap")
    becomes(lambda: slipped.marked(HEATMAP), [])


def test_it_recovers_from_a_crash(slipped, folder):
    os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
    slipped.open(R.name, R.with_word(f"$0{R.wrong}"))
    becomes(slipped.warnings, [R.wrong])
    assert slipped.status() == "rastaserver: CPU"


def test_the_restart_command_replaces_the_server(slipped, folder):
    before = (folder / "pid").read_text()
    slipped.command("rastaserver: Restart Server")
    eventually((folder / "pid").read_text, lambda pid: pid not in ("", before))
    becomes(slipped.warnings, [PYTHON.wrong])
    becomes(Path("/proc", before.strip()).exists, False)


def test_a_wrong_path_is_explained_and_correcting_it_is_enough(slipped, machine_settings):
    try:
        slipped.configure({"rastaserver.path": "bin/rastaserver"})
        slipped.notification("is not the full path of a program")
        assert slipped.status() == "rastaserver: error"
    finally:
        slipped.configure(machine_settings)
    becomes(slipped.warnings, [PYTHON.wrong])


def test_it_shows_progress_while_the_model_is_prepared(slipped, machine_settings, server_program, tmp_path):
    """Holding the lock of an empty cache stops the server just before its download."""
    script = tmp_path / "rastaserver"
    write_program(script, f"RASTASERVER_HOME={quoted(tmp_path)} exec {quoted(server_program)} serve")
    with FileLock(tmp_path / "models" / ".building.lock"):
        try:
            slipped.configure({"rastaserver.path": str(script)})
            slipped.page.locator(".statusbar").get_by_text("Waiting for another process").wait_for()
            assert slipped.status() == "rastaserver: preparing"
        finally:
            slipped.configure(machine_settings)
            slipped.wait_until_ready()


def test_a_course_file_cannot_put_a_link_into_a_notification(editor):
    course = editor.workspace / "rastaserver.toml"
    course.write_text('"[Click](command:rastaserver.restart)" = true\n')
    try:
        editor.open(R.name, R.source)
        message = editor.notification("there is no setting").locator(".notification-list-item-message")
        assert "[Click]" in message.inner_text()
        assert message.locator("a").count() == 0
    finally:
        course.unlink()
        editor.clear_notifications()


def test_the_doctor_and_the_log_need_no_terminal(slipped):
    def panel():
        return slipped.page.locator(".part.panel").inner_text()

    slipped.command("rastaserver: Run Doctor")
    eventually(panel, lambda text: "CPUExecutionProvider" in text)
    slipped.command("rastaserver: Show Log")
    eventually(panel, lambda text: re.search(r"\[(info|error)\]", text))
    slipped.command("View: Toggle Panel Visibility")
