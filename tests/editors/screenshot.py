"""Retake docs/screenshot.png: `python -m tests.editors.screenshot`, with the editors on PATH."""

import os
import sys
import tempfile
from pathlib import Path

from tests.editors.needs import EDITORS
from tests.editors.vscode import build_extension, launch
from tests.editors.waiting import becomes

SOURCE = """\
def average(scores):
    total = 0
    for score in scores:
        total += $0scores
    return total / len(scores)
"""


def take(folder):
    vsix = build_extension(folder)
    settings = {
        "rastaserver.path": str(Path(sys.executable).with_name("rastaserver")),
        "editor.hover.above": False,
        "editor.occurrencesHighlight": "off",
    }
    with launch(folder, vsix, dict(os.environ), settings, ["--disable-workspace-trust"], scale=1.5) as editor:
        editor.open("marks.py", SOURCE)
        becomes(editor.warnings, ["scores"])
        editor.command("View: Toggle Primary Side Bar Visibility")
        editor.page.set_viewport_size({"width": 900, "height": 500})
        editor.page.locator(".lightBulbWidget, [class*=gutter-lightbulb]").first.wait_for()
        editor.page.locator(".squiggly-warning").hover(force=True)
        editor.page.locator(".monaco-hover").get_by_role("button", name="Quick Fix").wait_for()
        editor.page.screenshot(path=EDITORS.parent / "docs" / "screenshot.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        take(Path(temporary))
