"""Skipping a test whose editor is missing."""

import shutil
from pathlib import Path

import pytest

EDITORS = Path(__file__).parents[2] / "editors"
REMEDY = "`source .ci/install-editors` installs it"


def need_program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH; {REMEDY}")


def need_module(name):
    return pytest.importorskip(name, reason=f"{name} is not installed; {REMEDY}")
