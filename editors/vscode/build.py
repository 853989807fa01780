"""Build the extension, with this checkout's wheel inside it: `python editors/vscode/build.py [OUT.vsix]`."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import Distribution, PathDistribution
from pathlib import Path

EXTENSION = Path(__file__).resolve().parent
PROJECT = EXTENSION.parents[1]
DIST = EXTENSION / "dist"


def build(vsix: Path) -> None:
    if not (EXTENSION / "node_modules").is_dir():
        _npm("ci", "--ignore-scripts")
    shutil.rmtree(DIST, ignore_errors=True)
    version = _bundle_server()
    shutil.copy(PROJECT / "LICENSE", EXTENSION)
    _npm("run", "check")
    _npm("run", "bundle")
    options = ("--no-update-package-json", "--no-dependencies", "--allow-missing-repository")
    _npm("exec", "--no", "--", "vsce", "package", version, *options, "--out", str(vsix.resolve()))


def _bundle_server() -> str:
    """Writes the wheel and `server.json`, which says how to install it. Returns its version."""
    # The wheel is pure Python, so any interpreter can build it.
    options = ("-q", "--no-deps", "--ignore-requires-python")
    subprocess.run([sys.executable, "-m", "pip", "wheel", *options, "-w", DIST, PROJECT], check=True)
    (wheel,) = DIST.glob("*.whl")
    (information,) = (path for path in zipfile.Path(wheel).iterdir() if path.name.endswith(".dist-info"))
    distribution = PathDistribution(information)
    description = {
        "wheel": wheel.name,
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "pythonVersion": (PROJECT / ".python-version").read_text().strip(),
        "cpuRequirements": _cpu_requirements(distribution),
    }
    (DIST / "server.json").write_text(json.dumps(description, indent=2))
    return distribution.version


def _cpu_requirements(distribution: Distribution) -> list[str]:
    """The wheel's requirements, with the small runtime on every platform and the large one on none."""
    requirements = []
    for line in distribution.requires or ():
        requirement, _, marker = line.partition(";")
        name = re.split(r"[^\w.-]", requirement)[0]
        if "extra ==" not in marker and name != "onnxruntime-gpu":
            requirements.append(requirement if name == "onnxruntime" else line)
    return requirements


def _npm(*arguments: str) -> None:
    npm = shutil.which("npm") or sys.exit("Building the extension needs Node.js 26, with npm.")
    subprocess.run([npm, *arguments], cwd=EXTENSION, check=True)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else EXTENSION / "rastaserver.vsix")
