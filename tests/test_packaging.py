import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("system", "machine", "runtime"),
    [
        ("linux", "x86_64", "onnxruntime-gpu"),
        ("win32", "AMD64", "onnxruntime-gpu"),
        ("linux", "aarch64", "onnxruntime"),
        ("win32", "ARM64", "onnxruntime"),
        ("darwin", "arm64", "onnxruntime"),
        ("darwin", "x86_64", "onnxruntime"),
    ],
)
def test_a_plain_install_gets_one_runtime_and_no_torch(system, machine, runtime):
    platform = {"sys_platform": system, "platform_machine": machine}
    names = [
        r.name
        for r in map(Requirement, PROJECT["dependencies"])
        if not r.marker or r.marker.evaluate(platform)
    ]
    assert [name for name in names if "onnxruntime" in name or name == "torch"] == [runtime]


def test_help_and_initialize_wait_for_nothing_heavy():
    code = "import sys, rastaserver.cli.main, rastaserver.lsp.server; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "pygls" in loaded and not loaded & {
        "numpy",
        "onnxruntime",
        "tokenizers",
        "huggingface_hub",
        "tree_sitter",
    }
