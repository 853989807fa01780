"""A build is whole or absent, and a bundle that is neither is noticed."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import load_file

from model_export.build import Source, build_bundle
from model_export.bundle import check_contents, open_bundle
from model_export.errors import UserError
from model_export.quantise import quantise_rows, rotation


def build_script(checkpoint, destination, before="", progress="lambda *report: None"):
    return f"""
import sys
from pathlib import Path
from model_export.build import Source, build_bundle
{before}
source = Source(Path({str(checkpoint)!r}), "new")
build_bundle(source, Path({str(destination)!r}), name="new", progress={progress})
"""


def visible_and_partial(folder):
    return sorted(path.name for path in folder.iterdir() if path.suffix != ".lock")


@pytest.fixture
def copy(tiny_bundle, tmp_path):
    return shutil.copytree(tiny_bundle.path, tmp_path / "bundle")


def test_a_killed_build_leaves_the_old_bundle_and_does_not_hinder_the_next(tiny_checkpoint, copy):
    stall = "lambda message, fraction: fraction >= 0.5 and (print(flush=True), sys.stdin.read())"
    script = build_script(tiny_checkpoint, copy, progress=stall)
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as builder:
        assert builder.stdout.readline()
        builder.kill()
    assert visible_and_partial(copy.parent) == [".bundle.partial", "bundle"]
    assert open_bundle(copy).manifest.name == "tiny"
    check_contents(open_bundle(copy))

    assert build_bundle(Source(tiny_checkpoint, "new"), copy, name="new").manifest.name == "new"
    assert visible_and_partial(copy.parent) == ["bundle"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_fills_during_the_build_leaves_nothing(tiny_checkpoint, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"
    script = build_script(tiny_checkpoint, tmp_path / "bundle", before=limit)
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "UserError: The disk filled up" in result.stderr
    assert visible_and_partial(tmp_path) == []


def test_two_builders_of_one_folder_take_turns(tiny_checkpoint, tmp_path):
    order = []

    def build(name):
        return build_bundle(
            Source(tiny_checkpoint, name),
            tmp_path / "bundle",
            name=name,
            progress=lambda *_: order.append(name),
        )

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(build, "ab"))
    assert order in (sorted(order), sorted(order, reverse=True))
    check_contents(open_bundle(tmp_path / "bundle"))


@pytest.mark.parametrize("work", ["thesis.tex", "manifest.json"])
def test_a_folder_with_other_work_is_never_replaced(tiny_checkpoint, tmp_path, work):
    (tmp_path / work).write_text("years of work")
    with pytest.raises(UserError, match="not a model bundle"):
        build_bundle(Source(tiny_checkpoint, "x"), tmp_path, name="x")
    assert (tmp_path / work).exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: os.truncate(folder / "int8.weights", 10), "int8.weights has 10 bytes"),
        (lambda folder: os.truncate(folder / "manifest.json", 10), "manifest.json is invalid"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json is missing"),
        (lambda folder: (folder / "manifest.json").unlink(), "is not a model bundle"),
        (lambda folder: (folder / "manifest.json").write_text('{"format": 2}'), "has format 2"),
    ],
)
def test_damage_is_named(copy, damage, message):
    damage(copy)
    with pytest.raises(UserError, match=message):
        open_bundle(copy)


def test_adapters_bring_their_heads_and_exit_layer(tiny_checkpoint, write_adapters, tmp_path):
    adapters = write_adapters(tmp_path / "adapters.safetensors")
    bundle = build_bundle(
        Source(tiny_checkpoint, "x"), tmp_path / "out", adapters, {"r": {"a": 1.5}}, name="x"
    )
    [(name, head)] = load_file(bundle.heads_path).items()
    assert (name, head.dtype, head[0, 0]) == ("site.weight", np.float32, 0.5)
    assert (bundle.manifest.exit_layer, bundle.manifest.thresholds) == (2, {"r": {"a": 1.5}})


@pytest.mark.parametrize(
    "fault", [{"layer": "model.layers.9.attn.Wqkv"}, {"layer": "model.layers.1.attn.Wo"}, {"exit_layer": 16}]
)
def test_adapters_for_another_backbone_are_refused(tiny_checkpoint, write_adapters, tmp_path, fault):
    adapters = write_adapters(tmp_path / "adapters.safetensors", **fault)
    with pytest.raises(UserError, match="backbone that the adapters were trained on"):
        build_bundle(Source(tiny_checkpoint, "x"), tmp_path / "out", adapters, name="x")


def test_the_embeddings_are_stored_once_for_both_graphs(tiny_bundle):
    import onnx

    def tables(part):
        graph = onnx.load(tiny_bundle.path / f"int8.{part}.onnx", load_external_data=False).graph
        return [str(tensor.external_data) for tensor in graph.initializer if sorted(tensor.dims) == [64, 448]]

    assert len(tables("lower")) == 1
    assert tables("lower") == tables("upper")


def test_a_checkpoint_without_its_head_is_refused(tiny_checkpoint, tmp_path):
    folder = shutil.copytree(tiny_checkpoint, tmp_path / "checkpoint")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"tie_word_embeddings": False}))
    with pytest.raises(UserError, match=r"no tensor decoder\.weight"):
        build_bundle(Source(folder, "x"), tmp_path / "out", name="x")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("offset", [0, 3, -3])
def test_no_pair_of_weights_can_saturate_sixteen_bits(offset):
    weight = np.random.default_rng(0).normal(offset, 1, (2000, 64)).astype(np.float32)
    values, scales = quantise_rows(weight)
    pairs = values.astype(int).reshape(2000, -1, 2)
    assert 255 * pairs.clip(min=0).sum(axis=2).max() <= 32767
    assert 255 * pairs.clip(max=0).sum(axis=2).min() >= -32768
    assert (np.abs(values * scales[:, None] - weight) <= scales[:, None] * 0.501).all()


@pytest.mark.parametrize("width", [768, 1152, 48, 7])
def test_the_rotation_is_orthogonal_and_tiles_any_width(width):
    block = rotation(width)
    assert width % len(block) == 0
    np.testing.assert_allclose(block @ block.T, np.eye(len(block)), atol=1e-6)
