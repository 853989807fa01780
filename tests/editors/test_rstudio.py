import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.editors.needs import EDITORS, REMEDY, need_program
from tests.editors.scenarios import R_MARKDOWN, R, without_cursor

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    rscript, folder = need_program("Rscript"), tmp_path_factory.mktemp("r-library")
    imports = "library(jsonlite); library(processx); library(rstudioapi)"
    if subprocess.run([rscript, "-e", imports], capture_output=True).returncode:
        pytest.skip(f"R lacks jsonlite, processx or rstudioapi; {REMEDY}")
    install = 'a <- commandArgs(TRUE); install.packages(a[1], a[2], repos = NULL, type = "source")'
    subprocess.run([rscript, "-e", install, EDITORS / "rstudio", folder], check=True)
    return folder


@pytest.fixture
def addin(library, server_program, editor_environment, tmp_path):
    """The program is where uv and pipx put it, as RStudio's PATH seldom has it."""
    home = tmp_path / "my home"
    (home / ".local" / "bin").mkdir(parents=True)
    (home / ".local" / "bin" / "rastaserver").symlink_to(server_program)
    folders = [each for each in os.get_exec_path() if not Path(each, "rastaserver").exists()]
    environment = editor_environment | {
        "HOME": str(home),
        "PATH": os.pathsep.join(folders),
        "R_LIBS": os.pathsep.join([str(library), os.environ.get("R_LIBS", "")]),
        "LC_ALL": "C.UTF-8",
    }

    def run(name, *path):
        command = [need_program("Rscript"), Path(__file__).with_name("rstudio.R"), name, *path]
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    return run


def warnings_of(result):
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert seen["saved"]
    return [marker for marker in seen["markers"] if marker["type"] == "warning"]


@pytest.mark.parametrize("slip", [R, R_MARKDOWN], ids=lambda slip: slip.name)
def test_a_wrong_variable_becomes_a_marker(addin, tmp_path, slip):
    path = tmp_path / f"it's $(größe) {slip.name}"
    path.write_text(slip.with_word(slip.wrong), "utf-8")
    _, line, before = without_cursor(slip.source)

    (marker,) = warnings_of(addin("Check this file", path))

    assert (marker["file"], marker["line"], marker["column"]) == (str(path), line, len(before) + 1)
    assert f"`{slip.right}`" in marker["message"]


def test_correct_code_clears_the_markers(addin, tmp_path):
    path = tmp_path / R.name
    path.write_text(R.with_word(R.right))
    assert warnings_of(addin("Check this file", path)) == []


def test_a_project_is_checked_despite_an_unreadable_file(addin, tmp_path):
    cell = {"cell_type": "code", "source": R.with_word(R.wrong)}
    notebook = {"nbformat": 4, "metadata": {"kernelspec": {"language": "R"}}, "cells": [cell]}
    (tmp_path / "area.ipynb").write_text(json.dumps(notebook))
    (tmp_path / "binary.R").write_bytes(b"\0")

    result = addin("Check this project", tmp_path)

    (marker,) = warnings_of(result)
    assert marker["message"].startswith("Cell 1, line 2: ")
    assert "binary.R: not checked" in result.stderr


def test_a_failed_check_is_not_shown_as_a_clean_one(addin, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    result = addin("Check this file", tmp_path / "notes.txt")
    assert result.returncode != 0
    assert "this kind of file is not supported" in result.stderr


@pytest.mark.parametrize(
    ("name", "remedy"), [("Check this file", "save it first"), ("Check this project", "No project is open")]
)
def test_with_nothing_to_check_it_says_what_to_do(addin, name, remedy):
    assert remedy in addin(name).stderr


def test_a_missing_program_gets_the_install_command(addin, tmp_path):
    (tmp_path / "my home" / ".local" / "bin" / "rastaserver").unlink()
    assert "uv tool install" in addin("Check this project", tmp_path).stderr
