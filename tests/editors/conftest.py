import os
import shutil
import sysconfig

import pytest

from model_export.home import home
from tests.editors.needs import need_module, need_program
from tests.editors.vscode import build_extension


@pytest.fixture(scope="session")
def server_program(real_bundle):
    """This environment's `rastaserver`, with the real model already built."""
    program = shutil.which("rastaserver", path=sysconfig.get_path("scripts"))
    assert program, "Install the project first: uv sync --extra test"
    return program


@pytest.fixture(scope="session")
def editor_environment():
    """For an editor that is given a home of its own, and still has to find the model."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("VSCODE_")}
    return {**inherited, "RASTASERVER_HOME": str(home())}


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    for program in ("code-server", "chromium", "npm"):
        need_program(program)
    need_module("playwright")
    return build_extension(tmp_path_factory.mktemp("vsix"))
