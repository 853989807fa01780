"""Downloading and building the default bundle, against a local mirror of a tiny backbone."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from model_export import backbone
from model_export.bundle import check_contents
from model_export.errors import UserError
from rastaserver.model import store


def test_first_run_reports_size_and_progress_then_needs_no_network(mirror, tmp_path, monkeypatch):
    # A student's module in the working folder must not shadow the builder's imports.
    (tmp_path / "numpy.py").write_text("raise SystemExit('student code ran')")
    monkeypatch.chdir(tmp_path)
    reports = []
    bundle = store.obtain_bundle(None, lambda *report: reports.append(report))
    assert ("Downloading tests/tiny (1 MB)", 1.0) in reports
    assert reports[-1] == ("Building the model", 1.0)
    assert bundle.manifest.provenance.revision == "a" * 40

    mirror.requests.clear()
    reports.clear()
    assert store.obtain_bundle(None, lambda *report: reports.append(report)) == bundle
    assert mirror.requests == reports == []


def test_a_present_bundle_is_used_without_the_builder_or_the_hub_client(home, tiny_bundle):
    script = f"""
import sys
from pathlib import Path
from rastaserver.model import runtime, store
store.import_bundle(Path({str(tiny_bundle.path)!r}), "default")
runtime.Runtime(store.obtain_bundle(None)).predict([[0, 5, 2]], [[1]])
sys.exit(str({{"onnx", "huggingface_hub", "torch"}} & sys.modules.keys()))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.stdout, result.stderr.strip()) == ("", "set()")


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_an_interrupted_download_resumes_in_a_later_process(mirror, honours_ranges):
    mirror.allowance = 200_000
    with pytest.raises(UserError, match=r"Cannot download tests/tiny.*model import"):
        store.obtain_bundle(None)
    assert store.installed_folders() == []

    mirror.allowance, mirror.honours_ranges = None, honours_ranges
    mirror.requests.clear()
    check_contents(store.obtain_bundle(None))
    assert mirror.requests[0] == ("model.safetensors", 200_000 if honours_ranges else 0)


def test_a_download_with_the_wrong_contents_is_deleted(mirror):
    mirror.corrupts = True
    with pytest.raises(UserError, match="does not match its checksum"):
        store.obtain_bundle(None)
    assert list(backbone.downloads_folder().glob("*/config.json*")) == []


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_hub_is_retried_after_its_delay(mirror, status):
    reports = []
    mirror.error_responses = [(status, "2")]
    check_contents(store.obtain_bundle(None, lambda message, _: reports.append(message)))
    assert "The model hub is busy; retrying in 2 s" in reports
    assert mirror.request_times[1] - mirror.request_times[0] >= 2


@pytest.mark.parametrize(
    ("status", "retry_after", "remedy"),
    [
        (429, "86400", "Wait 86400 s"),
        (429, "date", r"Wait 3\d{3} s"),
        (500, "", "Wait a few"),
        (404, "", "HF_ENDPOINT"),
    ],
)
def test_an_http_error_is_not_attributed_to_the_connection(mirror, status, retry_after, remedy):
    date = formatdate(time.time() + 3600, usegmt=True)
    mirror.error_responses = [(status, retry_after.replace("date", date))] * 3
    with pytest.raises(UserError, match=f"answered {status}.*{remedy}") as error:
        store.obtain_bundle(None)
    assert "connection" not in str(error.value)


def test_offline_mode_makes_no_request_and_names_the_remedy(mirror, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(UserError, match="rastaserver model import"):
        store.obtain_bundle(None)
    assert mirror.requests == []


def test_the_disk_is_checked_before_downloading(mirror, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    monkeypatch.setattr(backbone, "_download", lambda *arguments: pytest.fail("the download began"))
    with pytest.raises(UserError, match=r"needs 1 MB .* only 0 MB is free"):
        backbone.fetch(backbone.MODERNBERT)


def test_a_backbone_in_the_hub_clients_cache_is_not_downloaded_again(mirror, tiny_checkpoint, tmp_path):
    shutil.copytree(tiny_checkpoint, tmp_path / "hub/models--tests--tiny/snapshots" / ("a" * 40))
    assert store.fetch_bundle(plain=True).manifest.name == "plain"
    assert mirror.requests == []


def test_two_editors_starting_at_once_download_and_build_once(mirror):
    reports = []
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: store.obtain_bundle(None, lambda *r: reports.append(r)), range(2))
    assert first == second
    check_contents(first)
    assert len(mirror.requests) == len(backbone.MODERNBERT.files)
    assert reports.count(("Building the model", 1.0)) == 1


def test_a_new_release_rebuilds_without_downloading_and_later_prunes(mirror, write_adapters):
    old = store.obtain_bundle(None)
    mirror.requests.clear()
    write_adapters(store.WEIGHTS_FOLDER / "adapters.safetensors")
    (store.WEIGHTS_FOLDER / "thresholds.json").write_text('{"python": {"wrong-variable": 0.5}}')
    new = store.obtain_bundle(None)
    assert mirror.requests == []
    assert new.manifest.thresholds == {"python": {"wrong-variable": 0.5}}
    assert new.manifest.capabilities == ("masked", "detection")
    assert old.path.exists(), "another environment may still be using it"

    os.utime(old.path / "manifest.json", (0, 0))
    store.obtain_bundle(None)
    assert store.installed_folders() == [new.path]

    plain = store.fetch_bundle(plain=True)
    assert (plain.heads_path, plain.manifest.thresholds) == (None, {})


def test_a_truncated_default_bundle_is_rebuilt(mirror):
    os.truncate(store.obtain_bundle(None).path / "int8.weights", 100)
    check_contents(store.obtain_bundle(None))


def test_a_machine_with_a_gpu_gets_fp16_graphs_too(mirror, monkeypatch):
    monkeypatch.setattr(store, "choose_gpu", lambda: "cuda")
    assert store.obtain_bundle(None).manifest.precisions == ("int8", "fp16")
