"""`rastaserver-export` on a small random model of each family, against transformers."""

import json
import pickle
import shutil

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from model_export import kernels
from model_export.cli import export_command
from model_export.engine import Engine
from model_export.errors import UserError
from model_export.export import export

torch = pytest.importorskip("torch", reason="exporting needs the export extra")

from safetensors.torch import load_file  # noqa: E402

from model_export.reference import load_reference  # noqa: E402

PRECISIONS = ["int8", "fp16", "fp32"]


@pytest.fixture(autouse=True, scope="module")
def one_torch_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def copy(tiny_checkpoint, tmp_path):
    return shutil.copytree(tiny_checkpoint, tmp_path / "checkpoint")


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_each_family_agrees_with_transformers_at_each_precision(family_checkpoint, tmp_path):
    folder, variant = family_checkpoint, family_checkpoint.name
    result = export(str(folder), tmp_path / "out", name="x", precisions=PRECISIONS)
    assert result.agreements["fp32"].top1 == 1
    assert result.agreements["fp32"].divergence < 1e-6
    assert result.fused["int8"]["MultiHeadAttention"] == result.fused["fp16"]["MultiHeadAttention"] == 2
    assert result.fused["fp16"] == result.fused["fp32"]
    assert (result.caveat is not None) == variant.startswith(("convbert", "longformer"))


def test_a_training_run_exports_with_its_adapters_merged(tiny_checkpoint, write_adapters, tmp_path):
    adapters = write_adapters(tmp_path / "run/adapters.safetensors")
    (tmp_path / "run/thresholds.json").write_text('{"java": {"a": 2}}')
    bundle = export(
        str(tmp_path / "run"), tmp_path / "out", name="x", precisions=["fp32"], base=str(tiny_checkpoint)
    ).bundle
    assert bundle.manifest.thresholds == {"java": {"a": 2}}

    ids, engine = [0, *range(20, 60), 2], Engine(bundle, threads=1)
    merged, plain = (load_reference(tiny_checkpoint, path) for path in (adapters, None))
    streams = [model.model(torch.tensor([ids]), output_hidden_states=True) for model in (merged, plain)]
    np.testing.assert_allclose(engine.states([ids])[0], streams[0].hidden_states[2][0], atol=1e-4)
    assert not np.allclose(engine.states([ids])[0], streams[1].hidden_states[2][0], atol=0.1)
    decoder_input = merged.head(streams[0].last_hidden_state)[0, [3, 7]]
    np.testing.assert_allclose(engine.predict([ids], [[3, 7]])[0].states, decoder_input, atol=1e-4)


def test_heads_may_read_the_last_layer(tiny_checkpoint, write_adapters, tmp_path):
    adapters = write_adapters(tmp_path / "adapters.safetensors", exit_layer=4)
    result = export(
        str(adapters), tmp_path / "out", name="x", precisions=PRECISIONS, base=str(tiny_checkpoint)
    )
    assert (result.bundle.manifest.exit_layer, result.agreements["fp32"].top1) == (4, 1)


def test_the_command_prints_the_fused_kernels_and_the_agreement(tiny_checkpoint, tmp_path):
    app = typer.Typer()
    app.command()(export_command)
    result = CliRunner().invoke(
        app, [str(tiny_checkpoint), str(tmp_path / "my model")], catch_exceptions=False
    )
    assert "int8 fused kernels: 4 MultiHeadAttention, 8 RotaryEmbedding" in result.stdout
    assert "int8 against PyTorch: top-1 agreement" in result.stdout
    assert json.loads((tmp_path / "my model/manifest.json").read_text())["name"] == "my-model"


def test_a_bundle_that_disagrees_is_not_written(tiny_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "_BLOCKED", 0.0)
    with pytest.raises(UserError, match="disagree with PyTorch"):
        export(str(tiny_checkpoint), tmp_path / "out", name="x")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("family_checkpoint", ["bert"], indirect=True)
def test_pickled_bfloat16_weights_and_a_bare_vocabulary_are_converted(family_checkpoint, tmp_path):
    folder = shutil.copytree(family_checkpoint, tmp_path / "checkpoint")
    weights = {name: tensor.bfloat16() for name, tensor in load_file(folder / "model.safetensors").items()}
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abc()=.:"]))
    result = export(str(folder), tmp_path / "out", name="x", precisions=["fp32"])
    assert (result.bundle.manifest.mask_id, result.agreements["fp32"].top1) == (4, 1)


def test_a_pickle_with_code_is_refused_unrun(copy, tmp_path):
    class LeavesATrace:
        def __reduce__(self):
            return open, (str(tmp_path / "trace"), "w")

    (copy / "model.safetensors").unlink()
    (copy / "pytorch_model.bin").write_bytes(pickle.dumps({"weight": LeavesATrace()}, protocol=2))
    with pytest.raises(UserError, match="could run code"):
        export(str(copy), tmp_path / "out", name="x")
    assert not (tmp_path / "trace").exists()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: edit_config(folder, auto_map={"AutoModel": "own.Model"}), "code of its own"),
        (lambda folder: edit_config(folder, model_type="gpt2"), "'gpt2' cannot be exported"),
        (lambda folder: edit_config(folder, hidden_activation="silu"), "'silu' cannot be exported"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "bert"}'), "lacks the setting"),
        (lambda folder: (folder / "config.json").unlink(), r"Cannot read .*config\.json"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer"),
        (lambda folder: (folder / "model.safetensors").unlink(), "has neither"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"short"), "Download or save"),
    ],
)
def test_what_cannot_be_exported_gets_a_clear_refusal(copy, tmp_path, spoil, message):
    spoil(copy)
    with pytest.raises(UserError, match=message):
        export(str(copy), tmp_path / "out", name="x")
