"""`rastaserver model` and `rastaserver doctor`."""

import json
import os
import shutil
import tarfile
import zipfile

import pytest
import typer
from typer.testing import CliRunner

from model_export.errors import UserError
from rastaserver.cli import model
from rastaserver.cli.doctor import doctor
from rastaserver.model import store

app = typer.Typer()
app.command()(doctor)
app.add_typer(model.app, name="model")

pytestmark = pytest.mark.usefixtures("home")


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def zip_of(bundle, path, replaced):
    members = {file.name: file.read_bytes() for file in bundle.path.iterdir()} | replaced
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_packed_default_serves_a_lab_without_a_network(mirror, tmp_path, monkeypatch):
    assert "Downloading tests/tiny" in run("model", "fetch")
    run("model", "pack", tmp_path / "model.zip")
    assert "Removed" in run("model", "remove", "--download")

    mirror.requests.clear()
    monkeypatch.setenv("RASTASERVER_HOME", str(tmp_path / "lab"))
    assert "Installed the default model" in run("model", "import", tmp_path / "model.zip")
    assert store.obtain_bundle(None).path.parent == tmp_path / "lab/models"
    assert mirror.requests == []
    assert run("model", "list").startswith("* default-")


def test_import_list_and_remove(tiny_bundle, tmp_path):
    assert "No model is installed" in run("model", "list")
    run("model", "import", tiny_bundle.path)
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.add(tiny_bundle.path, "./some/folder")
    run("model", "import", tmp_path / "model.tar.gz", "--name", "course")
    assert [line.split()[0] for line in run("model", "list").splitlines()] == ["course", "tiny"]
    assert store.obtain_bundle("course").manifest.name == "course"

    run("model", "remove", "course")
    with pytest.raises(UserError, match=r"no model 'course'\. Installed: tiny"):
        store.obtain_bundle("course")


def test_a_folder_can_be_named_as_the_model(tiny_bundle):
    assert store.obtain_bundle(str(tiny_bundle.path)) == tiny_bundle


@pytest.mark.parametrize("name", ["..", "../models", "."])
def test_only_installed_models_can_be_removed(tiny_bundle, name):
    run("model", "import", tiny_bundle.path)
    with pytest.raises(UserError, match="no model"):
        run("model", "remove", name)
    assert len(store.installed_folders()) == 1


def test_members_with_paths_of_their_own_are_not_extracted(tiny_bundle, tmp_path):
    run("model", "import", zip_of(tiny_bundle, tmp_path / "model.zip", {"../../stray": b"x", "stray": b"x"}))
    assert list(tmp_path.rglob("stray")) == []


@pytest.mark.parametrize("path", ["../stray", "..\\stray", "C:stray", ".."])
@pytest.mark.parametrize("field", ["name", "files"])
def test_a_manifest_cannot_point_outside_the_bundle(tiny_bundle, tmp_path, field, path):
    manifest = json.loads((tiny_bundle.path / "manifest.json").read_text())
    manifest[field] = path if field == "name" else manifest["files"] | {path: {"size": 1, "sha256": ""}}
    archive = zip_of(tiny_bundle, tmp_path / "model.zip", {"manifest.json": json.dumps(manifest), path: b"x"})
    with pytest.raises(UserError, match=r"manifest\.json is invalid"):
        run("model", "import", archive)
    assert list(tmp_path.rglob("*stray")) == []


def test_a_link_in_a_tar_file_is_not_followed(tiny_bundle, tmp_path):
    def as_link(member):
        if member.name.endswith("tokenizer.json"):
            member.type, member.linkname, member.size = tarfile.SYMTYPE, str(tiny_bundle.tokenizer_path), 0
        return member

    with tarfile.open(tmp_path / "model.tar", "w") as archive:
        archive.add(tiny_bundle.path, "tiny", filter=as_link)
    with pytest.raises(UserError, match=r"tokenizer\.json is missing"):
        run("model", "import", tmp_path / "model.tar")


def test_a_damaged_archive_leaves_the_installed_model_alone(tiny_bundle, tmp_path):
    run("model", "import", tiny_bundle.path)
    archive = zip_of(tiny_bundle, tmp_path / "model.zip", {"int8.weights": b"wrong"})
    with pytest.raises(UserError, match=r"int8\.weights does not match"):
        run("model", "import", archive)
    os.truncate(archive, 5000)
    with pytest.raises(UserError, match="cut short"):
        run("model", "import", archive)
    assert "all match" in run("doctor", "--model", "tiny")


def test_doctor_names_the_model_the_provider_and_a_timed_pass(tiny_bundle):
    output = run("doctor", "--model", tiny_bundle.path, "--device", "cpu")
    assert str(tiny_bundle.path) in output
    assert "CPUExecutionProvider, int8, 1 threads" in output
    assert "ms for 128 tokens" in output


def test_doctor_downloads_nothing_and_gives_the_remedy(mirror):
    assert "Run `rastaserver model fetch`" in run("doctor", status=2)
    assert mirror.requests == []


def test_doctor_notices_a_changed_byte(tiny_bundle, tmp_path):
    folder = shutil.copytree(tiny_bundle.path, tmp_path / "bundle")
    weights = bytearray((folder / "int8.weights").read_bytes())
    weights[100] ^= 1
    (folder / "int8.weights").write_bytes(weights)
    assert "int8.weights does not match its checksum" in run("doctor", "--model", folder, status=2)


def test_doctor_notices_two_runtime_wheels(monkeypatch):
    wheels = {"onnxruntime": ["onnxruntime", "onnxruntime-gpu"]}
    monkeypatch.setattr("importlib.metadata.packages_distributions", lambda: wheels)
    assert "pip uninstall onnxruntime onnxruntime-gpu" in run("doctor", status=2)
