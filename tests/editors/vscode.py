"""A real VS Code (code-server, in Chromium), driven by its keys and judged by what it draws."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from tests.editors.files import write_json
from tests.editors.needs import EDITORS, need_module, need_program
from tests.editors.scenarios import without_cursor
from tests.editors.waiting import PATIENCE_SECONDS, eventually

BROWSER_TEST = pytest.mark.flaky(reruns=2)
"""VS Code drops a key or a menu now and then, when something else in the window moves at that moment."""

_TOAST_QUOTA_SECONDS = 0.9
_KEY_INTERVAL_MILLISECONDS = 15
_USER_SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "chat.disableAIFeatures": True,
    "editor.fontSize": 16,
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "afterDelay",
    "files.autoSaveDelay": 100,
    "git.enabled": False,
    "security.workspace.trust.banner": "never",
    "security.workspace.trust.startupPrompt": "never",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}
_CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
_TEXT_UNDER = """selector => [...document.querySelectorAll(`.view-overlays ${selector}`)].flatMap(mark => {
    const box = mark.getBoundingClientRect(), middle = box.top + box.height / 2;
    const [start, end] = [box.left + 1, box.right - 1].map(x => document.caretRangeFromPoint(x, middle));
    if (!start || !end || !mark.checkVisibility({visibilityProperty: true})) return [];
    start.setEnd(end.startContainer, end.startOffset);
    return [start.toString()];
})"""


def build_extension(folder):
    vsix = folder / "rastaserver.vsix"
    subprocess.run([sys.executable, EDITORS / "vscode" / "build.py", vsix], check=True)
    return vsix


@contextmanager
def launch(folder, vsix, environment, settings=None, flags=(), scale=1):
    """A new profile with the extension, showing `folder / "course"`. `settings` are the machine's."""
    playwright = need_module("playwright.sync_api")
    workspace, data, log = folder / "course", folder / "data", folder / "code-server.log"
    workspace.mkdir(exist_ok=True)
    write_json(data / "User" / "settings.json", _USER_SETTINGS)
    write_json(data / "Machine" / "settings.json", settings or {})
    # VSCODE_CLI keeps it from asking a login shell for another PATH.
    environment = environment | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    command = [need_program("code-server"), "--config", folder / "config.yaml", "--user-data-dir", data]
    command += ["--extensions-dir", folder / "extensions", "--disable-telemetry", "--disable-update-check"]
    subprocess.run([*command, "--install-extension", vsix], env=environment, check=True)
    with ExitStack() as stack:
        process = subprocess.Popen(
            [*command, "--auth", "none", "--bind-addr", "127.0.0.1:0", *flags],
            env=environment,
            stdout=stack.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        stack.callback(process.wait)
        stack.callback(os.killpg, process.pid, signal.SIGKILL)
        chromium = stack.enter_context(playwright.sync_playwright()).chromium
        browser = chromium.launch(executable_path=need_program("chromium"), args=_CHROMIUM_FLAGS)
        stack.callback(browser.close)
        page = browser.new_page(
            viewport={"width": 1100, "height": 620}, device_scale_factor=scale, reduced_motion="reduce"
        )
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        address = eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+/", log.read_text())).group()
        page.goto(f"{address}?folder={workspace}")
        page.locator(".explorer-folders-view").wait_for()
        yield VSCode(page, workspace, data)


class VSCode:
    def __init__(self, page, workspace, data):
        self.page, self.workspace, self.data = page, workspace, data
        self._path = Path()
        self._opened = 0

    def open(self, name, source):
        text, line, before = without_cursor(source)
        self.show(name, text)
        column = len(before.encode("utf-16-le")) // 2 + 1
        self._quick_pick(f":{line}:{column}", f"line {line}")

    def show(self, name, text):
        """Each file gets a folder of its own, so that nothing is left over from an earlier test."""
        self._opened += 1
        self._path = self.workspace / f"week {self._opened}" / name
        self._path.parent.mkdir()
        self._path.write_text(text, "utf-8")
        self.page.keyboard.press("Escape")
        self._quick_pick(str(self._path), self._path.parent.name)
        self.page.locator(f'.tab.active[data-resource-name="{name}"]').wait_for()
        self.page.locator(".breadcrumbs-control").get_by_text(self._path.parent.name, exact=True).wait_for()
        self.page.locator(".view-line:visible").first.wait_for()

    def command(self, title):
        self._quick_pick(f">{title}", title)

    def type_in_palette(self, query):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(query)

    def type(self, text):
        self.page.keyboard.type(text)

    def press_keys(self, text):
        self.page.keyboard.type(text, delay=_KEY_INTERVAL_MILLISECONDS)

    def list_suggestions(self):
        return self.page.locator(".suggest-widget.visible .monaco-list-row .label-name").all_inner_texts()

    def text(self):
        return self._path.read_text("utf-8")

    def warnings(self):
        return self.marked(".squiggly-warning")

    def marked(self, selector):
        return self.page.evaluate(_TEXT_UNDER, selector)

    def fix(self, title):
        return self._choose_action(lambda: self.page.keyboard.press("Control+."), title)

    def accept_first_name(self):
        self.wait_until_ready()
        return self._choose_action(lambda: self.command("rastaserver: Suggest Names"), "Rename")

    def complete(self, word):
        self.wait_until_ready()
        widget = self.page.locator(".suggest-widget.visible")

        def is_open():
            """Just after a keystroke, VS Code may drop this key without asking any server."""
            if not widget.count():
                self.page.keyboard.press("Control+Space")
            with suppress(need_module("playwright.sync_api").TimeoutError):
                widget.wait_for(timeout=3_000)
            return widget.count()

        eventually(is_open)
        row = widget.locator(".monaco-list-row", has=self.page.get_by_text(word, exact=True))
        row.first.click()

    @property
    def status_item(self):
        return self.page.locator('.statusbar-item[id="rastaserver.rastaserver.status"]')

    def status(self):
        return self.status_item.inner_text().strip()

    def wait_until_ready(self):
        eventually(self.status, lambda text: text.endswith(("CPU", "GPU")))

    def notification(self, text):
        toast = self.page.locator(".notification-toast", has_text=text).first
        toast.wait_for()
        return toast

    def clear_notifications(self):
        """VS Code shows at most three toasts in 0.8 s, and silently files any more."""
        self.command("Notifications: Clear All Notifications")
        self.page.locator(".notification-toast").first.wait_for(state="detached")
        time.sleep(_TOAST_QUOTA_SECONDS)

    def configure(self, settings):
        write_json(self.data / "Machine" / "settings.json", settings)

    def _quick_pick(self, query, row):
        self.type_in_palette(query)
        self.page.locator(".quick-input-list .monaco-list-row.focused", has_text=row).wait_for()
        self.page.keyboard.press("Enter")

    def _choose_action(self, open_menu, beginning):
        row = self.page.locator(".action-widget .monaco-list-row.action", has_text=beginning)
        refusal = self.page.locator(".monaco-editor-overlaymessage:not(.fadeOut)")

        def is_offered():
            """VS Code drops the request when diagnostics arrive during it, and says that there is nothing."""
            if refusal.count():
                self.page.keyboard.press("Escape")
                refusal.wait_for(state="detached")
                open_menu()
            return row.count()

        open_menu()
        eventually(is_offered)
        focused = self.page.locator(".action-widget .monaco-list-row.focused .title")
        while not (title := focused.inner_text()).startswith(beginning):
            self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")
        return title
