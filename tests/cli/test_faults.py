"""The commands under kills, full and read-only disks, a missing network and a broken runtime."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from model_export.home import home
from rastaserver.model.store import obtain_search_bundle
from tests.classroom.coursework import CLASS, LOOP, comment_on, write_feedback, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are made with Linux's tools")

KILLED_AT_THIRD_SAVE = """
import itertools, os, signal
saves = itertools.count(1)
os.fsync = lambda _: next(saves) == 3 and os.kill(os.getpid(), signal.SIGKILL)
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))"
NO_CONNECTION = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(99))
"""


def run(*arguments, before="", within=(), **environment):
    code = f"{before}\nfrom rastaserver.cli.main import main; main()"
    command = [*within, sys.executable, "-B", "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def unshared(*options):
    prefix = ["unshare", "--map-root-user", *options]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no private namespaces")
    return prefix


def contents(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(f): (folder / f).read_bytes() for f in files if not any(p[0] == "." for p in f.parts)}


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "class", CLASS)


@pytest.fixture
def feedback(folder):
    return write_feedback(folder.with_name("feedback.json"), comment_on(folder, "Ada Byron", "Good."))


def test_a_killed_review_resumes(folder, tiny_bundle):
    review = ("review", folder, "--model", tiny_bundle.path, "--out", folder.with_name("out"))
    assert run(*review, before=KILLED_AT_THIRD_SAVE).returncode == -signal.SIGKILL
    resumed = run(*review)
    assert "(2 done before)" in resumed.stderr and f"Submissions: {len(CLASS)}." in resumed.stdout


@pytest.mark.parametrize("fault", [KILLED_AT_THIRD_SAVE, FULL_DISK], ids=["kill", "full disk"])
def test_saving_feedback_leaves_each_file_old_or_new_and_the_next_run_finishes(folder, feedback, fault):
    out, reference = folder.with_name("out"), folder.with_name("reference")
    run("feedback", feedback, folder, "--out", out)
    old = contents(out)
    write_feedback(feedback, comment_on(folder, "Ada Byron", "Better."))
    run("feedback", feedback, folder, "--out", reference)
    new = contents(reference)

    failed = run("feedback", feedback, folder, "--out", out, before=fault)
    assert failed.returncode == -signal.SIGKILL or "Free some space" in failed.stderr
    left = contents(out)
    assert left != new and left.keys() == old.keys()
    assert all(data in (old[name], new[name]) for name, data in left.items())
    assert run("feedback", feedback, folder, "--out", out).returncode == 0 and contents(out) == new


def test_a_runtime_that_fails_to_load_is_explained(folder, tiny_bundle, tmp_path):
    write_files(tmp_path / "broken", {"onnxruntime.py": "raise ImportError('DLL load failed')"})
    environment = {"PYTHONPATH": str(tmp_path / "broken"), "RASTASERVER_HOME": str(tmp_path)}
    result = run("check", folder, "--model", tiny_bundle.path, **environment)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2 and "failed to load: DLL load failed. Install" in line


@pytest.mark.real_model
def test_a_read_only_cache_serves_if_it_has_the_model(folder, real_bundle, tmp_path):
    obtain_search_bundle()

    def read_only(cache):
        mount = 'mount --bind -o ro "$RASTASERVER_HOME" "$RASTASERVER_HOME" && exec "$@"'
        return {"within": [*unshared("--mount"), "sh", "-c", mount, "sh"], "RASTASERVER_HOME": str(cache)}

    (folder / "new.py").write_text(f"{LOOP}# {tmp_path}\n")
    assert run("check", folder / "new.py", **read_only(home())).stdout == "No findings in 1 file.\n"
    assert "largest" in run("search", "the maximum", folder, **read_only(home())).stdout
    refused = run("check", folder, **read_only(tmp_path))
    assert refused.returncode == 2 and "RASTASERVER_HOME" in refused.stderr


@pytest.mark.real_model
def test_with_its_models_no_command_tries_to_connect(folder, feedback, real_bundle):
    obtain_search_bundle()
    file, out = folder / "Ada Byron.py", folder.with_name("out")
    commands = [
        ("check", file, "--heatmap"),
        ("names", f"{file}:2:5"),
        ("complete", f"{file}:6:12"),
        ("doctor",),
        ("model", "fetch"),
        ("review", folder, "--out", out),
        ("feedback", feedback, folder, "--out", out),
        ("similar", folder),
        ("search", "the maximum", folder),
    ]
    # One process for all, which saves most of the time.
    each = f"""
from rastaserver.cli.main import app
for command in {json.dumps(commands, default=str)}:
    assert not app(command, standalone_mode=False), command
"""
    result = run("model", "list", before=NO_CONNECTION + each, within=unshared("--net"))
    assert result.returncode == 0, result.stderr
